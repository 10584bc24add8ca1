"""The one statement by which widget state is written, from a transaction or from a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import orjson
from django.db import connection, transaction

from samepage_core import sealing
from samepage_core.errors import Conflict
from samepage_core.redaction import redact_json

from ..models import Kind
from ..options import options
from ..problems import MAX_PROBLEMS, Problem
from . import outbox

RECENT_ACTIONS = 5

# Recent actions are appended here, and held nowhere else, so that a socket cannot bring erased ones back.
_UPSERT = f"""
WITH incoming AS (
    SELECT * FROM json_to_recordset(%s::json) AS w(
        tab_id bigint, tab_key uuid, epoch int, instance text, widget_type text, label text, frame bool,
        position int, params json, shown jsonb, state json, private json, done jsonb, command bigint,
        event text, sealed text, record text, within jsonb)
    {{only}}
), saved AS (
    INSERT INTO uistate_widgetstate AS s (
        user_id, tab_id, epoch, instance, widget_type, label, frame, position, params, state, private, sealed,
        summary, problems, layout, recent_actions, action, command, mounted, dirty, version, updated_at,
        record, within)
    SELECT (SELECT user_id FROM uistate_tab WHERE id = tab_id), tab_id, epoch, instance, widget_type, label,
        frame, position, params, state, private, sealed, shown->>0, shown->1, nullif(shown->2, 'null'),
        done, coalesce(done->0->>'target', ''), command,
        event IS DISTINCT FROM 'deleted', event IS DISTINCT FROM 'deleted', 1, now(), record, within
    FROM incoming ORDER BY tab_id, instance
    ON CONFLICT (tab_id, instance) DO UPDATE SET
        (epoch, widget_type, label, frame, position, params, state, private, summary, problems, layout,
         sealed, mounted, dirty, updated_at, record, within)
        = (excluded.epoch, excluded.widget_type, excluded.label, excluded.frame, excluded.position,
           excluded.params, excluded.state, excluded.private, excluded.summary, excluded.problems,
           excluded.layout, excluded.sealed, excluded.mounted, excluded.dirty, now(),
           excluded.record, excluded.within),
        recent_actions = CASE
            WHEN s.widget_type <> excluded.widget_type OR s.record NOT IN ('', excluded.record) THEN '[]'
            WHEN EXISTS (SELECT FROM uistate_historypause WHERE user_id = s.user_id) THEN s.recent_actions
            ELSE (s.recent_actions || excluded.recent_actions) - ({-RECENT_ACTIONS - 1}) END,
        action = CASE WHEN excluded.action = '' AND s.dirty THEN s.action ELSE excluded.action END,
        changed_at = CASE
            WHEN s.mounted AND (s.summary, s.problems) = (excluded.summary, excluded.problems)
            THEN s.changed_at ELSE statement_timestamp() END,
        command = greatest(s.command, excluded.command),
        drained_at = CASE WHEN s.mounted THEN s.drained_at END,
        version = s.version + 1
    WHERE excluded.epoch >= s.epoch OR excluded.epoch = 0
    RETURNING s.*
), announced AS (
    INSERT INTO uistate_event (
        user_id, kind, tab_key, state_id, widget_type, instance, label, frame, summary, problems, action,
        error, at, shown_at, within)
    SELECT s.user_id, w.event, w.tab_key, s.id, s.widget_type, s.instance, s.label, s.frame, s.summary,
        s.problems, coalesce(w.done->0->>'target', ''), '', statement_timestamp(), s.changed_at, s.within
    FROM saved s JOIN incoming w USING (tab_id, instance) WHERE w.event IS NOT NULL
)
SELECT tab_id, instance, epoch, version FROM saved
"""
UPSERT = _UPSERT.format(only="")
# For a batch of many users' writes, none of whom should wait for another's row.
UPSERT_UNLOCKED = _UPSERT.format(
    only="""WHERE EXISTS (
        SELECT FROM uistate_widgetstate WHERE (tab_id, instance) = (w.tab_id, w.instance)
        FOR NO KEY UPDATE SKIP LOCKED)"""
)


class Superseded(Conflict):
    """The tab was mounted again, so this writer's epoch is over."""

    def __init__(self) -> None:
        super().__init__("This tab was opened again elsewhere.")


@dataclass(slots=True, frozen=True)
class Projection:
    """A widget's state as it is stored: encoded, and with secret-looking values redacted."""

    state: bytes
    private: bytes
    # A JSON list of the summary, the problems and the layout.
    shown: bytes
    problems: frozenset[str]
    # Both parts as they were, if redaction changed either. Stored only under encryption.
    unredacted: bytes = field(repr=False)

    @classmethod
    def of(
        cls,
        state: bytes,
        summary: str,
        problems: Sequence[Problem],
        private: bytes = b"{}",
        layout: dict[str, object] | None = None,
        unredacted_state: bytes = b"",
    ) -> "Projection":
        """`state` is redacted already, because the rest is derived from it."""
        redacted, unredacted = redact_json(private), b""
        if unredacted_state or redacted != private:
            unredacted = b"[%b,%b]" % (unredacted_state or state, private)
        problems = problems[:MAX_PROBLEMS]
        shown = redact_json(orjson.dumps([summary, [problem.model_dump() for problem in problems], layout]))
        # Cut only after redaction, which would not recognise half a key.
        if len(summary) > (most := options().MAX_SUMMARY_CHARS):
            summary, *rest = orjson.loads(shown)
            shown = orjson.dumps([summary[: most - 1] + "…", *rest])
        return cls(state, redacted, shown, frozenset(problem.key for problem in problems), unredacted)


@dataclass(slots=True, kw_only=True)
class Write:
    tab_id: int
    tab_key: UUID
    epoch: int
    instance: str
    widget_type: str
    label: str
    projection: Projection
    frame: bool = False
    position: int = 0
    params: bytes = b"{}"
    record: str = ""
    within: tuple[str, ...] = ()
    # The command behind this write, as an entry of `recent_actions`.
    done: dict[str, str | int] | None = None
    command: int = 0
    event: Kind | None = None

    @property
    def identity(self) -> tuple[int, str, int]:
        return self.tab_id, self.instance, self.epoch

    def row(self) -> dict[str, object]:
        unredacted = self.projection.unredacted
        return {
            "tab_id": self.tab_id,
            "tab_key": self.tab_key,
            "epoch": self.epoch,
            "instance": self.instance,
            "widget_type": self.widget_type,
            "label": self.label,
            "frame": self.frame,
            "position": self.position,
            "params": orjson.Fragment(self.params),
            "record": self.record,
            "within": self.within,
            "shown": orjson.Fragment(self.projection.shown),
            "state": orjson.Fragment(self.projection.state),
            "private": orjson.Fragment(self.projection.private),
            "sealed": sealing.seal(unredacted.decode()) if unredacted else "",
            "done": [self.done] if self.done else [],
            "command": self.command,
            "event": self.event,
        }


def event_for(before: frozenset[str] | None, after: frozenset[str]) -> Kind | None:
    """Problems must not be coalesced away, so a change in them is an event. `before` is None when new."""
    if before is None:
        return Kind.CREATED if after else None
    return Kind.UPDATED if before != after else None


def encode(writes: Sequence[Write]) -> str:
    return orjson.dumps([write.row() for write in writes]).decode()


def save(writes: Sequence[Write]) -> dict[str, int]:
    """Write one tab's states in the current transaction, and return their new versions by instance."""
    if not writes:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(UPSERT, [encode(writes)])
        versions = {instance: version for _, instance, _, version in cursor.fetchall()}
    if len(versions) < len(writes):
        raise Superseded()
    transaction.on_commit(outbox.wake)
    return versions
