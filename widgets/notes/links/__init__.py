"""Which note or file a link means, and which notes link to a note."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import basename, commonpath, dirname, join, normpath, relpath, splitext

from widgets.toolkit import names

from ..models import Alias, Attachment, Link, Note
from ..text import syntax
from ..text.parsing import NewTarget, retarget

MAX_BACKLINKS = 50


def _reaches(path: str, here: str, candidate: str) -> bool:
    """Whether a link to `path`, in the folder `here`, may mean the path `candidate`. All are folded."""
    if path.startswith(("./", "../")):
        return candidate == normpath(join(here, path))
    return f"/{candidate}".endswith(f"/{path.lstrip('/')}")


def _distance(path: str, here: str, candidate: str) -> tuple[bool, bool, int, int]:
    """Least for a whole path from the root, then for one from `here`, then for the nearest folder."""
    folder = dirname(candidate)
    from_root = "/" in path and candidate == path.lstrip("/")
    return not from_root, candidate != join(here, path), -len(commonpath([here, folder])), len(folder)


def _names(title: str, suffix: str) -> set[str]:
    """What a link to a note ends in, as `syntax.name_of` gives it."""
    return {names.fold(title), syntax.name_of(title + suffix)}


class Resolver:
    """Resolves any link with one of the given targets, in two queries, among live or `deleted` notes."""

    def __init__(self, workspace_id: int, targets: Iterable[str], deleted: bool = False) -> None:
        wanted = {syntax.name_of(target) for target in targets}
        stems = {stem for stem, suffix in map(splitext, wanted) if suffix in syntax.NOTE_SUFFIXES}
        self.titled: dict[str, list[Note]] = defaultdict(list)
        self.aliased: dict[str, list[Note]] = defaultdict(list)
        notes = Note.with_deleted.filter(workspace_id=workspace_id, deleted_at__isnull=not deleted)
        for note in notes.filter(folded__in=wanted | stems).defer("body", "original"):
            for name in _names(note.title, note.suffix):
                self.titled[name].append(note)
        aliases = Alias.objects.filter(
            workspace_id=workspace_id,
            name__in=wanted - self.titled.keys(),
            note__deleted_at__isnull=not deleted,
        )
        for alias in aliases.select_related("note").defer("note__body", "note__original"):
            self.aliased[alias.name].append(alias.note)

    def resolve(self, target: str, folder: str) -> Note | None:
        """Of notes with the same title, the one nearest to the linking note's `folder`."""
        name, path, here = syntax.name_of(target), names.fold(syntax.path_of(target)), names.fold(folder)
        suffix = splitext(target)[1].lower()
        if suffix not in syntax.NOTE_SUFFIXES:
            suffix = ".md"

        def path_to(note: Note) -> str:
            return join(names.fold(note.folder), name)

        def rank(note: Note) -> tuple[tuple[bool, bool, int, int], bool, int]:
            return _distance(path, here, path_to(note)), note.suffix.lower() != suffix, note.pk

        found = self.titled.get(name) or self.aliased.get(name, [])
        return min((note for note in found if _reaches(path, here, path_to(note))), key=rank, default=None)


def _files(source: Note, targets: list[str]) -> dict[str, Attachment]:
    """The imported files that links in `source` mean."""
    named = defaultdict(list)
    for file in Attachment.objects.filter(workspace_id=source.workspace_id).defer("data"):
        named[names.fold(basename(file.path))].append(file)
    found, here = {}, names.fold(source.folder)
    for target in targets:
        path = names.fold(target)
        if reached := [file for file in named[basename(path)] if _reaches(path, here, names.fold(file.path))]:
            found[target] = min(reached, key=lambda file: _distance(path, here, names.fold(file.path)))
    return found


def destinations(source: Note, targets: set[str]) -> dict[str, Note | Attachment | None]:
    """Where links in `source` lead: to a note, or else to an imported file, or else to a deleted note."""
    live = Resolver(source.workspace_id, targets)
    found: dict[str, Note | Attachment | None] = {"": source}
    found |= {target: live.resolve(target, source.folder) for target in targets if target}
    dangling = [target for target in targets if not found[target]]
    deleted = Resolver(source.workspace_id, dangling, deleted=True)
    found |= {target: deleted.resolve(target, source.folder) for target in dangling}
    if suffixed := [target for target in dangling if "." in target]:
        found |= _files(source, suffixed)
    return found


def _resolved(workspace_id: int, wanted: Iterable[str], limit: int | None = None) -> list[tuple[Link, Note]]:
    named = Link.objects.filter(workspace_id=workspace_id, name__in=list(wanted))
    links = list(named.select_related("note").defer("note__body", "note__original")[:limit])
    resolver = Resolver(workspace_id, (link.target for link in links))
    return [(link, to) for link in links if (to := resolver.resolve(link.target, link.note.folder))]


def backlinks(note: Note) -> list[Note]:
    wanted = [*_names(note.title, note.suffix), *note.aliases.values_list("name", flat=True)]
    found = _resolved(note.workspace_id, wanted, 10 * MAX_BACKLINKS)
    sources = {link.note for link, to in found if to == note and not link.note.deleted_at}
    return sorted(sources - {note}, key=lambda source: (source.folded, source.pk))


@dataclass(frozen=True)
class Outgoing:
    """The titles of the notes that a note links to, and how many of its links lead nowhere."""

    key: tuple[object, ...] = ()
    titles: tuple[str, ...] = ()
    broken: int = 0


def outgoing(before: Outgoing, note: Note, revision: int) -> Outgoing:
    """Resolved again only when the note's links or the workspace's list of notes have changed."""
    targets = set(note.links.values_list("target", flat=True))
    if (key := (note.pk, revision, targets)) == before.key:
        return before
    found = destinations(note, targets)
    ends = [found[target] for target in targets]
    notes = {to for to in ends if isinstance(to, Note) and not to.deleted_at} - {note}
    broken = sum(not to or (isinstance(to, Note) and bool(to.deleted_at)) for to in ends)
    return Outgoing(key, tuple(sorted((to.title for to in notes), key=names.fold)), broken)


def meanings(note: Note, new_title: str) -> list[tuple[Link, Note]]:
    """The links that renaming `note` could affect, each with the note that it means now."""
    return _resolved(note.workspace_id, _names(note.title, note.suffix) | _names(new_title, note.suffix))


def _new_target(resolver: Resolver, link: Link, to: Note) -> NewTarget:
    """For each kind of link, the plainest form that leads to the note."""
    folder, file = link.note.folder, to.file_path

    def first_of(*forms: str) -> str:
        return next((form for form in forms if resolver.resolve(form, folder) == to), forms[-1])

    relative = relpath(f"/{file}", f"/{folder}")
    return NewTarget(
        wiki=first_of(to.title, to.path, f"/{to.path}", file, f"/{file}"),
        path=first_of(join(dirname(link.target), basename(file)), relative, f"./{relative}"),
    )


def repairs(renamed: Note, meant: list[tuple[Link, Note]]) -> dict[int, dict[str, NewTarget]]:
    """By linking note, the new target of each link that no longer means what it did."""
    meant = [(link, renamed if to == renamed else to) for link, to in meant]
    resolver = Resolver(
        renamed.workspace_id, [name for link, to in meant for name in (link.target, f"{to.title}.md")]
    )
    changes: dict[int, dict[str, NewTarget]] = defaultdict(dict)
    for link, to in meant:
        if resolver.resolve(link.target, link.note.folder) != to:
            changes[link.note_id][link.target] = _new_target(resolver, link, to)
    return changes


def repaired(text: str, note: Note, since: int) -> str:
    """`text` with what renames did to the note's links after its version `since`."""
    for version, changes in note.relinked:
        if version > since:
            text = retarget(text, {old: NewTarget(*new) for old, new in changes.items()})
    return text
