from dataclasses import dataclass

from uistate.options import StateOptions


@dataclass(frozen=True)
class PersonaOptions(StateOptions):
    CHAT_DAYS: int = 90
    PROMPT_TOKENS: int = 6000
    REPLY_TOKENS: int = 2000
    REPLY_SECONDS: float = 120
    DAILY_TOKENS: int = 500_000
    MAX_QUESTION_CHARS: int = 8000
    MAX_OPEN_QUESTIONS: int = 100
    MAX_INBOX_ITEMS: int = 50
    MAX_MEMORIES: int = 200


options = PersonaOptions.current
