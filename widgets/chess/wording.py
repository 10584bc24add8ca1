"""A game in words, for personas and screen readers."""

from collections import Counter
from typing import NamedTuple

import chess

from .models import Game

POINTS = {chess.QUEEN: 9, chess.ROOK: 5, chess.BISHOP: 3, chess.KNIGHT: 3, chess.PAWN: 1}


class ScoredMove(NamedTuple):
    ply: int
    number: int
    white: bool
    san: str

    @property
    def numbered(self) -> str:
        return f"{self.number}{'.' if self.white else '...'} {self.san}"


def score(game: Game) -> list[ScoredMove]:
    first = chess.Board(game.start).ply()
    return [
        ScoredMove(half - first + 1, half // 2 + 1, half % 2 == 0, san)
        for half, san in enumerate(game.sans, first)
    ]


def side(color: chess.Color | None) -> str | None:
    return None if color is None else chess.COLOR_NAMES[color]


def who(game: Game, color: chess.Color) -> str:
    """Such as "white (you)", or just "white" when the side has no other name."""
    name, player = chess.COLOR_NAMES[color], game.player(color)
    if player.lower() == name:
        return name
    return f"{name} ({player.lower() if game.computer else player})"


def piece(found: chess.Piece) -> str:
    return f"{side(found.color)} {chess.piece_name(found.piece_type)}"


def move(board: chess.Board, made: chess.Move) -> str:
    """Such as "Nxe5 (white knight f3-e5, taking a pawn)". `board` is the position before it."""
    mover = board.piece_at(made.from_square)
    assert mover
    parts = [f"{piece(mover)} {chess.square_name(made.from_square)}-{chess.square_name(made.to_square)}"]
    if board.is_castling(made):
        parts.append(f"castling {'kingside' if board.is_kingside_castling(made) else 'queenside'}")
    elif board.is_en_passant(made):
        parts.append("taking a pawn en passant")
    elif taken := board.piece_type_at(made.to_square):
        parts.append(f"taking a {chess.piece_name(taken)}")
    if made.promotion:
        parts.append(f"promoting to a {chess.piece_name(made.promotion)}")
    return f"{board.san(made)} ({', '.join(parts)})"


def last_move(board: chess.Board) -> str | None:
    if not board.move_stack:
        return None
    before = board.copy(stack=1)
    return move(before, before.pop())


def outcome(game: Game) -> str:
    how = f" by {game.ending}" if game.ending else ""
    return f"drawn{how}" if game.winner is None else f"{who(game, game.winner)} won{how}"


def surplus(board: chess.Board, color: chess.Color) -> Counter[int]:
    """The pieces that a side has over the other."""
    own, other = (Counter({kind: len(board.pieces(kind, c)) for kind in POINTS}) for c in (color, not color))
    return own - other


def lead(board: chess.Board, color: chess.Color) -> int:
    return sum(
        points * (len(board.pieces(kind, color)) - len(board.pieces(kind, not color)))
        for kind, points in POINTS.items()
    )


def material(game: Game, board: chess.Board) -> str:
    if not (points := lead(board, chess.WHITE)):
        return "nobody, material is even"
    return f"{who(game, points > 0)}, by {abs(points)} point{'s' * (abs(points) > 1)} of material"
