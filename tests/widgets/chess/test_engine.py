import random

import chess
import pytest

from widgets.chess.playing.engine import best_move


def after(board, move):
    board = board.copy(stack=False)
    board.push(move)
    return board


def mates_within(board, moves):
    """Whether the side that has just moved mates by force, with `moves` more moves."""
    if board.is_checkmate():
        return True
    if not moves or board.is_stalemate():
        return False
    replies = (after(board, reply) for reply in board.legal_moves)
    return all(any(mates_within(after(b, move), moves - 1) for move in b.legal_moves) for b in replies)


def scattered(seed, pieces):
    chance = random.Random(seed)
    while True:
        board = chess.Board(None)
        squares = chance.sample(chess.SQUARES, len(pieces))
        board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, pieces), strict=True)))
        if board.is_valid() and not board.is_game_over():
            yield board if chance.random() < 0.5 else board.mirror()


@pytest.mark.parametrize("pieces", ["KQRk", "KQRNPkrp", "KRRBPkbpp"])
def test_finds_mate_in_two_even_with_no_time(pieces):
    def is_puzzle(board):
        results = [after(board, move) for move in board.legal_moves]
        return not any(b.is_checkmate() for b in results) and any(mates_within(b, 1) for b in results)

    puzzles = filter(is_puzzle, scattered(1, pieces))
    for _ in range(5):
        board = next(puzzles)
        assert mates_within(after(board, best_move(board, 0)), 1), board.fen()


def test_prefers_mate_in_one_and_will_underpromote_for_it():
    assert best_move(chess.Board("6nb/5Ppk/7p/5K1P/8/8/8/8 w - - 0 1"), 0).uci() == "f7f8n"


@pytest.mark.parametrize("seconds", [0, 0.2])
@pytest.mark.parametrize(
    ("moves", "capture"),
    [
        ("e4 e5 Nf3 Qh4", "Nxh4"),
        ("e4 d5 Ba6", "xa6"),
        ("d4 e6 Bg5", "Qxg5"),
        ("a4 e6 Ra3", "Bxa3"),
    ],
)
def test_takes_a_hanging_piece(moves, capture, seconds):
    board = chess.Board()
    for move in moves.split():
        board.push_san(move)
    assert board.san(best_move(board, seconds)).endswith(capture)


def test_leaves_a_defended_pawn_alone():
    board = chess.Board("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1")
    assert board.san(best_move(board, 0.1)) != "Qxd5"
