"""Which persona watches a widget type, and which one answers a message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef

from samepage_core.errors import NotFound

from ..models import EVERY_TYPE, Persona, Room, Subscription

MENTION = re.compile(r"(?<![\w@.])@([\w-]+)[,:]?")


@dataclass(frozen=True)
class Assignment:
    persona: Persona
    mentioned: bool
    expertise: int


def enabled() -> list[Persona]:
    """Each with `types`, the widget types that it watches."""
    types = Subscription.objects.filter(persona=OuterRef("pk")).values("widget_type")
    return list(Persona.objects.filter(enabled=True).annotate(types=ArraySubquery(types)).order_by("id"))


def members(room: Room | None) -> list[Persona]:
    """The site's own personas, and the outside ones that were invited."""
    personas = enabled()
    invited = list(room.guests.all()) if room and any(p.outside for p in personas) else []
    return [persona for persona in personas if not persona.outside or persona in invited]


def watches(persona: Persona, widget_type: str) -> bool:
    return widget_type in getattr(persona, "types", ())


def watcher(personas: Sequence[Persona], widget_type: str) -> Persona | None:
    watching = (p for wanted in (widget_type, EVERY_TYPE) for p in personas if watches(p, wanted))
    return next(watching, None)


def expertise(persona: Persona, text: str) -> int:
    """How many of the persona's subjects the text names."""
    subjects = filter(None, map(str.strip, persona.expertise.split(",")))
    return sum(bool(re.search(rf"\b{re.escape(subject)}", text, re.IGNORECASE)) for subject in subjects)


def without_mentions(text: str, handle: str) -> str:
    return MENTION.sub(lambda match: "" if match[1].lower() == handle.lower() else match[0], text).strip()


def unaddressed(text: str) -> str:
    """Without the mentions of any persona."""
    for persona in enabled() if MENTION.search(text) else []:
        text = without_mentions(text, persona.handle)
    return text


def assign(room: Room, text: str, handle: str = "", *, inside: bool = False) -> Assignment:
    """Exactly one persona: the first that is named, else the room's expert or lead.

    With `inside`, it is one of the site's own, whoever is named."""
    present: dict[str, Persona] = {}
    for persona in members(room):
        # The older one keeps a handle that a newer one repeats in another case.
        present.setdefault(persona.handle.lower(), persona)
    if handle and handle.lower() not in present:
        raise NotFound(f"No persona in this room is called @{handle}.")
    if inside:
        present = {name: persona for name, persona in present.items() if not persona.outside}
    if not present:
        raise NotFound("None of the site's own personas is enabled.")
    named = [present[n.lower()] for n in [handle, *MENTION.findall(text)] if n.lower() in present]
    if named:
        return Assignment(named[0], True, expertise(named[0], text))
    personas = list(present.values())
    chosen = watcher(personas, room.widget_context) or personas[0]
    if room.pattern == Room.Pattern.EXPERT:
        chosen = max([chosen, *personas], key=lambda persona: expertise(persona, text))
    return Assignment(chosen, False, expertise(chosen, text))
