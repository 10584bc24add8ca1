"""Answers from the conversation itself."""

from collections.abc import Sequence
from textwrap import shorten

from rag.embeddings import embed
from samepage_core.english.messages import stems
from samepage_core.english.text import listing

from ..models import Memory, Message
from ..turns import Reply, Turn

LOOKED_AT = 20
# The one further fetch that need_context allows.
FURTHER = 500
RELATED = 0.5


def nearest(topic: str, texts: Sequence[str]) -> int | None:
    """The first text with most of the topic's words, or else the nearest in meaning of the first few."""
    wanted = stems(topic)
    shared = [len(wanted & stems(text)) for text in texts]
    if max(shared, default=0) * 2 > len(wanted):
        return shared.index(max(shared))
    if not texts:
        return None
    vectors = embed([topic, *(text[:300] for text in texts[:LOOKED_AT])])
    scores = vectors[1:] @ vectors[0]
    return int(scores.argmax()) if scores.max() >= RELATED else None


def _pick(messages: Sequence[Message], topic: str) -> Message | None:
    texts = [f"{m.question.text if m.question else ''} {m.text[:2000]}" for m in messages]
    index = nearest(topic, texts) if topic else 0
    return messages[index] if messages and index is not None else None


def _quoted(text: str) -> str:
    return f"“{shorten(text, 190, placeholder='…')}”"


def said(turn: Turn, topic: str) -> Reply | None:
    """Skips replies that showed nothing, and those that were themselves recalled."""
    shown = turn.earlier.filter(source__in=["uiContext", "uiState", "app", "model"]).select_related(
        "question"
    )
    found = _pick(list(shown[:LOOKED_AT]), topic) or _pick(list(shown[LOOKED_AT:FURTHER]), topic)
    if found is None:
        return Reply(f"I haven't told you anything{' about that' * bool(topic)} yet.", "none")
    speaker = "I" if found.persona_id == turn.persona.pk else found.author
    return Reply(f"Earlier {speaker} said: {_quoted(found.text)}", "chatContext", links=found.links)


def asked(turn: Turn, topic: str) -> Reply | None:
    questions = turn.earlier.filter(question=None, tip=None)
    ordered = questions.reverse() if "first" in turn.text.lower() else questions
    found = _pick(list(ordered[:FURTHER]), topic)
    return Reply(f"You asked: {_quoted(found.text)}", "chatContext") if found else None


def _memories(turn: Turn) -> list[Memory]:
    return list(Memory.objects.filter(user_id=turn.user_id).order_by("-id"))


def memory_about(turn: Turn, topic: str) -> Memory | None:
    kept = _memories(turn)
    index = nearest(topic, [memory.text for memory in kept])
    return None if index is None else kept[index]


def quote(memory: Memory) -> Reply:
    return Reply(f"You told me: {_quoted(memory.text)}", "chatContext")


def remembered(turn: Turn, topic: str) -> Reply | None:
    if topic:
        memory = memory_about(turn, topic)
        return quote(memory) if memory else None
    if not (kept := _memories(turn)):
        return Reply("Nothing yet. Start a message with “Remember that…”.", "chatContext")
    more = f" {len(kept) - 5} more are in the chat's options." if len(kept) > 5 else ""
    return Reply(
        f"You asked me to remember {listing([_quoted(m.text) for m in kept[:5]])}.{more}", "chatContext"
    )
