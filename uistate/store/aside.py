"""The stored fields of records that a tab showed earlier, under an id that has passed to another."""

from typing import NamedTuple

import orjson

from samepage_core import sealing
from samepage_core.redaction import redact_json
from samepage_core.users import UserId

from ..models import AsideState
from ..options import options


class Held(NamedTuple):
    widget_type: str
    record: str
    values: dict[str, object]


def exchange(user_id: UserId, tab_id: int, instance: str, earlier: Held, record: str) -> dict[str, object]:
    """Set `earlier` aside, and take out what was set aside for `record`, if anything."""
    rows = AsideState.objects.filter(user_id=user_id, tab_id=tab_id)
    wanted = rows.filter(instance=instance, record=record).first()
    rows.filter(instance=instance, record__in=[record, earlier.record]).delete()
    whole = orjson.dumps(earlier.values)
    redacted = redact_json(whole)
    AsideState.objects.create(
        user_id=user_id,
        tab_id=tab_id,
        instance=instance,
        widget_type=earlier.widget_type[:100],
        record=earlier.record,
        private=orjson.loads(redacted),
        sealed=sealing.seal(whole.decode()) if redacted != whole else "",
    )
    # Counted by id, so that a widget whose tag changes on every page pushes out no other's draft.
    own = rows.filter(instance=instance)
    own.filter(pk__in=own.order_by("-id").values("id")[options().MAX_RECORDS_ASIDE :]).delete()
    return wanted.restorable() if wanted else {}
