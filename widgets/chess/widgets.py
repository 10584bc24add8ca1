import random
from datetime import datetime
from typing import Annotated, Literal, get_args

import chess
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from widgets import Context, Loaded, Refused, Shared, Widget, action
from widgets.toolkit import Text, decoding

from . import diagram, library, wording
from .library import pgn
from .models import Game
from .playing import play, rules

Panel = Literal["", "new", "games", "deleted", "import", "export"]
Side = Literal["white", "black"]

PAGE_SIZE = 20
RECENT_PLIES = 12
COMPUTERS_SIDE = {"white": "black", "black": "white", "both": ""}
LATEST = "the latest position"
NO_HINT = "not known yet: press Hint to get one"


class Chess(
    Widget,
    kind="chess",
    label="Chess",
    icon="chess-knight",
    template="samepage/chess/widget.html",
    assets=["samepage/chess/chess.css", "samepage/chess/chess.js"],
    watches=[play.TOPIC],
):
    game_type: Shared[str] = "chess"
    time_control: Shared[str] = "no clock"
    opponent: Shared[str | None] = None
    color_you_play: Shared[str | None] = None
    white_player: Shared[str | None] = None
    black_player: Shared[str | None] = None
    event: Shared[str | None] = None
    game_status: Shared[str] = "in progress"
    game_is_over: Shared[bool] = False
    winner: Shared[str | None] = None
    you_won: Shared[bool | None] = None
    you_lost: Shared[bool | None] = None
    ending: Shared[str | None] = None
    result: Shared[str | None] = None
    # The rest describes the board, which shows an earlier position while the user steps through the moves.
    viewing: Shared[str] = LATEST
    players: Shared[list[wording.Player]] = []
    piece_positions: Shared[list[wording.Pieces]] = []
    turn: Shared[str] = "white"
    is_your_turn: Shared[bool | None] = None
    position_is_checkmate: Shared[bool] = False
    position_is_stalemate: Shared[bool] = False
    side_ahead_on_material: Shared[str | None] = None
    current_move_number: Shared[int] = 1
    moves_played: Shared[int] = 0
    last_move: Shared[str | None] = None
    last_move_was_a_capture: Shared[bool | None] = None
    your_last_move: Shared[str | None] = None
    last_move_by_the_opponent: Shared[str | None] = None
    recent_moves: Shared[str | None] = None
    hint_move: Shared[str | None] = None
    suggested_move: Shared[str | None] = None
    fen_position: Shared[str] = chess.STARTING_FEN
    orientation: Shared[Side] = "white"
    board_is_flipped: Shared[bool] = False

    game_id: int | None = None
    viewed_ply: int | None = None
    panel: Panel = ""
    query: str = ""
    page_number: int = 1

    game: Loaded[Game] = Field(default_factory=Game)
    score: Loaded[list[wording.ScoredMove]] = []
    ranks: Loaded[list[list[diagram.Square]]] = []
    bars: Loaded[list[diagram.Bar]] = []
    ply: Loaded[int] = 0
    last_uci: Loaded[str] = ""
    mover: Loaded[str] = ""
    now_ms: Loaded[int] = 0
    page: Loaded[Page | None] = None
    pgn_text: Loaded[str] = ""

    def load(self, ctx: Context) -> None:
        game, now = ctx.once(play.current, ctx.user.pk), timezone.now()
        self._follow(game)
        board = game.board(self.ply)
        self._share_game(game)
        self._share_position(game, board, now)
        self._share_moves(game, board)
        self._draw(game, board, now)
        self.page = None
        if self.panel == "games":
            self._list(library.games_of(ctx.user.pk, self.query))
        elif self.panel == "deleted":
            self._list(Game.deleted().filter(user=ctx.user))
        self.pgn_text = pgn.write(game) if self.panel == "export" else ""

    def _list(self, games: QuerySet[Game]) -> None:
        self.page = Paginator(games.defer("notes", "source"), PAGE_SIZE).get_page(self.page_number)

    def _follow(self, game: Game) -> None:
        if self.game_id != game.pk:
            # A first game or a copy gets its id with a move, which must not turn the board.
            if self.game_id not in (None, game.copy_of_id) or game.human is chess.BLACK:
                self.orientation = "black" if game.human is chess.BLACK else "white"
            self.game_id, self.viewed_ply = game.pk, None
        if self.viewed_ply is not None and self.viewed_ply >= len(game.moves):
            self.viewed_ply = None
        self.game, self.score = game, wording.score(game)
        self.ply = len(game.moves) if self.viewed_ply is None else self.viewed_ply

    def _share_game(self, game: Game) -> None:
        self.game_type = "chess against the computer" if game.computer else "chess"
        self.time_control = wording.time_control(game)
        self.opponent = "the computer" if game.computer else None
        self.color_you_play = None if game.human is None else chess.COLOR_NAMES[game.human]
        self.white_player = wording.played_by(game, chess.WHITE)
        self.black_player = wording.played_by(game, chess.BLACK)
        self.event = game.occasion if game.tags else None
        self.game_status = f"over, {wording.outcome(game)}" if game.over else "in progress"
        self.game_is_over = game.over
        nobody = "nobody, it is a draw" if game.over else None
        self.winner = nobody if game.winner is None else wording.who(game, game.winner)
        settled = game.computer and game.over
        self.you_won = game.winner == game.human if settled else None
        self.you_lost = game.winner == (not game.human) if settled else None
        self.ending = game.ending or None
        self.result = game.result if game.over else None

    def _share_position(self, game: Game, board: chess.Board, now: datetime) -> None:
        live, played = self.viewed_ply is None, self.score[: self.ply]
        ended = live and game.over
        earlier = f"the position after {played[-1].numbered}" if played else "the first position"
        self.viewing = LATEST if live else earlier
        self.players = [wording.player(game, board, color, now) for color in (chess.WHITE, chess.BLACK)]
        self.piece_positions = [
            wording.pieces(game, board, color, kind) for color in chess.COLORS for kind in chess.PIECE_TYPES
        ]
        self.turn = "nobody's" if ended else chess.COLOR_NAMES[board.turn]
        self.is_your_turn = not (game.over or game.computer_to_move) if live and not game.imported else None
        self.position_is_checkmate = board.is_checkmate()
        self.position_is_stalemate = board.is_stalemate()
        self.side_ahead_on_material = None if ended else wording.material_lead(game, board)
        self.current_move_number = played[-1].number if ended and played else board.fullmove_number
        self.fen_position = board.fen()
        self.board_is_flipped = self.orientation == "black"

    def _share_moves(self, game: Game, board: chess.Board) -> None:
        self.last_move = wording.last_move(board, not board.turn)
        self.last_move_was_a_capture = wording.last_move_captured(board)
        self.moves_played = self.ply
        self.your_last_move = self.last_move_by_the_opponent = None
        if game.human is not None:
            self.your_last_move = wording.last_move(board, game.human)
            self.last_move_by_the_opponent = wording.last_move(board, not game.human)
        self.recent_moves = wording.line(self.score[: self.ply][-RECENT_PLIES:]) or None
        hint = self._hint(game)
        self.hint_move = wording.move(board, chess.Move.from_uci(hint)) if hint else None
        may_ask = not (self.decided or game.computer_to_move)
        self.suggested_move = self.hint_move or (NO_HINT if may_ask else None)

    def _hint(self, game: Game) -> str:
        return game.hint if game.hint_ply == self.viewed_ply else ""

    def _draw(self, game: Game, board: chess.Board, now: datetime) -> None:
        playable = self.viewed_ply is None and not game.over and not game.computer_to_move
        self.mover = chess.COLOR_NAMES[board.turn] if playable else ""
        self.ranks = diagram.ranks(board, playable, self._hint(game))
        self.bars = [diagram.bar(game, board, color, now) for color in (chess.BLACK, chess.WHITE)]
        self.last_uci = game.moves[self.ply - 1] if self.ply else ""
        self.now_ms = diagram.epoch_ms(now) if game.flag_at else 0

    @property
    def rows(self) -> list[list[diagram.Square]]:
        return self.ranks if self.orientation == "white" else [rank[::-1] for rank in self.ranks[::-1]]

    @property
    def encodings(self) -> dict[str, str]:
        return decoding.ENCODINGS

    @property
    def reviewing(self) -> bool:
        return self.viewing != LATEST

    @property
    def decided(self) -> bool:
        """Whether the board shows the end of a finished game."""
        return self.game.over and not self.reviewing

    @property
    def headline(self) -> str:
        game = self.game
        if self.reviewing:
            return f"Viewing {self.viewing}"
        if game.over:
            how = f" by {game.ending}" if game.ending else ""
            return f"Draw{how}" if game.winner is None else f"{game.player(game.winner)} won{how}"
        if game.computer_to_move:
            return "The computer is thinking…"
        turn = "Your move" if game.computer else f"{self.mover.title()} to move"
        return f"Check! {turn}" if any(player.in_check for player in self.players) else turn

    def summary(self) -> str:
        named = " vs ".join(player.name for player in self.players if player.name not in get_args(Side))
        parts = [f"Chess game {named}".strip()]
        if self.result:
            parts.append(self.game_status)
        if self.reviewing:
            parts.append(f"viewing {self.viewing}")
        parts.append(f"move {self.current_move_number}")
        if mover := next((player for player in self.players if player.name.startswith(self.turn)), None):
            parts.append(f"{mover.name} to play and in check" if mover.in_check else f"{mover.name} to play")
            if mover.time_remaining and not self.reviewing:
                parts.append(f"{mover.time_remaining} remaining")
        if self.last_move:
            parts.append(f"last move {self.last_move}")
        return ", ".join(parts)

    @action
    def move(self, ctx: Context, move: str, stamp: str) -> None:
        if self.viewed_ply is not None:
            raise Refused(
                "You are viewing an earlier position. Go to the latest move, or start a new game from here."
            )
        play.move(ctx.user.pk, stamp, move)

    @action(personas=True)
    def play_move(self, ctx: Context, move: str) -> None:
        """Play a move for the user, written like Nf3, O-O, e8=Q or g1f3."""
        self.move(ctx, move, self.game.stamp)

    @action(personas=True)
    def hint(self, ctx: Context) -> None:
        """Show the engine's best move on the board."""
        play.ask_hint(ctx.user.pk, self.game.stamp, self.viewed_ply)

    @action(personas=True)
    def undo(self, ctx: Context) -> None:
        """Take back the user's last move."""
        play.undo(ctx.user.pk, self.game.stamp)
        self.viewed_ply = None

    @action
    def redo(self, ctx: Context) -> None:
        play.redo(ctx.user.pk, self.game.stamp)
        self.viewed_ply = None

    @action(personas=True)
    def flip(self) -> None:
        """Turn the board round."""
        self.orientation = "black" if self.orientation == "white" else "white"
        self.board_is_flipped = self.orientation == "black"

    @action
    def resign(self, ctx: Context, stamp: str) -> None:
        play.resign(ctx.user.pk, stamp)
        self.viewed_ply = None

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
        if side == "random":
            side = random.choice(get_args(Side))
        board = rules.read_position(self.fen_position) if from_here else chess.Board()
        minutes, increment = map(int, (clock or "0+0").split("+"))
        play.begin(ctx.user.pk, board, COMPUTERS_SIDE[side], minutes, increment)
        self.panel = ""

    @action
    def import_text(self, ctx: Context, text: str) -> None:
        ctx.toast(library.take_in(ctx.user.pk, text).message)
        self.panel = ""

    @action
    def search(self, ctx: Context, query: Text) -> None:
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

    @action
    def restore_game(self, ctx: Context, game_id: int) -> None:
        library.restore(ctx.user.pk, game_id)
        self.panel = ""
