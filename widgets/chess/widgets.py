import random
from datetime import datetime
from typing import Annotated, Literal

import chess
from django.core.paginator import Page, Paginator
from django.utils import timezone
from pydantic import Field

from widgets import Context, Loaded, Shared, Widget, action

from . import clocks, diagram, library, pgn, play, rules, wording
from .models import Game

Panel = Literal["", "new", "games", "import", "export"]
Side = Literal["white", "black"]

PAGE_SIZE = 20
RECENT_PLIES = 12


class Chess(
    Widget,
    kind="chess",
    label="Chess",
    icon="chess-knight",
    template="samepage/chess/widget.html",
    assets=["samepage/chess/chess.css", "samepage/chess/chess.js"],
    watches=[play.TOPIC],
):
    # Of the game.
    status: Shared[str] = "in progress"
    white_player: Shared[str] = ""
    black_player: Shared[str] = ""
    your_color: Shared[str | None] = None
    opponent: Shared[str | None] = None
    event: Shared[str | None] = None
    winner: Shared[str | None] = None
    result: Shared[str | None] = None
    time_control: Shared[str] = "no clock"
    time_remaining: Shared[dict[str, str] | None] = None
    # Of the position on the board, which is an earlier one while the user steps through the moves.
    reviewing: Shared[str | None] = None
    turn: Shared[str | None] = None
    move_number: Shared[int] = 1
    last_move: Shared[str | None] = None
    in_check: Shared[str] = "nobody"
    ahead: Shared[str] = ""
    recent_moves: Shared[str | None] = None
    suggested_move: Shared[str | None] = None
    position: Shared[str] = chess.STARTING_FEN
    orientation: Shared[Side] = "white"

    game_id: int | None = None
    viewed_ply: int | None = None
    panel: Panel = ""
    query: str = ""
    page_number: int = 1

    game: Loaded[Game] = Field(default_factory=Game)
    score: Loaded[list[wording.ScoredMove]] = []
    ranks: Loaded[list[list[diagram.Square]]] = []
    players: Loaded[list[diagram.Player]] = []
    ply: Loaded[int] = 0
    last_uci: Loaded[str] = ""
    mover: Loaded[str] = ""
    now_ms: Loaded[int] = 0
    page: Loaded[Page | None] = None
    pgn_text: Loaded[str] = ""

    def load(self, ctx: Context) -> None:
        game, now = play.current(ctx.user.pk), timezone.now()
        self._follow(game)
        board = game.board(self.ply)
        self._share_game(game, now)
        self._share_position(game, board)
        self._draw(game, board, now)
        games = Paginator(library.games_of(ctx.user.pk, self.query).defer("notes"), PAGE_SIZE)
        self.page = games.get_page(self.page_number) if self.panel == "games" else None
        self.pgn_text = pgn.write(game) if self.panel == "export" else ""

    def _follow(self, game: Game) -> None:
        if self.game_id != game.pk:
            # A first game gets its id with its first move, which must not turn the board.
            if self.game_id or game.human is chess.BLACK:
                self.orientation = "black" if game.human is chess.BLACK else "white"
            self.game_id, self.viewed_ply = game.pk, None
        if self.viewed_ply is not None and self.viewed_ply >= len(game.moves):
            self.viewed_ply = None
        self.game, self.score = game, wording.score(game)
        self.ply = len(game.moves) if self.viewed_ply is None else self.viewed_ply

    def _share_game(self, game: Game, now: datetime) -> None:
        self.status = f"over, {wording.outcome(game)}" if game.over else "in progress"
        self.white_player, self.black_player = game.player(chess.WHITE), game.player(chess.BLACK)
        self.your_color = wording.side(game.human)
        self.opponent = "the computer" if game.computer else None
        self.event = game.occasion if game.tags else None
        self.result = game.result if game.over else None
        nobody = "nobody, it is a draw" if game.over else "nobody yet"
        self.winner = nobody if game.winner is None else wording.who(game, game.winner)
        self.time_control = f"{game.minutes} min + {game.increment} s a move" if game.minutes else "no clock"
        times = {wording.who(game, color): clocks.in_words(game, color, now) for color in chess.COLORS}
        self.time_remaining = times if game.minutes else None

    def _share_position(self, game: Game, board: chess.Board) -> None:
        live = self.viewed_ply is None
        shown = f"the position after {self.score[self.ply - 1].numbered}" if self.ply else "the start"
        self.reviewing = None if live else shown
        ended = live and game.over
        self.turn = "nobody, the game is over" if ended else wording.who(game, board.turn)
        self.move_number = self.score[-1].number if ended and self.score else board.fullmove_number
        self.last_move = wording.last_move(board)
        self.in_check = wording.who(game, board.turn) if board.is_check() else "nobody"
        self.ahead = wording.material(game, board)
        recent = self.score[: self.ply][-RECENT_PLIES:]
        self.recent_moves = (
            " ".join(m.numbered if m.white or m is recent[0] else m.san for m in recent) or None
        )
        hint = live and game.hint
        self.suggested_move = wording.move(board, chess.Move.from_uci(hint)) if hint else None
        self.position = board.fen()

    def _draw(self, game: Game, board: chess.Board, now: datetime) -> None:
        playable = self.viewed_ply is None and not game.over and not game.computer_to_move
        self.mover = chess.COLOR_NAMES[board.turn] if playable else ""
        self.ranks = diagram.ranks(board, playable, game.hint if playable else "")
        self.players = [diagram.player(game, board, color, now) for color in (chess.BLACK, chess.WHITE)]
        self.last_uci = game.moves[self.ply - 1] if self.ply else ""
        self.now_ms = diagram.epoch_ms(now) if game.flag_at else 0

    @property
    def rows(self) -> list[list[diagram.Square]]:
        return self.ranks if self.orientation == "white" else [rank[::-1] for rank in self.ranks[::-1]]

    @property
    def headline(self) -> str:
        game = self.game
        if game.over:
            how = f" by {game.ending}" if game.ending else ""
            return f"Draw{how}" if game.winner is None else f"{game.player(game.winner)} won{how}"
        if self.reviewing:
            return "Looking back"
        if game.computer_to_move:
            return "The computer is thinking…"
        turn = "Your move" if game.computer else f"{self.mover.title()} to move"
        return turn if self.in_check == "nobody" else f"Check! {turn}"

    def summary(self) -> str:
        named = f"{self.white_player} vs {self.black_player}"
        against = f"against {self.opponent}" if self.opponent else named.replace("White vs Black", "")
        playing = not self.result or self.reviewing
        remaining = (self.time_remaining or {}).get(self.turn or "")
        parts = [
            " ".join(filter(None, ["Chess game", against])),
            self.result and f"{self.status} ({self.result})",
            self.reviewing and f"reviewing {self.reviewing}",
            f"move {self.move_number}",
            playing and f"{self.turn} to play{' and in check' * (self.in_check != 'nobody')}",
            remaining and not self.reviewing and f"{remaining} remaining",
            self.last_move and f"last move {self.last_move}",
        ]
        return ", ".join(part for part in parts if isinstance(part, str) and part)

    @action
    def move(self, ctx: Context, move: str, stamp: str) -> None:
        play.move(ctx.user.pk, stamp, move)
        self.viewed_ply = None

    @action(personas=True)
    def play_move(self, ctx: Context, move: str) -> None:
        """Play a move for the user, written like Nf3, O-O, e8=Q or g1f3."""
        self.move(ctx, move, self.game.stamp)

    @action(personas=True)
    def hint(self, ctx: Context) -> None:
        """Show the engine's best move on the board."""
        play.ask_hint(ctx.user.pk, self.game.stamp)
        self.viewed_ply = None

    @action(personas=True)
    def undo(self, ctx: Context) -> None:
        """Take back the user's last move."""
        play.undo(ctx.user.pk, self.game.stamp)
        self.viewed_ply = None

    @action(personas=True)
    def flip(self) -> None:
        """Turn the board round."""
        self.orientation = "black" if self.orientation == "white" else "white"

    @action
    def resign(self, ctx: Context) -> None:
        play.resign(ctx.user.pk, self.game.stamp)

    @action
    def check_clock(self, ctx: Context) -> None:
        play.check_clock(self.game)

    @action
    def go_to(self, ctx: Context, ply: Annotated[int, Field(ge=0)]) -> None:
        self.viewed_ply = min(ply, len(self.game.moves))

    @action
    def step(self, ctx: Context, by: int) -> None:
        self.go_to(ctx, max(0, self.ply + by))

    @action
    def show(self, ctx: Context, panel: Panel = "") -> None:
        self.panel, self.query, self.page_number = panel, "", 1

    @action(personas=True)
    def new_game(
        self,
        ctx: Context,
        side: Literal["white", "black", "random", "both"] = "white",
        clock: Annotated[str, Field(pattern=r"^([1-9][0-9]{0,2}\+[0-9]{1,3})?$")] = "",
        from_here: bool = False,
    ) -> None:
        """Start a game in which the user plays `side`. `clock` is minutes plus seconds a move, like 5+3."""
        computer = {
            "white": "black",
            "black": "white",
            "random": random.choice(chess.COLOR_NAMES),
            "both": "",
        }
        board = rules.read_position(self.position) if from_here else chess.Board()
        minutes, increment = map(int, (clock or "0+0").split("+"))
        play.begin(ctx.user.pk, board, computer[side], minutes, increment)
        self.panel = ""

    @action
    def import_text(self, ctx: Context, text: str) -> None:
        ctx.toast(library.take_in(ctx.user.pk, text).message)
        self.panel = ""

    @action
    def search(self, ctx: Context, query: str) -> None:
        self.query, self.page_number = query[:200], 1

    @action
    def turn_page(self, ctx: Context, number: Annotated[int, Field(ge=1, le=10**6)]) -> None:
        self.page_number = number

    @action
    def open_game(self, ctx: Context, game_id: int) -> None:
        library.reopen(ctx.user.pk, game_id)
        self.panel = ""

    @action
    def delete_game(self, ctx: Context, game_id: int) -> None:
        library.delete(ctx.user.pk, game_id)
