"""Answers about a screen without a language model."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rag.embeddings import embed
from uistate.screen import Screen


@dataclass(frozen=True)
class Answer:
    text: str = "I can't see that on your screen."
    source: Literal["uiContext", "uiState", "none"] = "none"
    widgets: list[str] = field(default_factory=list)
    confidence: float = 0.0


def answer(question: str, screen: Screen) -> Answer:
    widgets = screen.widgets[:20]
    if not widgets:
        return Answer()
    vectors = embed([question, *(widget.summary for widget in widgets)])
    scores = vectors[1:] @ vectors[0]
    best, score = widgets[int(scores.argmax())], float(scores.max())
    return Answer(best.summary[:240], "uiState", [best.instance], score) if score > 0.3 else Answer()


def suggest(screen: Screen, limit: int = 3) -> list[str]:
    """Questions that fit this screen. Needs no embedding model."""
    return [f"What does {widget.label} show?" for widget in screen.widgets if not widget.frame][:limit]


def warm(**kwargs: Any) -> None:
    embed(["What is on my screen?"])
