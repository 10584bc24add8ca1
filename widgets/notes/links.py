"""Which note a wiki link means, and which notes link to a note."""

from collections import defaultdict
from collections.abc import Iterable
from posixpath import commonpath, join, normpath

from . import queries, syntax
from .models import Alias, Link, Note
from .names import fold

MAX_BACKLINKS = 50


class Resolver:
    """Resolves any link with one of the given targets, in two queries."""

    def __init__(self, workspace_id: int, targets: Iterable[str]) -> None:
        names = {syntax.name_of(target) for target in targets}
        self.titled: dict[str, list[Note]] = defaultdict(list)
        self.aliased: dict[str, list[Note]] = defaultdict(list)
        for note in queries.listed(workspace_id).filter(folded__in=names):
            self.titled[note.folded].append(note)
        aliases = Alias.objects.filter(workspace_id=workspace_id, name__in=names - self.titled.keys())
        for alias in aliases.select_related("note").defer("note__body", "note__original"):
            self.aliased[alias.name].append(alias.note)

    def resolve(self, target: str, folder: str) -> Note | None:
        """Of notes with the same title, the one nearest to the linking note's `folder`."""
        name, path, here = syntax.name_of(target), fold(syntax.path_of(target)), fold(folder)
        found = self.titled.get(name) or self.aliased.get(name, [])
        if path.startswith(("./", "../")):
            found = [note for note in found if fold(note.path) == normpath(join(here, path))]
        elif "/" in path:
            found = [note for note in found if f"/{fold(note.path)}".endswith(f"/{path.lstrip('/')}")]

        def distance(note: Note) -> tuple[bool, int, int, int]:
            exact = "/" in path and fold(note.path) == path.lstrip("/")
            return not exact, -len(commonpath([here, fold(note.folder)])), len(note.folder), note.pk

        return min(found, key=distance, default=None)


def _resolved(workspace_id: int, names: Iterable[str], limit: int | None = None) -> list[tuple[Link, Note]]:
    named = Link.objects.filter(workspace_id=workspace_id, name__in=list(names))
    links = list(named.select_related("note").defer("note__body", "note__original")[:limit])
    resolver = Resolver(workspace_id, (link.target for link in links))
    return [(link, to) for link in links if (to := resolver.resolve(link.target, link.note.folder))]


def backlinks(note: Note) -> list[Note]:
    names = [note.folded, *note.aliases.values_list("name", flat=True)]
    sources = {
        link.note for link, to in _resolved(note.workspace_id, names, 10 * MAX_BACKLINKS) if to == note
    }
    return sorted(sources - {note}, key=lambda source: (source.folded, source.pk))[:MAX_BACKLINKS]


def meanings(note: Note, new_title: str) -> list[tuple[Link, Note]]:
    """The links that renaming `note` could affect, each with the note that it means now."""
    return _resolved(note.workspace_id, [note.folded, fold(new_title)])


def repairs(renamed: Note, meant: list[tuple[Link, Note]]) -> dict[int, dict[str, str]]:
    """By linking note, the new target of each link that no longer means what it did."""
    meant = [(link, renamed if to == renamed else to) for link, to in meant]
    resolver = Resolver(
        renamed.workspace_id, [name for link, to in meant for name in (link.target, f"{to.title}.md")]
    )
    changes: dict[int, dict[str, str]] = defaultdict(dict)
    for link, to in meant:
        forms = (link.target, to.title, to.path, f"/{to.path}", f"/{to.path}.md")
        form = next((form for form in forms if resolver.resolve(form, link.note.folder) == to), to.path)
        if form != link.target:
            changes[link.note_id][link.target] = form
    return changes
