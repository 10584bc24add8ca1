"""Every change to a game in play."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import chess
from django.db import transaction
from django.utils import timezone

from widgets import Conflict, Refused, TooLarge, notify
from widgets.toolkit import Queue, UserId, enqueue, task

from ..models import DRAW, UNFINISHED, WINS, Ending, Game, Seat
from ..options import options
from . import clocks, engine, rules

TOPIC = "chess"
ENGINE_PATIENCE = timedelta(seconds=5)
MAX_DOUBLINGS = 8
# The computer spreads its clock over this many moves.
MOVES_AHEAD = 30


def _first_game(user_id: UserId) -> Game:
    """Not saved until it is played, so that looking at a board writes nothing."""
    return Game(user_id=user_id, computer="black")


def current(user_id: UserId) -> Game:
    seat = Seat.objects.select_related("game").filter(user_id=user_id).first()
    return (seat and seat.game) or _first_game(user_id)


@contextmanager
def seated(user_id: UserId) -> Iterator[Seat]:
    """Lock the user's games, and tell every tab afterwards."""
    with transaction.atomic():
        seat, _ = Seat.objects.select_for_update().get_or_create(user_id=user_id)
        before = seat.game_id
        yield seat
        if seat.game_id != before:
            seat.save()
        notify(user_id, TOPIC)


@contextmanager
def _acting(user_id: UserId, stamp: str) -> Iterator[tuple[Game, datetime]]:
    """The game on the board, if it is as the user saw it."""
    with seated(user_id) as seat:
        game, now = seat.game or _first_game(user_id), timezone.now()
        if game.stamp != stamp:
            raise Conflict("The position changed in the meantime. Look at the board and try again.")
        if _flag_is_down(game, now):
            raise Refused(f"{chess.COLOR_NAMES[game.turn].title()} has run out of time.")
        yield game, now
        seat.game = game


@contextmanager
def _changing(user_id: UserId, stamp: str) -> Iterator[tuple[Game, datetime]]:
    """Like `_acting`, but an imported game stays as it came: the change is made in a copy."""
    with _acting(user_id, stamp) as (game, now):
        if game.imported:
            require_room(user_id, 1)
            game.copy_of_id, game.pk, game.created_at = game.pk, None, now
            game._state.adding = True
        yield game, now


def _flag_is_down(game: Game, now: datetime) -> bool:
    return bool(game.flag_at and game.flag_at <= now)


def _require_turn(game: Game) -> None:
    if game.over:
        raise Refused("The game is over. Start a new one to play on.")
    if game.computer_to_move:
        raise Refused("It is the computer's turn.")


def require_room(user_id: UserId, more: int) -> None:
    if Game.objects.filter(user_id=user_id).count() + more > (limit := options().MAX_CHESS_GAMES):
        raise TooLarge(f"You can keep at most {limit:,} games. Delete some first.")


def call_engine(game: Game, now: datetime) -> None:
    game.engine_due = now + ENGINE_PATIENCE * 2 ** min(game.engine_attempts, MAX_DOUBLINGS)
    game.engine_attempts += 1
    game.save()
    enqueue(think, game.pk, game.revision)


def _commit(game: Game, now: datetime) -> None:
    """Save a new position, which outdates any hint or engine result for the last one."""
    game.revision += 1
    game.hint = game.digest = game.source = ""
    game.hint_ply = None
    game.engine_due, game.engine_attempts = None, 0
    game.updated_at, game.clock_due = now, clocks.next_due(game, now)
    if game.computer_to_move:
        call_engine(game, now)
    else:
        game.save()


def _judge(game: Game, board: chess.Board, now: datetime) -> None:
    game.result, game.ending = rules.verdict(board) or (UNFINISHED, "")
    clocks.start(game, now)
    _commit(game, now)


def _push(game: Game, board: chess.Board, move: chess.Move, now: datetime) -> None:
    clocks.punch(game, now)
    game.taken_back = game.taken_back[1:] if game.taken_back[:1] == [move.uci()] else []
    game.moves.append(move.uci())
    game.sans.append(board.san_and_push(move))
    _judge(game, board, now)


def _end(game: Game, result: str, ending: Ending, now: datetime) -> None:
    clocks.stop(game, now)
    game.result, game.ending = result, ending
    _commit(game, now)


def _is_blank(game: Game) -> bool:
    return game.start == chess.STARTING_FEN and not (game.moves or game.taken_back or game.imported)


def begin(
    user_id: UserId, board: chess.Board, computer: str = "", minutes: int = 0, increment: int = 0
) -> Game:
    with seated(user_id) as seat:
        if (last := seat.game) and _is_blank(last):
            last.delete()
        require_room(user_id, 1)
        game = Game(
            user_id=user_id, start=board.fen(), computer=computer, minutes=minutes, increment=increment
        )
        _judge(game, board, timezone.now())
        seat.game = game
    return game


def move(user_id: UserId, stamp: str, text: str) -> None:
    with _changing(user_id, stamp) as (game, now):
        _require_turn(game)
        board = game.board()
        _push(game, board, rules.read_move(board, text), now)


def _take_back(game: Game) -> None:
    if not game.undoable:
        raise Refused("This result is final." if game.over else "There is no move to take back.")
    kept = len(game.moves) - game.undoable
    game.taken_back = game.moves[kept:] + game.taken_back
    del game.moves[kept:], game.sans[kept:], game.clocks[kept:]
    game.notes = {ply: note for ply, note in game.notes.items() if int(ply) <= kept}


def undo(user_id: UserId, stamp: str) -> None:
    """Take back a resignation, or else the user's last move."""
    with _changing(user_id, stamp) as (game, now):
        if not game.resigned:
            _take_back(game)
        # Not judged again: an imported game may have gone on past a draw that nobody claimed.
        game.result, game.ending = UNFINISHED, ""
        clocks.start(game, now)
        _commit(game, now)


def redo(user_id: UserId, stamp: str) -> None:
    """Play again what the last undo took back."""
    with _changing(user_id, stamp) as (game, now):
        if game.over or not game.taken_back:
            raise Refused("There is no move to play again.")
        board = game.board()
        _push(game, board, chess.Move.from_uci(game.taken_back[0]), now)
        if game.computer_to_move and game.taken_back:
            _push(game, board, chess.Move.from_uci(game.taken_back[0]), now)


def resign(user_id: UserId, stamp: str) -> None:
    """Against the computer the user resigns, and otherwise the side to move."""
    with _changing(user_id, stamp) as (game, now):
        if game.over:
            raise Refused("The game is already over.")
        loser = game.turn if game.human is None else game.human
        _end(game, WINS[not loser], Ending.RESIGNATION, now)


def ask_hint(user_id: UserId, stamp: str, ply: int | None = None) -> None:
    """For the position after `ply` half-moves, or else the latest."""
    with _acting(user_id, stamp) as (game, now):
        if ply is None or game.computer_to_move:
            _require_turn(game)
        if game.hint_ply != ply or not (game.hint or game.engine_due):
            game.hint, game.hint_ply, game.engine_attempts = "", ply, 0
            call_engine(game, now)


@contextmanager
def relocked(stale: Game) -> Iterator[Game | None]:
    """A game that was read without the lock, or None if it has moved on since."""
    with seated(stale.user_id):
        yield Game.objects.filter(pk=stale.pk, revision=stale.revision).first()


def take_engine_move(asked: Game, found: chess.Move) -> None:
    with relocked(asked) as game:
        now = timezone.now()
        if not game or not game.engine_due or game.hint_ply != asked.hint_ply or _flag_is_down(game, now):
            return
        if game.computer_to_move:
            _push(game, game.board(), found, now)
        else:
            game.hint, game.engine_due = found.uci(), None
            game.save()


def check_clock(running: Game) -> None:
    """End the game if its flag is down. Either way, tabs reload and personas get a fresh reading."""
    with relocked(running) as game:
        now = timezone.now()
        if not game:
            return
        if not _flag_is_down(game, now):
            Game.objects.filter(pk=game.pk).update(clock_due=clocks.next_due(game, now))
        elif game.board().has_insufficient_material(not game.turn):
            _end(game, DRAW, Ending.TIMEOUT_DRAW, now)
        else:
            _end(game, WINS[not game.turn], Ending.TIMEOUT, now)


@task(Queue.REPLIES)
def think(game_id: int, revision: int) -> None:
    """Find the computer's move, or else the hint that was asked for."""
    if not (game := Game.objects.filter(pk=game_id, revision=revision).exclude(engine_due=None).first()):
        return
    seconds = options().CHESS_ENGINE_SECONDS
    if game.flag_at:
        seconds = min(seconds, game.remaining_ms(game.turn, timezone.now()) / 1000 / MOVES_AHEAD)
    take_engine_move(game, engine.best_move(game.board(game.hint_ply), seconds))
