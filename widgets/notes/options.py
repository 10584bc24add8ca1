from dataclasses import dataclass

from widgets import Options


@dataclass(frozen=True)
class NoteOptions(Options):
    MAX_WORKSPACES_PER_USER: int = 100
    MAX_NOTES_PER_WORKSPACE: int = 20_000
    MAX_NOTE_BYTES: int = 1_000_000
    MAX_NOTE_IMPORT_BYTES: int = 100_000_000
    DELETED_NOTE_DAYS: int = 30


options = NoteOptions.current
