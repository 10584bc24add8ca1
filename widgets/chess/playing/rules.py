"""Reading moves and positions as people write them, and saying why one cannot be."""

import re

import chess

from widgets import Refused

from ..models import DRAW, WINS, Ending

FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞×–—‑", "KQRBNKQRBNx---", "♙♟ ")
CASTLING = re.compile(r"[o0]-?[o0](-?[o0])?", re.IGNORECASE)
IMPOSSIBLE = {
    chess.Status.EMPTY_BOARD: "the board is empty",
    chess.Status.MISSING_KING: "a king is missing",
    chess.Status.TOO_MANY_KINGS: "there are too many kings",
    chess.Status.PAWNS_ON_BACKRANK: "a pawn is on the first or last rank",
    chess.Status.OPPOSITE_CHECK: "the side that has just moved is in check",
    chess.Status.TOO_MUCH_MATERIAL: "a side has more pieces than promotions could give it",
}
QUOTED_CHARS = 24
NO_CASTLING = "castling needs an unmoved king and rook, a clear path, and no check on the king's way"


def quoted(text: str) -> str:
    return f"“{text[:QUOTED_CHARS]}…”" if len(text) > QUOTED_CHARS else f"“{text}”"


def read_position(fen: str) -> chess.Board:
    try:
        board = chess.Board(" ".join(fen.split()))
    except ValueError as error:
        raise Refused(f"That FEN is not valid: {str(error).partition(':')[0][:100]}.") from None
    if faults := [fault for status, fault in IMPOSSIBLE.items() if status & board.status()]:
        raise Refused(f"That FEN is not a legal position: {faults[0]}.")
    if max(board.fullmove_number, board.halfmove_clock) > 9999:
        raise Refused("That FEN is not valid: its move counters are too large.")
    # Position editors often leave in rights that the pieces on the board rule out.
    board.castling_rights = board.clean_castling_rights()
    if board.status() & chess.Status.INVALID_EP_SQUARE:
        board.ep_square = None
    return board


def read_move(board: chess.Board, text: str) -> chess.Move:
    """From SAN, such as Nf3, or coordinates, such as g1f3, in any letter case."""
    spellings = _spellings(text)
    for spelling in spellings:
        try:
            if move := board.parse_san(spelling):
                return move
        except chess.AmbiguousMoveError:
            raise Refused(f"{quoted(text)} is ambiguous: name the square that the piece leaves.") from None
        except ValueError:
            continue
    if spellings[0].startswith("O-O"):
        raise Refused(f"{quoted(text)} is illegal: {NO_CASTLING}.")
    if parts := next(filter(None, map(chess.SAN_REGEX.match, spellings)), None):
        raise Refused(f"{quoted(text)} is illegal: {_obstacle(board, *parts.groups())}.")
    raise Refused(f"{quoted(text)} is not a move. Write one like e4, Nf3, O-O or g1f3.")


def _spellings(text: str) -> list[str]:
    text = text.strip().translate(FIGURINES).rstrip("+#!?")
    if castling := CASTLING.fullmatch(text):
        return ["O-O-O" if castling[1] else "O-O"]
    # As written comes first: bxc3 is a pawn's move and Bxc3 a bishop's.
    if text[:1] == "B" and text[1:].islower() and len(text) > 2:
        return [text]
    return [text, text.lower(), text.capitalize()]


def _obstacle(
    board: chess.Board, letter: str | None, file: str | None, rank: str | None, to: str, promotion: str | None
) -> str:
    side, target = chess.COLOR_NAMES[board.turn], chess.parse_square(to)
    kind = chess.Piece.from_symbol(letter or "P").piece_type
    if file and rank and not letter:
        if not (piece := board.piece_at(chess.parse_square(file + rank))):
            return f"there is no piece on {file}{rank}"
        if piece.color != board.turn:
            return f"it is {side}'s turn"
        kind = piece.piece_type
    origins = board.pieces_mask(kind, board.turn)
    if file or kind == chess.PAWN:
        origins &= chess.BB_FILES[chess.FILE_NAMES.index(file or to[0])]
    if rank:
        origins &= chess.BB_RANKS[int(rank) - 1]
    moves = list(board.generate_pseudo_legal_moves(origins, chess.BB_SQUARES[target]))
    if legal := next(filter(board.is_legal, moves), None):
        if legal.promotion:
            return f"the pawn must become a queen, rook, bishop or knight, as in {to}=Q"
        return "only a pawn that reaches the last rank is promoted" if promotion else "write castling as O-O"
    if moves:
        return f"it would leave the {side} king in check"
    if kind == chess.KING and (file, to[0]) in (("e", "g"), ("e", "c")) and rank == to[1] and rank in "18":
        return NO_CASTLING
    name = chess.piece_name(kind)
    if file and rank:
        return f"the {name} on {file}{rank} cannot move to {to}"
    return f"no {side} {name} can move to {to}"


def verdict(board: chess.Board) -> tuple[str, Ending] | None:
    """The result, if the position ends the game. Draws that a player could claim are claimed at once."""
    if board.is_checkmate():
        return WINS[not board.turn], Ending.CHECKMATE
    draws = {
        Ending.STALEMATE: board.is_stalemate(),
        Ending.MATERIAL: board.is_insufficient_material(),
        Ending.FIFTY_MOVES: board.is_fifty_moves(),
        Ending.REPETITION: board.is_repetition(3),
    }
    return next(((DRAW, ending) for ending, holds in draws.items() if holds), None)
