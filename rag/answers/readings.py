"""An answer, and a candidate for one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Source = Literal["uiContext", "uiState", "none"]


@dataclass(frozen=True)
class Answer:
    text: str = "I can't see that on your screen."
    source: Source = "none"
    widgets: list[str] = field(default_factory=list)
    confidence: float = 0.0


@dataclass(frozen=True)
class Reading:
    """One way to understand the question. Only the best is put into words."""

    score: float
    wording: Callable[[], str] | str
    widgets: list[str]
    source: Source = "uiState"
    is_fact: bool = False  # states cells of one column

    def text(self) -> str:
        return self.wording if isinstance(self.wording, str) else self.wording()
