"""Gathering what a persona is told for one question."""

from collections.abc import Sequence

import orjson

from rag.prompt import Context, Line, assemble
from rag.prompt.text import count_tokens, quote

from .. import inbox, withholding
from ..lookup import finding
from ..models import Memory, Message, Prompt, Room
from ..options import options
from ..turns import JsonObject, Turn

RECENT_MESSAGES = 20
MANNER = (
    "Be brief. State only what the context shows, and say so when you cannot see something. "
    "An action that you call runs only once the user approves it."
)


def line_of(message: Message) -> Line:
    if message.is_question:
        return Line("user", message.text)
    # Tips and keyless answers repeat text from the screen, which must stay data.
    return Line("assistant", message.text if message.source == "model" else quote(message.text))


def _earlier(turn: Turn) -> list[Line]:
    """Newest first. Of a client's history, only what a model wrote in this room goes unquoted."""
    kept = turn.earlier[: RECENT_MESSAGES + 1]
    # A client's history has no dates or audiences, so it is used only if there is nothing to withhold.
    if not turn.given.history or turn.persona.outside or withholding.cutoff(turn.user_id):
        return [line_of(message) for message in kept]
    written = {message.text for message in kept if message.source == "model"}
    return [
        Line(role, text if role == "user" or text in written else quote(text))
        for role, text in reversed(turn.given.history)
    ]


def _strategy(room: Room) -> str:
    about = ""
    if room.widget_context:
        about = f"This room is about the widget type {quote(room.widget_context)}. "
    return f"{about}{room.get_pattern_display()}. You alone answer this message. {room.rules}".strip()


def lines_for(turn: Turn, reserved: int = 0) -> list[Line]:
    """`reserved` tokens of the budget are left for tools. An outside persona gets no memories."""
    persona = turn.persona
    earlier = _earlier(turn)
    memories = Memory.objects.none() if persona.outside else Memory.objects.filter(user_id=turn.user_id)
    notes = list(finding.attached(turn.room_now()))
    turn.notes_read.update(note.key for note in notes)
    context = Context(
        identity=f"You are {persona.name}. {MANNER}\n{persona.prompt}\n{turn.given.instructions}".strip(),
        strategy=_strategy(turn.room),
        memories=list(memories.order_by("-id").values_list("text", flat=True)),
        artifacts=[(note.title, note.text) for note in notes],
        history=earlier[:RECENT_MESSAGES],
        more_history=len(earlier) > RECENT_MESSAGES,
        screen=turn.screen,
        others=turn.others,
        noticed=[
            item.change["label"]
            for item in inbox.changes(persona, turn.user_id).filter(change__tab=str(turn.given.tab))
        ],
        question=turn.text,
    )
    return assemble(context, options().PROMPT_TOKENS - reserved)


def tokens_of(tools: Sequence[JsonObject]) -> int:
    return sum(count_tokens(orjson.dumps(tool).decode()) for tool in tools)


def prompt_of(turn: Turn, lines: Sequence[Line], tools: Sequence[JsonObject] = (), model: str = "") -> Prompt:
    tokens = sum(count_tokens(line.text) for line in lines) + tokens_of(tools)
    turns = [line._asdict() for line in lines]
    return Prompt(message=turn.answer, turns=turns, tools=list(tools), model=model, tokens=tokens)
