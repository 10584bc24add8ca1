"""State published over HTTP, by a front end that has no widget class."""

from collections.abc import Mapping
from uuid import UUID

import orjson
from django.db import transaction
from django.utils import timezone

from samepage_core.errors import Conflict, Refused, TooLarge
from samepage_core.redaction import redact_json, redact_text
from samepage_core.users import UserId

from ..models import CONTENTS, Kind, Tab, WidgetState
from ..options import options
from ..problems import find_problems
from ..wording import describe, words
from . import outbox, presence, writes
from .limits import check_state

# After a page's own widgets.
POSITION = 1_000_000


def project(label: str, state: Mapping[str, object], summary: str | None) -> writes.Projection:
    try:
        encoded = orjson.dumps(state)
    except orjson.JSONEncodeError as error:
        raise Refused(f"This state cannot be stored: {error}.") from None
    check_state(encoded)
    # Summary and problems come from the redacted state: in a sentence, a password is just a word.
    encoded = redact_json(encoded)
    state = orjson.loads(encoded)
    return writes.Projection.of(encoded, summary or describe(label, state), find_problems(label, state))


def _own_state(tab: Tab, instance: str) -> WidgetState | None:
    if tab.expires_at <= timezone.now():
        tab.states.filter(epoch__gt=0).update(mounted=False, dirty=False)
    state = tab.states.filter(instance=instance, mounted=True).defer(*CONTENTS).first()
    if state and state.epoch:
        raise Conflict(f"The widget “{instance}” belongs to this tab's socket.")
    return state


def publish(
    user_id: UserId,
    tab_key: UUID,
    instance: str,
    widget_type: str,
    state: Mapping[str, object],
    *,
    summary: str | None = None,
    label: str | None = None,
    version: int | None = None,
) -> int:
    """Store the state and return its new version. `version` is the one that the caller last saw."""
    if any(redact_text(name) != name for name in (instance, widget_type)):
        raise Refused("A widget's type and instance id must not contain a secret.")
    label = redact_text(label or words(widget_type).capitalize() or widget_type)[:200]
    projection = project(label, state, summary)
    with transaction.atomic():
        tab = presence.lock(user_id, tab_key)
        current = _own_state(tab, instance)
        latest = current.version if current else 0
        # A widget that is not there yet takes any version up to its first.
        if version is not None and (version != latest if current else version > 1):
            raise Conflict(f"Version {version} is stale: it is now {latest}.")
        most = options().MAX_WIDGETS_PER_TAB
        if current is None and tab.states.filter(mounted=True).count() >= most:
            raise TooLarge(f"A tab may have at most {most} widgets.")
        presence.touch(user_id, tab_key)
        before = current.problem_keys if current else None
        write = writes.Write(
            tab_id=tab.pk,
            tab_key=tab_key,
            epoch=0,
            instance=instance,
            widget_type=widget_type,
            label=label,
            position=POSITION,
            projection=projection,
            event=writes.event_for(before, projection.problems),
        )
        return writes.save([write])[instance]


@transaction.atomic
def withdraw(user_id: UserId, tab_key: UUID, instance: str) -> None:
    tab = Tab.objects.select_for_update(no_key=True).filter(user_id=user_id, key=tab_key).first()
    if tab and (state := _own_state(tab, instance)):
        presence.touch(user_id, tab_key)
        outbox.announce([outbox.event_of(state, Kind.DELETED)])
        state.delete()
