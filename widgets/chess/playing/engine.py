"""The computer's move: an exhaustive search for mate in two, then alpha-beta until the time is up."""

import random
import time
from contextlib import suppress

import chess

from .pacing import Pace

VALUES = (0, 100, 310, 325, 500, 900, 0)
MATE = 100_000
MAX_DEPTH = 6
CAPTURE_DEPTH = 6
INNER = chess.BB_ALL & ~(chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H)
MIDDLE = INNER & ~(chess.BB_RANK_2 | chess.BB_RANK_7 | chess.BB_FILE_B | chess.BB_FILE_G)
SHELTER = chess.BB_BACKRANKS & (chess.BB_FILE_B | chess.BB_FILE_C | chess.BB_FILE_G)
ADVANCE = (0, 0, 4, 10, 22, 45, 85, 0)


class OutOfTime(Exception):
    pass


def _centrality(pieces: int) -> int:
    return (
        (pieces & INNER).bit_count() + (pieces & MIDDLE).bit_count() + (pieces & chess.BB_CENTER).bit_count()
    )


def _side(board: chess.Board, color: chess.Color, endgame: bool) -> int:
    own = board.occupied_co[color]
    pawns, minors, king = own & board.pawns, own & (board.knights | board.bishops), own & board.kings
    score = sum(VALUES[kind] * board.pieces_mask(kind, color).bit_count() for kind in range(1, 6))
    score += 10 * _centrality(minors) - 12 * (minors & chess.BB_BACKRANKS).bit_count()
    if not endgame:
        score += 28 * (pawns & chess.BB_CENTER).bit_count() + 4 * (pawns & MIDDLE).bit_count()
        return score + 35 * bool(king & SHELTER) - 30 * (not king & chess.BB_BACKRANKS)
    ranks = map(chess.square_rank, chess.scan_forward(pawns))
    return score + 14 * _centrality(king) + sum(ADVANCE[rank if color else 7 - rank] for rank in ranks)


def evaluate(board: chess.Board) -> int:
    """In hundredths of a pawn, for the side to move."""
    endgame = (board.occupied & ~board.pawns & ~board.kings).bit_count() <= 5
    score = _side(board, board.turn, endgame) - _side(board, not board.turn, endgame)
    if endgame and abs(score) > VALUES[chess.BISHOP]:
        # Mating a bare king takes the other king's help.
        closeness = 6 * (14 - chess.square_manhattan_distance(*chess.scan_forward(board.kings)))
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

    def gain(self, move: chess.Move) -> int:
        return VALUES[self.board.piece_type_at(move.to_square) or 0] + VALUES[move.promotion or 0]

    def promise(self, move: chess.Move) -> int:
        gain = self.gain(move)
        return gain and 10 * gain - VALUES[self.board.piece_type_at(move.from_square) or 0]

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
            moves = [move for move in self.forcing_moves() if standing + self.gain(move) + 200 > alpha]
        for move in sorted(moves, key=self.promise, reverse=True):
            alpha = max(alpha, self.after(move, depth, alpha, beta))
            if alpha >= beta:
                break
        return alpha

    def safe_gain(self, move: chess.Move) -> int:
        """What a move wins if the piece is then taken wherever it can be: a fair choice with no search."""
        risked = VALUES[self.board.piece_type_at(move.from_square) or 0]
        return self.gain(move) - risked * self.board.is_attacked_by(not self.board.turn, move.to_square)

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
