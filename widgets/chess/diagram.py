"""What the template draws: squares, and a bar for each player."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import chess

from . import wording
from .models import Game
from .playing import clocks


@dataclass(frozen=True, slots=True)
class Square:
    name: str
    label: str
    piece: str
    marks: str
    targets: str


@dataclass(frozen=True, slots=True)
class Bar:
    side: str
    name: str
    to_move: bool
    surplus: list[str]
    lead: int
    clock: str
    flag_at_ms: int | None


def epoch_ms(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def _marks(board: chess.Board, hint: str) -> dict[chess.Square, list[str]]:
    marks = defaultdict(list)
    moves = {"last": board.peek()} if board.move_stack else {}
    if hint:
        moves["hint"] = chess.Move.from_uci(hint)
    for mark, move in moves.items():
        marks[move.from_square].append(mark)
        marks[move.to_square].append(mark)
    if board.is_check() and (king := board.king(board.turn)) is not None:
        marks[king].append("check")
    return marks


def ranks(board: chess.Board, playable: bool, hint: str) -> list[list[Square]]:
    """As white sees them. The browser learns the legal moves from `targets`, and knows no rules itself."""
    targets, marks = defaultdict(set), _marks(board, hint)
    for move in board.legal_moves if playable else ():
        targets[move.from_square].add(chess.square_name(move.to_square))

    def square(index: chess.Square) -> Square:
        name, piece = chess.square_name(index), board.piece_at(index)
        label = f"{name}, {wording.piece(piece) if piece else 'empty'}"
        if "check" in marks[index]:
            label += ", in check"
        symbol = piece.symbol() if piece else ""
        return Square(name, label, symbol, " ".join(marks[index]), " ".join(sorted(targets[index])))

    return [[square(rank * 8 + file) for file in range(8)] for rank in reversed(range(8))]


def _surplus(board: chess.Board, color: chess.Color) -> list[str]:
    """The opponent's pieces that this side is up by."""
    extra = {
        kind: len(board.pieces(kind, color)) - len(board.pieces(kind, not color)) for kind in wording.POINTS
    }
    return [chess.Piece(kind, not color).symbol() for kind, count in extra.items() for _ in range(count)]


def bar(game: Game, board: chess.Board, color: chess.Color, now: datetime) -> Bar:
    to_move = not game.over and color == game.turn
    return Bar(
        side=chess.COLOR_NAMES[color],
        name=game.player(color),
        to_move=to_move,
        surplus=_surplus(board, color),
        lead=wording.material(board, color) - wording.material(board, not color),
        clock=clocks.face(game.remaining_ms(color, now)) if game.minutes else "",
        flag_at_ms=epoch_ms(game.flag_at) if to_move and game.flag_at else None,
    )
