"""From a batch of widget changes to personas' inboxes. Routine ones take a few queries, however many."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.dispatch import receiver

from samepage_core.users import UserId
from uistate import signals
from uistate.models import Event, Kind

from . import asking, inbox, roster, tips
from .models import EVERY_TYPE, InboxItem, Mute, Persona, Room, Tip
from .tips import tracking

# These show what personas say and see, so watching them would be a loop.
UNWATCHED = {"chat", "inspector"}


class Audience:
    """Who hears of a change: the site's own watcher of the type, and each invited outside one."""

    def __init__(self, user_ids: Collection[UserId]) -> None:
        personas = roster.enabled()
        self.own = [persona for persona in personas if not persona.outside]
        self.guests: dict[UserId, set[Persona]] = defaultdict(set)
        if outside := {persona.pk: persona for persona in personas if persona.outside}:
            rooms = Room.objects.filter(user_id__in=user_ids, guests__in=outside)
            for user_id, persona_id in rooms.values_list("user_id", "guests"):
                self.guests[user_id].add(outside[persona_id])

    def of(self, change: Event) -> Iterator[Persona]:
        if watcher := roster.watcher(self.own, change.widget_type):
            yield watcher
        for guest in self.guests[change.user_id]:
            if roster.watches(guest, change.widget_type) or roster.watches(guest, EVERY_TYPE):
                yield guest


def _item(persona: Persona, change: Event, **fields: object) -> InboxItem:
    told = {
        "tab": str(change.tab_key),
        "widgetType": change.widget_type,
        "widgetInstanceId": change.instance,
        "label": change.label,
        "summary": change.summary,
        "problems": change.problems,
        "error": change.shared_error,
    }
    return InboxItem(persona=persona, outside=persona.outside, user_id=change.user_id, change=told, **fields)


def _routine(changes: list[Event], audience: Audience) -> Iterator[InboxItem]:
    kind = InboxItem.Kind.CHANGE
    for change in {change.state_id: change for change in changes if change.kind == Kind.UPDATED}.values():
        for persona in audience.of(change):
            yield _item(persona, change, kind=kind, key=f"state:{change.state_id}", priority=inbox.BASE[kind])


def _problems(news: list[tuple[Tip, Event]], audience: Audience) -> Iterator[InboxItem]:
    kind, users = InboxItem.Kind.PROBLEM, {tip.user_id for tip, _ in news}
    muted = set(Mute.objects.filter(user_id__in=users).values_list("user_id", "widget_type"))
    rooms = Room.objects.filter(user_id__in=users, active_at__isnull=False).order_by("active_at")
    active_at = dict(rooms.values_list("user_id", "active_at"))
    for tip, change in news:
        if (tip.user_id, tip.widget_type) not in muted:
            for persona in audience.of(change):
                expertise = roster.expertise(persona, tips.text_of(tip))
                rank = inbox.priority(kind, change.at, active_at.get(tip.user_id), expertise)
                yield _item(persona, change, kind=kind, key=f"tip:{tip.pk}", priority=rank, tip=tip)


@receiver(signals.states_changed)
def notice(changes: list[Event], **kwargs: object) -> None:
    changes = [c for c in changes if c.widget_type not in UNWATCHED and c.kind != Kind.NAVIGATED]
    if not changes:
        return
    audience = Audience({change.user_id for change in changes})
    problems = list(_problems(tracking.follow(changes), audience))
    routine = list(_routine(changes, audience))
    inbox.add(problems + routine)
    for item in problems:
        asking.wake(item.persona, item.user_id)
    guests = {item.persona: item.user_id for item in routine if item.persona.outside}
    for guest, user_id in guests.items():
        asking.wake(guest, user_id)
