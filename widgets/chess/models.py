from datetime import datetime, timedelta

import chess
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from widgets.toolkit import Owned, Restorable

UNFINISHED = "*"
DRAW = "1/2-1/2"
WINS = {chess.WHITE: "1-0", chess.BLACK: "0-1"}
MILLISECOND = timedelta(milliseconds=1)


class Ending(models.TextChoices):
    CHECKMATE = "checkmate"
    STALEMATE = "stalemate"
    MATERIAL = "insufficient material"
    REPETITION = "threefold repetition"
    FIFTY_MOVES = "the fifty-move rule"
    RESIGNATION = "resignation"
    TIMEOUT = "timeout"
    TIMEOUT_DRAW = "timeout against insufficient material"


class Game(Owned, Restorable):
    start = models.CharField(max_length=120, default=chess.STARTING_FEN)
    moves = ArrayField(models.CharField(max_length=5), default=list, help_text="In UCI notation.")
    sans = ArrayField(models.CharField(max_length=8), default=list, help_text="The same moves in SAN.")
    taken_back = ArrayField(models.CharField(max_length=5), default=list, help_text="Undone moves, in order.")
    result = models.CharField(max_length=7, default=UNFINISHED)
    ending = models.CharField(max_length=40, choices=Ending, blank=True)
    computer = models.CharField(max_length=5, blank=True, choices=[("white", "White"), ("black", "Black")])
    revision = models.PositiveIntegerField(default=0)

    tags = models.JSONField(default=dict, help_text="Of an imported game.")
    notes = models.JSONField(default=dict, help_text="Imported comments and variations, by half-move.")
    source = models.TextField(blank=True, default="", help_text="An imported game's own text.")
    digest = models.CharField(max_length=64, blank=True, help_text="Set while a game is as it was imported.")
    copy_of = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    minutes = models.PositiveSmallIntegerField(default=0)
    increment = models.PositiveSmallIntegerField(default=0)
    clocks = ArrayField(models.IntegerField(), default=list, help_text="Milliseconds left after each move.")
    stopped_ms = models.IntegerField(null=True, help_text="What the side to move had left at the end.")
    flag_at = models.DateTimeField(null=True)
    clock_due = models.DateTimeField(null=True)

    hint = models.CharField(max_length=5, blank=True)
    hint_ply = models.PositiveIntegerField(null=True, help_text="Set if the hint is for an earlier position.")
    engine_due = models.DateTimeField(null=True)
    engine_attempts = models.PositiveSmallIntegerField(default=0)

    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["user", "-updated_at", "id"], name="chess_library"),
            models.Index(fields=["clock_due"], name="chess_clock_due", condition=~models.Q(clock_due=None)),
            models.Index(
                fields=["engine_due"], name="chess_engine_due", condition=~models.Q(engine_due=None)
            ),
        ]

    @property
    def title(self) -> str:
        return f"{self.player(chess.WHITE)} vs {self.player(chess.BLACK)}"

    @property
    def stamp(self) -> str:
        """Changes whenever the position does, so a command can say which one it was meant for."""
        return f"{self.pk or 0}.{self.revision}"

    @property
    def over(self) -> bool:
        return self.result != UNFINISHED

    @property
    def winner(self) -> chess.Color | None:
        return next((color for color, result in WINS.items() if result == self.result), None)

    @property
    def human(self) -> chess.Color | None:
        """The user's side against the computer. None when the user moves both."""
        return self.computer == "black" if self.computer else None

    @property
    def turn(self) -> chess.Color:
        return (self.start.split()[1] == "w") == (len(self.moves) % 2 == 0)

    @property
    def computer_to_move(self) -> bool:
        return not self.over and self.computer == chess.COLOR_NAMES[self.turn]

    @property
    def imported(self) -> bool:
        """Without a digest too, since release 0.1.0 played on in the imported game itself."""
        return bool(self.digest or self.tags or self.notes) and not self.copy_of_id

    @property
    def resigned(self) -> bool:
        return self.ending == Ending.RESIGNATION

    @property
    def undoable(self) -> int:
        """How many half-moves an undo takes back: against the computer, up to the user's last move."""
        final = self.ending in (Ending.TIMEOUT, Ending.TIMEOUT_DRAW)
        count = 2 if self.human == self.turn else 1
        if final or (self.over and self.digest):
            return 0
        return count if count <= len(self.moves) else 0

    @property
    def occasion(self) -> str:
        if not self.tags:
            return f"{self.created_at.day} {self.created_at:%b %Y}"
        parts = self.tags.get("Event", "").strip("? "), self.tags.get("Date", "").strip("?. ")
        return ", ".join(filter(None, parts))[:120]

    @property
    def caption(self) -> str:
        return f"Your copy. {self.occasion}".strip() if self.copy_of_id else self.occasion

    def player(self, color: chess.Color) -> str:
        side = chess.COLOR_NAMES[color].title()
        if self.computer:
            return "You" if color == self.human else "Computer"
        return self.tags.get(side, "").strip("? ")[:80] or side

    def board(self, ply: int | None = None) -> chess.Board:
        board = chess.Board(self.start)
        for move in self.moves[:ply]:
            board.push(chess.Move.from_uci(move))
        return board

    def remaining_ms(self, color: chess.Color, now: datetime) -> int:
        if color == self.turn and self.flag_at:
            return max(0, (self.flag_at - now) // MILLISECOND)
        if color == self.turn and self.stopped_ms is not None:
            return self.stopped_ms
        back = 2 if color == self.turn else 1
        return self.clocks[-back] if len(self.clocks) >= back else self.minutes * 60_000


class Seat(models.Model):
    """The game on a user's board, in every tab. Its row is also the lock on all of that user's games."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    game = models.ForeignKey(Game, models.SET_NULL, null=True, related_name="+")
