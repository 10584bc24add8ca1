"""The computer's move: an exhaustive search for mate in two, then alpha-beta until the time is up."""

import random
import time
from contextlib import suppress

import chess

from .pacing import Pace

# By piece type, in hundredths of a pawn, as are all scores.
VALUES = (0, 100, 310, 325, 500, 900, 0)
MATE = 100_000
MAX_DEPTH = 6
CAPTURE_DEPTH = 6
INNER = chess.BB_ALL & ~(chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H)
MIDDLE = INNER & ~(chess.BB_RANK_2 | chess.BB_RANK_7 | chess.BB_FILE_B | chess.BB_FILE_G)
SHELTER = chess.BB_BACKRANKS & (chess.BB_FILE_B | chess.BB_FILE_C | chess.BB_FILE_G)
# Of a pawn in the endgame, by its rank.
ADVANCE = (0, 0, 4, 10, 22, 45, 85, 0)
CENTRAL_MINOR, UNDEVELOPED_MINOR = 10, -12
CENTRE_PAWN, MIDDLE_PAWN = 28, 4
SHELTERED_KING, EXPOSED_KING, CENTRAL_KING, NEAR_KING = 35, -30, 14, 6
ENDGAME_PIECES = 5
FARTHEST_SQUARES = 14
# A capture is searched only if, with this much luck, it could matter.
CAPTURE_MARGIN = 200


class OutOfTime(Exception):
    pass


def _centrality(pieces: int) -> int:
    return sum((pieces & ring).bit_count() for ring in (INNER, MIDDLE, chess.BB_CENTER))


def _side(board: chess.Board, color: chess.Color, endgame: bool) -> int:
    own = board.occupied_co[color]
    pawns, minors, king = own & board.pawns, own & (board.knights | board.bishops), own & board.kings
    score = sum(VALUES[kind] * board.pieces_mask(kind, color).bit_count() for kind in chess.PIECE_TYPES)
    score += CENTRAL_MINOR * _centrality(minors)
    score += UNDEVELOPED_MINOR * (minors & chess.BB_BACKRANKS).bit_count()
    if endgame:
        ranks = map(chess.square_rank, chess.scan_forward(pawns))
        score += sum(ADVANCE[rank if color else 7 - rank] for rank in ranks)
        return score + CENTRAL_KING * _centrality(king)
    if king & SHELTER:
        score += SHELTERED_KING
    elif not king & chess.BB_BACKRANKS:
        score += EXPOSED_KING
    score += CENTRE_PAWN * (pawns & chess.BB_CENTER).bit_count()
    return score + MIDDLE_PAWN * (pawns & MIDDLE).bit_count()


def evaluate(board: chess.Board) -> int:
    """For the side to move."""
    endgame = (board.occupied & ~board.pawns & ~board.kings).bit_count() <= ENDGAME_PIECES
    score = _side(board, board.turn, endgame) - _side(board, not board.turn, endgame)
    if endgame and abs(score) > VALUES[chess.BISHOP]:
        # Mating a bare king takes the other king's help.
        distance = chess.square_manhattan_distance(*chess.scan_forward(board.kings))
        closeness = NEAR_KING * (FARTHEST_SQUARES - distance)
        score += closeness if score > 0 else -closeness
    return score


class Search:
    def __init__(self, board: chess.Board, seconds: float) -> None:
        self.board, self.pace = board.copy(), Pace()
        self.deadline = time.monotonic() + seconds

    def mate_in_one(self) -> chess.Move | None:
        self.pace()
        return next(filter(self.board.gives_checkmate, list(self.board.legal_moves)), None)

    def forces_mate(self, move: chess.Move) -> bool:
        self.board.push(move)
        replies = list(self.board.legal_moves)
        forced = bool(replies) and all(map(self.allows_mate, replies))
        self.board.pop()
        return forced

    def allows_mate(self, reply: chess.Move) -> bool:
        self.board.push(reply)
        mate = self.mate_in_one()
        self.board.pop()
        return bool(mate)

    def worth(self, square: chess.Square) -> int:
        return VALUES[self.board.piece_type_at(square) or 0]

    def gain(self, move: chess.Move) -> int:
        return self.worth(move.to_square) + VALUES[move.promotion or 0]

    def promise(self, move: chess.Move) -> int:
        """The order in which to try moves: the dearest victim first, and then the cheapest attacker."""
        gain = self.gain(move)
        return 10 * gain - self.worth(move.from_square) if gain else 0

    def forcing_moves(self) -> list[chess.Move]:
        board = self.board
        promotions = board.generate_legal_moves(board.pawns, chess.BB_BACKRANKS & ~board.occupied)
        return [*board.generate_legal_captures(), *promotions]

    def after(self, move: chess.Move, depth: int, alpha: int, beta: int) -> int:
        self.board.push(move)
        drawn = depth > 0 and (self.board.is_repetition(2) or self.board.is_insufficient_material())
        score = 0 if drawn else -self.value(depth - 1, -beta, -alpha)
        self.board.pop()
        return score

    def value(self, depth: int, alpha: int, beta: int) -> int:
        """Negamax. At depth 0 and below it follows only captures, promotions and ways out of check."""
        self.pace()
        if time.monotonic() > self.deadline:
            raise OutOfTime
        board, check = self.board, self.board.is_check()
        if (check or depth >= 0) and not any(board.generate_legal_moves()):
            return -MATE - depth if check else 0
        if depth <= -CAPTURE_DEPTH:
            return evaluate(board)
        if depth > 0 or check:
            moves = list(board.legal_moves)
        else:
            alpha = max(alpha, standing := evaluate(board))
            if alpha >= beta:
                return alpha
            needed = alpha - standing - CAPTURE_MARGIN
            moves = [move for move in self.forcing_moves() if self.gain(move) > needed]
        for move in sorted(moves, key=self.promise, reverse=True):
            alpha = max(alpha, self.after(move, depth, alpha, beta))
            if alpha >= beta:
                break
        return alpha

    def safe_gain(self, move: chess.Move) -> int:
        """What a move wins if the piece is then taken wherever it can be: a fair choice with no search."""
        attacked = self.board.is_attacked_by(not self.board.turn, move.to_square)
        return self.gain(move) - (self.worth(move.from_square) if attacked else 0)

    def deepen(self, moves: list[chess.Move]) -> chess.Move:
        moves.sort(key=self.safe_gain, reverse=True)
        with suppress(OutOfTime):
            for depth in range(1, MAX_DEPTH + 1):
                alpha = -2 * MATE
                # The best move so far goes first, so one that beats it counts even in an unfinished round.
                for move in list(moves):
                    if (score := self.after(move, depth, alpha, 2 * MATE)) > alpha:
                        alpha = score
                        moves.insert(0, moves.pop(moves.index(move)))
        return moves[0]


def best_move(board: chess.Board, seconds: float) -> chess.Move:
    """The search for mate ignores `seconds`, so that a busy machine cannot miss one."""
    search, moves = Search(board, seconds), list(board.legal_moves)
    if len(moves) == 1:
        return moves[0]
    random.shuffle(moves)
    return search.mate_in_one() or next(filter(search.forces_mate, moves), None) or search.deepen(moves)
