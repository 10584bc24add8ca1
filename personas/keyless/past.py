"""Answers from UI history."""

from datetime import UTC, datetime, timedelta
from textwrap import shorten

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.timesince import timesince

from rag import state_search
from samepage_core.english.messages import stems
from uistate import history
from uistate.models import HistoryEntry, Kind, WidgetState
from uistate.wording import words

from ..turns import Reply, Turn

SEARCHED = 200
RELATED = 0.45
# History is written by a worker, a moment after the click.
LAG = timedelta(seconds=5)
PAUSED = "Your UI history is paused, so I can't tell."


def _ago(moment: datetime) -> str:
    recent = timezone.now() - moment < timedelta(minutes=1)
    return "a moment ago" if recent else f"{timesince(moment, depth=1)} ago".replace("\xa0", " ")


def _trouble(entry: HistoryEntry) -> str:
    if entry.error:
        return f"“{words(entry.action)}” failed in {entry.label}: “{entry.shared_error}”"
    return f"{entry.label} reported " + " and ".join(
        f"“{problem['message']}”" for problem in entry.problems[:2]
    )


def told(entry: HistoryEntry) -> str:
    """An entry as a clause."""
    if entry.kind == Kind.NAVIGATED:
        return f"you opened {entry.label or 'a page'}"
    if entry.kind == Kind.DELETED:
        return f"{entry.label} left the screen"
    if entry.error or (entry.problems and not entry.action):
        return _trouble(entry)
    lead = f"you used “{words(entry.action)}” in {entry.label}, which then" if entry.action else entry.label
    return f"{lead} showed “{entry.summary}”"


def _reply(turn: Turn, at: datetime, clause: str, instance: str) -> Reply:
    here = [widget.instance for widget in turn.screen.widgets if widget.instance == instance]
    return Reply(shorten(f"{_ago(at).capitalize()}, {clause}.", 240, placeholder="…"), "uiState", here)


def _entries(turn: Turn) -> QuerySet[HistoryEntry]:
    return (
        history.timeline(turn.user_id)
        .exclude(widget_type__in=["chat", "inspector"])
        .exclude(kind=Kind.DELETED)
    )


def _about(entries: QuerySet[HistoryEntry], topic: str) -> list[HistoryEntry]:
    wanted = stems(topic)
    return [
        entry
        for entry in entries[:SEARCHED]
        if wanted <= stems(f"{entry.widget_type} {entry.summary} {told(entry)}")
    ]


def went_wrong(turn: Turn, topic: str) -> Reply | None:
    troubled = _about(_entries(turn).filter(~Q(problems=[]) | ~Q(error="")), topic)
    if not troubled:
        if history.is_paused(turn.user_id):
            return Reply(PAUSED, "none")
        return None if topic else Reply("I see nothing that went wrong earlier.", "uiState")
    last = next((entry for entry in troubled if entry.tab_key == turn.given.tab), troubled[0])
    before = [
        text for entry in troubled if (text := _trouble(entry)) != _trouble(last) and entry.at < last.at
    ]
    return _reply(turn, last.at, "; before that, ".join([_trouble(last), *before[:1]]), last.instance)


def did(turn: Turn, topic: str) -> Reply | None:
    if history.is_paused(turn.user_id):
        return Reply(PAUSED, "none")
    done = _entries(turn).filter(tab_key=turn.given.tab).exclude(kind=Kind.CREATED)
    last = next(iter(_about(done, topic)), None)
    clicks = [
        (datetime.fromtimestamp(click["timestamp"] / 1000, UTC), click["target"], widget)
        for widget in turn.screen.widgets
        for click in widget.recent_actions[-1:]
        if widget.widget_type != "inspector" and not topic
    ]
    if clicks:
        at, action, widget = max(clicks, key=lambda click: click[0])
        # A click that changed no summary is in no history, and nor is one that the worker has yet to see.
        if (
            (last.at < at or (last.kind == Kind.UPDATED and bool(last.action)))
            if last
            else timezone.now() - at < LAG
        ):
            clause = f"you used “{words(action)}” in {widget.label}, which now shows “{widget.summary}”"
            return _reply(turn, at, clause, widget.instance)
    return _reply(turn, last.at, told(last), last.instance) if last else None


def shown_before(turn: Turn, topic: str) -> Reply | None:
    """For "what was in the cart before?": what a widget showed then, if it no longer does."""
    current = set(WidgetState.objects.live().filter(user_id=turn.user_id).values_list("summary", flat=True))
    earlier = _entries(turn).exclude(summary__in=current).exclude(kind=Kind.NAVIGATED)
    entry = next(iter(_about(earlier.filter(tab_key=turn.given.tab), topic)), None)
    if not entry:
        hits = state_search.search_history(turn.user_id, turn.text, 5)
        entry = earlier.filter(pk__in=[hit.passage.key for hit in hits if hit.score > RELATED]).first()
    if not entry:
        return None
    return _reply(turn, entry.at, f"{entry.label} showed “{entry.summary}”", entry.instance)
