"""What Navigator offers for the words typed so far."""

from dataclasses import dataclass, field
from typing import Any

from rapidfuzz import fuzz, process

from rag.models import Passage

from . import notebook, places, queries
from .models import Dashboard, Visit

SHOWN = 12
RECENT = 5
MAX_QUERY = 200
# Out of 100. One wrong letter in a word of five passes.
CLOSE_ENOUGH = 78
ICONS = {
    "dashboard": "layout-dashboard",
    "workspace": "notebook-pen",
    "note": "file-text",
    "widget": "panel-right",
    "link": "globe",
}


@dataclass(frozen=True)
class Entry:
    """A link, or a button whose attributes say what it does."""

    title: str
    type: str
    icon: str
    url: str = ""
    attributes: dict[str, str] = field(default_factory=dict)


def _command(title: str, icon: str, attributes: dict[str, str]) -> Entry:
    return Entry(title, "command", icon, attributes=attributes)


def _commands(dashboard_id: int) -> list[Entry]:
    def opening(dialog: str) -> dict[str, str]:
        return {"data-open-dialog": dialog}

    commands = [_command("New dashboard", "plus", opening("new-dashboard"))]
    if notebook.installed():
        commands.append(_command("New workspace", "plus", opening("new-workspace")))
        commands.append(_command("Capture a note", "square-pen", opening("capture")))
    for offer in queries.addable(Dashboard(pk=dashboard_id)) if dashboard_id else ():
        adding = {"sp-click": "add_widget", "sp-value-kind": offer.kind}
        commands.append(_command(f"Add widget: {offer.title}", offer.icon, adding))
    return [
        *commands,
        _command("Show or hide the chat", "messages-square", {"data-toggle-chat": ""}),
        _command("Light theme", "sun", {"data-set-theme": "light"}),
        _command("Dark theme", "moon", {"data-set-theme": "dark"}),
        _command("System theme", "monitor", {"data-set-theme": ""}),
    ]


def _places(user: Any, sources: list[str]) -> list[Entry]:
    found = Passage.objects.filter(user=user, source__in=sources).order_by("-source", "id")
    rows = (
        (title, meta.get("type", "note"), meta["url"]) for title, meta in found.values_list("title", "meta")
    )
    return [Entry(title, type_, ICONS.get(type_, ""), url) for title, type_, url in rows]


def _starting_points(user: Any) -> list[Entry]:
    visits = Visit.objects.filter(user=user, url__startswith="/")[:RECENT]
    entries = [Entry(visit.title, visit.type, ICONS.get(visit.type, ""), visit.url) for visit in visits]
    entries += [place for place in _places(user, [places.SOURCE]) if place.type != "widget"]
    return list({entry.url: entry for entry in entries}.values())[:SHOWN]


def search(user: Any, query: str, dashboard_id: int = 0) -> list[Entry]:
    """Titles that hold every word, those that start with them first. Failing that, near spellings."""
    if not (words := query[:MAX_QUERY].casefold().split()):
        return _starting_points(user) + _commands(dashboard_id)
    entries = _places(user, [places.SOURCE, "notes"]) + _commands(dashboard_id)
    phrase, titles = " ".join(words), [entry.title.casefold() for entry in entries]
    found = [i for i, title in enumerate(titles) if all(w in title or w == entries[i].type for w in words)]
    found.sort(key=lambda index: (not titles[index].startswith(phrase), len(titles[index])))
    if not found:
        near = process.extract(
            phrase, titles, scorer=fuzz.partial_ratio, score_cutoff=CLOSE_ENOUGH, limit=SHOWN
        )
        found = [index for _, _, index in near]
    return [entries[index] for index in found[:SHOWN]]
