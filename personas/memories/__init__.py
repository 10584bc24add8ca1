"""Keeping and dropping memories. Only the user's own words do this, so nothing on a screen can plant one."""

import re
from functools import partial

from samepage_core.english.messages import content, plain, request_in
from samepage_core.errors import Refused
from samepage_core.names import fold

from .. import roster
from ..keyless import recall
from ..models import Memory, Message
from ..options import options
from ..turns import Reply, Turn, answer_before
from . import forgetting

MAX_CHARS = 500

_KEEP = re.compile(
    r"(?:rem+emb[ae]?r|memori[sz]e|(?:keep|bear) in mind|don['’]?t forget|note(?= that)|make a note(?= that)"
    r"|for future reference)(?:[:,]| that\b| this:)? (?!wh(?:at|en|ere|ich|o)\b|me\b)(?P<text>.+)",
    re.IGNORECASE,
)
_KEEP_AFTERWARDS = re.compile(
    r"(?P<text>.+)[,.;!] (?:(?:so|please) )*(?:remember (?:that|this|it)|don['’]?t forget(?: that)?)",
    re.IGNORECASE,
)
_DROP = re.compile(
    r"(?:(?:you can )?forget|stop remembering|(?:delete|remove|erase|drop) (?:the|my|your|that) memory)"
    r"(?P<lead> that\b| about\b| of\b| what i (?:said|told you) about\b)?[:,]?(?: (?P<text>.+))?",
    re.IGNORECASE,
)
_DROP_ALL = re.compile(
    r"forget (?:everything|it all|all of it|all)(?: (?:about me|(?:that )?you (?:know|remember)(?: about me)?"
    r"|(?:that )?i(?: have|['’]ve)? (?:said|told you)))?"
    r"|(?:forget|delete|remove|erase|clear|wipe) (?:all (?:of )?)?(?:(?:my|your|the) )?memories"
    r"|(?:clear|wipe|erase) your memory",
    re.IGNORECASE,
)
_YES = re.compile(r"(?:yes|yeah|yep|confirm)(?:,? (?:forget|delete) (?:it|that|them))?", re.IGNORECASE)
_NO = re.compile(r"no|nope|cancel|(?:no,? )?keep (?:it|that|them)", re.IGNORECASE)
_UNDO = re.compile(r"undo(?: (?:it|that))?", re.IGNORECASE)
_FULL_STOP = re.compile(r"(?<![.?])[.?]$")


def _as_typed(turn: Turn, command: re.Match[str]) -> str:
    """A command is recognised without courtesies and mentions, but they may be part of what it is about."""
    spaced = command.re.pattern.replace(" ", r"\s+")
    typed = re.search(rf"(?<![\w@-])(?:{spaced})", turn.question.text, re.IGNORECASE | re.DOTALL) or command
    return _FULL_STOP.sub("", typed["text"] or "").strip()


def _kept(text: str) -> str:
    return f"I'll remember: “{text}”."


def _keep(turn: Turn, command: re.Match[str]) -> Reply:
    text = _as_typed(turn, command)
    own = Memory.objects.filter(user_id=turn.user_id)
    if not content(command["text"]):
        return Reply("Say what to remember, as in “Remember that I drink tea”.", "none")
    if len(text) > MAX_CHARS:
        return Reply(f"A memory may have at most {MAX_CHARS} characters. Put it in a note instead.", "none")
    if own.count() >= (most := options().MAX_MEMORIES):
        return Reply(f"I keep at most {most} memories. Delete one in the chat's options first.", "none")
    effect = None if own.filter(text=text) else partial(own.create, user_id=turn.user_id, text=text)
    return Reply(_kept(text), "chatContext", effect=effect)


def _named(memories: list[Memory] | list[forgetting.Held]) -> str:
    return f"“{memories[0].text}”" if len(memories) == 1 else f"all {len(memories)} memories"


def _forget(turn: Turn, memories: list[Memory], asked_in: Message | None = None) -> Reply:
    def effect() -> None:
        # This reply takes an earlier question over, so that an "undo" after it finds what was forgotten.
        if asked_in:
            Message.objects.filter(pk=asked_in.pk, forgetting__status="asked").update(forgetting={})
        forgetting.ask(turn.answer, memories)
        forgetting.settle(turn.user_id, turn.answer.pk, "forget")

    named = _named(memories)
    return Reply(f"I've forgotten {named}. Say “undo” to take that back.", "chatContext", effect=effect)


def _ask(turn: Turn, memories: list[Memory]) -> Reply:
    text = f"Shall I forget {_named(memories)}? Say “yes” to go ahead."
    return Reply(text, "chatContext", effect=partial(forgetting.ask, turn.answer, memories))


def _folded(text: str) -> str:
    return fold(text).replace("’", "'").strip("\"'“”‘.!")


def _drop(turn: Turn, command: re.Match[str]) -> Reply | None:
    lead, text = command["lead"] or "", _as_typed(turn, command)
    kept = list(Memory.objects.filter(user_id=turn.user_id).order_by("-id"))
    alike = [memory for memory in kept if _folded(memory.text) in (_folded(text), _folded(f"{lead} {text}"))]
    exact = [memory for memory in alike if memory.text == text]
    if exact or len(alike) == 1:
        return _forget(turn, exact[:1] or alike)
    if alike:
        return _ask(turn, alike[:1])
    if not content(command["text"] or ""):
        last = turn.last_answer
        if just_kept := [memory for memory in kept if last and last.text == _kept(memory.text)]:
            return _ask(turn, just_kept[:1])
        return Reply("Nothing was forgotten. Say which memory, as in “Forget that I drink tea”.", "none")
    # A widget's own action, such as forgetting a device, is a card that asks in any case.
    if not lead and any(offer.name.startswith("forget") for offer in turn.offers):
        return None
    if near := recall.memory_about(turn, text):
        return _ask(turn, [near])
    return Reply("I have no such memory, so nothing was forgotten.", "none")


def _is_decision(said: str) -> bool:
    return any(word.fullmatch(said) for word in (_YES, _NO, _UNDO))


def _follow_up(turn: Turn, said: str) -> Reply | None:
    """Words in place of the buttons, for a client that has none."""
    if not _is_decision(said) or not (last := turn.previous_answer):
        return None
    state = forgetting.Forgetting.model_validate(last.forgetting)
    settle = partial(forgetting.settle, turn.user_id, last.pk)
    if state.status == "asked" and _YES.fullmatch(said):
        asked = Memory.objects.filter(user_id=turn.user_id, pk__in=[held.id for held in state.memories])
        return _forget(turn, list(asked), last) if asked else Reply("That is gone already.", "chatContext")
    if state.status == "asked":
        return Reply("Nothing was forgotten.", "chatContext", effect=partial(settle, "keep"))
    if state.status != "forgotten" or not state.memories or not _UNDO.fullmatch(said):
        return None
    try:
        forgetting.missing(turn.user_id, state.memories)
    except Refused as refusal:
        return Reply(str(refusal), "none")
    return Reply(f"I remember {_named(state.memories)} again.", "chatContext", effect=partial(settle, "undo"))


def is_command(question: Message) -> bool:
    """Asked before a persona is chosen. It is true of every message that `obey` acts on."""
    text = roster.unaddressed(question.text)
    if any(command.fullmatch(request_in(text)) for command in (_KEEP, _KEEP_AFTERWARDS, _DROP_ALL, _DROP)):
        return True
    last = answer_before(question) if _is_decision(plain(text)) else None
    # A reply that is still pending may be about to ask.
    return bool(last and (last.forgetting or (last.pending and last.withheld)))


def obey(turn: Turn) -> Reply | None:
    text = roster.unaddressed(turn.question.text)
    request = request_in(text)
    if keep := _KEEP.fullmatch(request) or _KEEP_AFTERWARDS.fullmatch(request):
        return _keep(turn, keep)
    if _DROP_ALL.fullmatch(request):
        memories = list(Memory.objects.filter(user_id=turn.user_id))
        return _ask(turn, memories) if memories else Reply("I have no memories of you.", "chatContext")
    if drop := _DROP.fullmatch(request):
        return _drop(turn, drop)
    return _follow_up(turn, plain(text))
