"""retrieve_from_app without a model: a request to find something becomes links."""

import re

from samepage_core.english.messages import plain
from samepage_core.english.text import listing

from ..lookup import finding
from ..turns import Reply, Turn

_KINDS = r"\b(?P<kind>note|dashboard|workspace|widget|doc(?:ument)?)s?\b"
_SEEKING = re.compile(
    r"(?P<fetch>find|locate|search(?: for)?|look(?:ing)? (?:for|up)|i['’]?m looking for|open(?: up)?|(?:go"
    r"|jump|switch|take me) to|(?:pull|bring|dig) up|fetch)\b"
    r"|(?P<where>where(?:['’]?s| is| are| did i \w+(?: down)?| can i find)|(?:show|get) me|(?:do"
    r"|did) i (?:have|write|save|keep)|have i (?:got|written))\b"
    rf"|(?:is there|are there|any|which|what)\b(?=.*{_KINDS}.* (?:about|on|mentions?|covers?|has|talks?"
    rf"|explains?|called|named|for) )",
    re.IGNORECASE,
)
_FILLER = re.compile(
    rf"{_KINDS}|\b(?:me|my|the|an?|any|some|that|which|is|i|called|named|titled|about|on|for|of|in"
    rf"|anything|something"
    r"|mentions?|mentioning|covers?|has|talks?|explains?|wrote)\b|[\"“”]",
    re.IGNORECASE,
)


def seek(turn: Turn, *, answered: bool) -> Reply | None:
    """By meaning only when the request says what kind of thing it wants, or the screen has no answer."""
    text = plain(turn.text)
    if not (seeking := _SEEKING.match(text)):
        return None
    wanted = text[seeking.end() :]
    if not (name := " ".join(_FILLER.sub("", wanted).split())):
        return None
    kind = (found := re.search(_KINDS, wanted, re.IGNORECASE)) and found["kind"].lower()
    if answered and not (kind and (seeking["fetch"] or seeking["where"] or kind == "note")):
        return None
    by_meaning = kind or re.search(r"\b(?:write|written|wrote)\b", text)
    passages = (finding.find if by_meaning else finding.named)(turn.user_id, name)
    passages = [p for p in passages if finding.kind_of(p) == kind] or passages
    if not passages:
        return None
    names = [f"the {finding.kind_of(p)} “{p.title[:60]}”" for p in passages[:3]]
    return Reply(f"I found {listing(names)}.", "app", links=[finding.link_to(p) for p in passages[:3]])
