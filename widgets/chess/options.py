from dataclasses import dataclass

from widgets import Options


@dataclass(frozen=True)
class ChessOptions(Options):
    CHESS_ENGINE_SECONDS: float = 0.8
    MAX_CHESS_GAMES: int = 20_000
    MAX_CHESS_PLIES: int = 2000
    MAX_PGN_BYTES: int = 4_000_000


options = ChessOptions.current
