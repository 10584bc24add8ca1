"""What Navigator offers for the words typed so far."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.urls import reverse_lazy
from django.utils.functional import Promise

from widgets import registry
from widgets.toolkit import User, typos

from ..layout import queries
from ..models import Dashboard, Link, Placement, Visit
from . import notebook

SHOWN = 12
RECENT = 5
MAX_QUERY = 200
MAX_WORDS = 8
ICONS = {
    "dashboard": "layout-dashboard",
    "workspace": "notebook-pen",
    "note": "file-text",
    "widget": "panel-right",
    "link": "globe",
}


@dataclass(frozen=True)
class Entry:
    """A link, or a button whose attributes say what it does. `where` tells two of one title apart."""

    title: str
    type: str
    icon: str
    key: str = ""
    url: str | Promise = ""
    where: str = ""
    attributes: dict[str, str] = field(default_factory=dict)


def _command(title: str, icon: str, attributes: dict[str, str]) -> Entry:
    return Entry(title, "command", icon, attributes=attributes)


def _commands(dashboard_id: int) -> list[Entry]:
    commands = [_command("New dashboard", "plus", {"data-open-dialog": "new-dashboard"})]
    if notebook.INSTALLED:
        commands.append(_command("New workspace", "plus", {"data-open-dialog": "new-workspace"}))
        commands.append(_command("Capture a note", "square-pen", {"data-open-dialog": "capture"}))
    offers = queries.addable(Dashboard(pk=dashboard_id)) if dashboard_id else []
    for offer in offers:
        adding = {"sp-click": "add_widget", "sp-value-kind": offer.kind}
        commands.append(_command(f"Add widget: {offer.title}", offer.icon, adding))
    return [
        *commands,
        _command("Show or hide the chat", "messages-square", {"data-toggle-chat": ""}),
        _command("Light theme", "sun", {"data-set-theme": "light"}),
        _command("Dark theme", "moon", {"data-set-theme": "dark"}),
        _command("System theme", "monitor", {"data-set-theme": ""}),
    ]


def pages(user: User) -> Iterator[Entry]:
    for board in Dashboard.objects.filter(user=user):
        yield Entry(board.name, "dashboard", ICONS["dashboard"], board.key, board.get_absolute_url())
    for space in notebook.workspaces(user):
        yield Entry(space.name, "workspace", ICONS["workspace"], space.key, space.get_absolute_url())


def _widgets(user: User) -> Iterator[Entry]:
    placements = Placement.objects.filter(user=user, kind__in=list(registry)).select_related("dashboard")
    namesakes = Counter((placed.dashboard_id, placed.title) for placed in placements)
    for placed in placements.order_by("dashboard", "position"):
        where = placed.dashboard.name
        if namesakes[placed.dashboard_id, placed.title] > 1:
            where += f", card {placed.position + 1}"
        yield Entry(placed.title, "widget", ICONS["widget"], placed.key, placed.get_absolute_url(), where)


def _links(user: User) -> Iterator[Entry]:
    removed = Placement.deleted().filter(user=user).values("instance")
    for link in Link.objects.filter(user=user).exclude(instance__in=removed):
        attributes = {"sp-click": "follow_link", "sp-value-link-id": str(link.pk)}
        if not link.is_local:
            attributes |= {"target": "_blank", "rel": "noopener noreferrer"}
        yield Entry(link.title, "link", ICONS["link"], link.key, link.url, link.site, attributes)


def _notes(user: User) -> Iterator[Entry]:
    for note_id, title, folder, workspace_id, workspace in notebook.titles(user):
        # Lazy, since a dozen of perhaps thousands are shown.
        url = reverse_lazy("samepage:note", args=[workspace_id, note_id])
        where = f"{workspace}/{folder}" if folder else workspace
        yield Entry(title, "note", ICONS["note"], f"note:{note_id}", url, where)


def _starting_points(user: User, places: list[Entry]) -> list[Entry]:
    by_key = {place.key: place for place in places}
    visited = [by_key[visit.key] for visit in Visit.objects.filter(user=user) if visit.key in by_key]
    homes = [place for place in places if place.type in ("dashboard", "workspace")]
    return list({entry.key: entry for entry in visited[:RECENT] + homes}.values())[:SHOWN]


def _holds(entry: Entry, words: list[str]) -> bool:
    """Its type or place may narrow a search, but would match too much alone. A link's site would not."""
    name = f"{entry.title} {entry.where}" if entry.type == "link" else entry.title
    others = [word for word in words if word not in name.casefold() and word != entry.type]
    return len(others) < len(words) and all(word in entry.where.casefold() for word in others)


def _near_spellings(entries: list[Entry], words: list[str]) -> list[Entry]:
    titles = [entry.title.casefold() for entry in entries]
    vocabulary = {word for title in titles for word in title.split()}
    meanings = [{word for word in vocabulary if typos.begins(typed, word)} for typed in words]
    found = [
        i for i, title in enumerate(titles) if all(meant.intersection(title.split()) for meant in meanings)
    ]
    found.sort(key=lambda index: len(titles[index]))
    if not found:
        # For a space too many or too few, and for scripts that use none.
        found = typos.containing(" ".join(words), titles, SHOWN)
    return [entries[index] for index in found]


def search(user: User, query: str, dashboard_id: int = 0) -> list[Entry]:
    """Titles that hold every word, those that start with them first. Failing that, near spellings."""
    places = [*pages(user), *_widgets(user), *_links(user), *_notes(user)]
    if not (words := query[:MAX_QUERY].casefold().split()[:MAX_WORDS]):
        return _starting_points(user, places) + _commands(dashboard_id)
    entries, phrase = places + _commands(dashboard_id), " ".join(words)
    found = [entry for entry in entries if _holds(entry, words)]
    found.sort(key=lambda entry: (not entry.title.casefold().startswith(phrase), len(entry.title)))
    return (found or _near_spellings(entries, words))[:SHOWN]
