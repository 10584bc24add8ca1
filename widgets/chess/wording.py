"""A game in words, for personas and screen readers."""

from datetime import datetime
from typing import NamedTuple

import chess
from django.template.defaultfilters import pluralize
from pydantic import BaseModel

from .models import Game
from .playing import clocks

POINTS = {chess.QUEEN: 9, chess.ROOK: 5, chess.BISHOP: 3, chess.KNIGHT: 3, chess.PAWN: 1}


class Player(BaseModel):
    name: str
    in_check: bool
    material_points: int | None
    time_remaining: str | None
    piece_count: int | None = None
    captured_pieces: str | None = None
    pieces_under_attack: str | None = None
    first_move: str | None = None
    has_castled: bool | None = None
    has_castling_rights: bool | None = None


class Pieces(BaseModel):
    """One side's pieces of one kind."""

    name: str
    count: int
    squares: str
    under_attack: bool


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


def line(moves: list[ScoredMove]) -> str:
    return " ".join(made.numbered if made.white or made is moves[0] else made.san for made in moves)


def who(game: Game, color: chess.Color) -> str:
    """Such as "white (you)", or just "white" when the side has no other name."""
    name, player = chess.COLOR_NAMES[color], game.player(color)
    if player.lower() == name:
        return name
    return f"{name} ({player.lower() if game.computer else player})"


def played_by(game: Game, color: chess.Color) -> str | None:
    """None for a side that an imported game does not name."""
    if game.computer:
        return "you" if color == game.human else "the computer"
    if (name := game.player(color)).lower() != chess.COLOR_NAMES[color]:
        return name
    return None if game.imported else "you"


def piece(found: chess.Piece) -> str:
    return f"{chess.COLOR_NAMES[found.color]} {chess.piece_name(found.piece_type)}"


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


def last_move(board: chess.Board, color: chess.Color) -> str | None:
    plies_ago = 2 if color == board.turn else 1
    if len(board.move_stack) < plies_ago:
        return None
    before = board.copy(stack=plies_ago)
    return move(before.root(), before.move_stack[0])


def outcome(game: Game) -> str:
    how = f" by {game.ending}" if game.ending else ""
    return f"drawn{how}" if game.winner is None else f"{who(game, game.winner)} won{how}"


def time_control(game: Game) -> str:
    increment = f" plus {game.increment} s a move" if game.increment else ""
    return f"{game.minutes} min each{increment}" if game.minutes else "no clock"


def material(board: chess.Board, color: chess.Color) -> int:
    return sum(points * len(board.pieces(kind, color)) for kind, points in POINTS.items())


def material_lead(game: Game, board: chess.Board) -> str:
    lead = material(board, chess.WHITE) - material(board, chess.BLACK)
    if not lead:
        return "neither"
    leader = chess.WHITE if lead > 0 else chess.BLACK
    return f"{who(game, leader)}, by {abs(lead)} point{pluralize(abs(lead))}"


def lost_pieces(board: chess.Board, color: chess.Color) -> str:
    """Since the game's first position. A pawn that was promoted is not lost."""
    first = board.root()
    lost = {kind: len(first.pieces(kind, color)) - len(board.pieces(kind, color)) for kind in POINTS}
    last_rank = 7 if color == chess.WHITE else 0
    for made in board.move_stack:
        if made.promotion in lost and chess.square_rank(made.to_square) == last_rank:
            lost[made.promotion] += 1
            lost[chess.PAWN] -= 1
    named = [f"{count} {chess.piece_name(kind)}{pluralize(count)}" for kind, count in lost.items() if count]
    return ", ".join(named) or "nothing"


def attacked(board: chess.Board, color: chess.Color, kind: chess.PieceType) -> list[chess.Square]:
    return [square for square in board.pieces(kind, color) if board.is_attacked_by(not color, square)]


def pieces(game: Game, board: chess.Board, color: chess.Color, kind: chess.PieceType) -> Pieces:
    """Named like "white pawns (you)"."""
    side = chess.COLOR_NAMES[color]
    noun = chess.piece_name(kind) + ("" if kind in (chess.KING, chess.QUEEN) else "s")
    squares = sorted(map(chess.square_name, board.pieces(kind, color)))
    return Pieces(
        name=who(game, color).replace(side, f"{side} {noun}", 1),
        count=len(squares),
        squares=", ".join(squares) or "off the board",
        under_attack=bool(attacked(board, color, kind)),
    )


def under_attack(board: chess.Board, color: chess.Color) -> str:
    named = [
        f"{chess.piece_name(kind)} on {chess.square_name(square)}"
        for kind in reversed(chess.PIECE_TYPES)
        for square in attacked(board, color, kind)
    ]
    return ", ".join(named) or "nothing"


def last_move_captured(board: chess.Board) -> bool | None:
    if not board.move_stack:
        return None
    before = board.copy(stack=1)
    made = before.pop()
    return before.is_capture(made)


def has_castled(board: chess.Board, color: chess.Color, own: list[ScoredMove]) -> bool | None:
    """None if it may have happened before the game's first position."""
    if not board.root().has_castling_rights(color):
        return None
    return any(made.san.startswith("O-O") for made in own)


def player(game: Game, board: chess.Board, color: chess.Color, now: datetime) -> Player:
    decided = game.over and len(board.move_stack) == len(game.moves)
    own = [made for made in score(game)[: len(board.move_stack)] if made.white == color]
    return Player(
        name=who(game, color),
        in_check=board.turn == color and board.is_check(),
        # Beside a result, it would name the wrong side as winning whenever a sacrifice won.
        material_points=None if decided else material(board, color),
        time_remaining=clocks.in_words(game, color, now) if game.minutes else None,
        piece_count=chess.popcount(board.occupied_co[color]),
        captured_pieces=lost_pieces(board, not color),
        pieces_under_attack=under_attack(board, color),
        first_move=own[0].san if own and own[0].number == 1 else None,
        has_castled=has_castled(board, color, own),
        has_castling_rights=board.has_castling_rights(color),
    )
