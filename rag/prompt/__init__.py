"""A prompt within a token budget. What changes least comes first, so that providers can cache it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby
from typing import Literal, NamedTuple

from uistate.screen import Screen

from .screen import RULE, ui_section
from .text import clipped, count_tokens, fitting, quote

# The most that each part may take. Fixed shares keep the start of the prompt the same from turn to turn.
IDENTITY = 0.15
STRATEGY = 0.06
MEMORIES = 0.08
ARTIFACTS = 0.25
QUESTION = 0.3
UI = 0.35
NOTICED = 0.03
# For the headings and the notes on what was left out.
MARGIN = 60
SECTION_MARGIN = 20
NOTES_MARGIN = 25


class Line(NamedTuple):
    role: Literal["system", "user", "assistant", "tool"]
    text: str


@dataclass(frozen=True)
class Context:
    identity: str
    question: str
    screen: Screen
    strategy: str = ""
    memories: Sequence[str] = ()
    artifacts: Sequence[tuple[str, str]] = ()
    history: Sequence[Line] = ()
    more_history: bool = False
    others: Sequence[Screen] = ()
    noticed: Sequence[str] = ()


def _section(heading: str, lines: Sequence[str], tokens: float) -> str:
    kept = fitting(lines, tokens - SECTION_MARGIN)
    section = [f"## {heading}", *kept]
    if left_out := len(lines) - len(kept):
        section.append(f"({left_out} more were left out for length.)")
    return "\n".join(section) if lines else ""


def _artifacts(artifacts: Sequence[tuple[str, str]], tokens: float) -> str:
    """Short notes go first, and leave what they do not need to the longer ones."""
    lines: list[str] = []
    room = tokens - NOTES_MARGIN
    for title, body in sorted(artifacts, key=lambda artifact: len(artifact[1])):
        lead = f"- {quote(title[:100])}: "
        share = room / (len(artifacts) - len(lines))
        lines.append(lead + clipped(body, share - count_tokens(lead) - 2, quoted=True))
        room -= count_tokens(lines[-1]) + 1
    return _section("Notes that the user attached", lines, tokens)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _system(context: Context, budget: int) -> str:
    memories = [f"- {quote(memory)}" for memory in context.memories]
    return _joined(
        clipped(context.identity, budget * IDENTITY),
        RULE,
        context.strategy and f"## Room\n{clipped(context.strategy, budget * STRATEGY)}",
        _section("What the user asked you to remember", memories, budget * MEMORIES),
        _artifacts(context.artifacts, budget * ARTIFACTS),
    )


def _history(newest_first: Sequence[Line], tokens: float) -> list[Line]:
    lines = [Line(role, clipped(text, tokens / 2)) for role, text in newest_first]
    kept = lines[: len(fitting([line.text for line in lines], tokens))]
    # Some providers refuse a conversation that the assistant opens.
    return list(dropwhile(lambda line: line.role != "user", reversed(kept)))


def assemble(context: Context, budget: int) -> list[Line]:
    """The system prompt, the conversation so far, and a last turn with the screen and the question."""
    system = _system(context, budget)
    question = f"## Question\n{clipped(context.question, budget * QUESTION)}"
    changed = [f"- {quote(label)}" for label in context.noticed]
    noticed = _section("Widgets that changed just now", changed, budget * NOTICED)
    room = budget - MARGIN - count_tokens(_joined(system, question, noticed))
    screen = ui_section(context.screen, context.others, int(min(budget * UI, room)))
    history = _history(context.history, room - count_tokens(screen))
    partial = context.more_history or len(history) < len(context.history)
    note = "(Earlier chatContext was left out. need_context fetches it.)" if partial else ""
    lines = [Line("system", system), *history, Line("user", _joined(screen, noticed, note, question))]
    # Some chat templates insist that the roles alternate.
    return [
        Line(role, _joined(*(line.text for line in run)))
        for role, run in groupby(lines, lambda line: line.role)
    ]
