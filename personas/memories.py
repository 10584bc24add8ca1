"""Keeping and dropping memories. Only the user's own words do this, so nothing on a screen can plant one."""

import re
from functools import partial

from uistate.conf import options

from .keyless import recall
from .keyless.english import request_in
from .models import Memory
from .turns import Reply, Turn

MAX_CHARS = 500
_KEEP = re.compile(
    r"(?:rem+emb[ae]?r|memori[sz]e|(?:keep|bear) in mind|don['’]?t forget|note(?= that)|make a note(?= that)"
    r"|for future reference)(?:[:,]| that\b| this:)? (?!wh(?:at|en|ere|ich|o)\b|me\b)(.+)",
    re.IGNORECASE,
)
_DROP = re.compile(
    r"(?:forget|stop remembering|(?:delete|remove|erase|drop) (?:the|my|your|that) memory)"
    r"(?: that\b| about| of| what i (?:said|told you) about)? (.+)",
    re.IGNORECASE,
)


def _keep(turn: Turn, text: str) -> Reply:
    own = Memory.objects.filter(user_id=turn.user_id)
    if len(text) > MAX_CHARS:
        return Reply(f"A memory may have at most {MAX_CHARS} characters. Put it in a note instead.", "none")
    if own.count() >= (most := options().MAX_MEMORIES):
        return Reply(f"I keep at most {most} memories. Delete one in the chat's options first.", "none")
    effect = None if own.filter(text__iexact=text) else partial(own.create, user_id=turn.user_id, text=text)
    return Reply(f"I'll remember: “{text}”.", "chatContext", effect=effect)


def obey(turn: Turn) -> Reply | None:
    request = request_in(turn.text)
    if keep := _KEEP.fullmatch(request):
        return _keep(turn, keep[1])
    if (drop := _DROP.fullmatch(request)) and (memory := recall.memory_about(turn, drop[1], 0.65)):
        return Reply(f"I've forgotten: “{memory.text}”.", "chatContext", effect=memory.delete)
    return None
