"""What was read of a listed page, as tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from urllib.parse import parse_qsl, urlsplit

from uistate.page import Form, Grid, Page, Pair
from uistate.wording import words

from .cells import BLANK, text_of
from .clock import Clock
from .phrases import clip, is_plural, plural_of, singular
from .tables import Table, ends_in_totals, table_of
from .terms import terms

# As many as the browser reads, so a list of this length may be longer on the page.
MOST_OPTIONS = 100
# Parameters that turn or sort a list, and leave out no row.
_ARRANGING = re.compile(r"_.*|o|p|all|\w*page|page_?size|ordering|order|sort\w*|offset")
_ADMIN_TITLE = re.compile(r"select (.+?)(?: to (?:change|view))?")
_VERBS = "edit|change|update|view|detail|details|add|new|create|submit"
_ONE_THING = re.compile(rf"/(?P<kind>[a-z_-]{{3,30}}?)(?:/(?:\d+|[\da-f-]{{32,36}}|{_VERBS}))+/?$")
_GRID = re.compile(r".*\.tables\.\d+")
_COUNTING = re.compile(r"^there (?:is|are)\b|\b\d+ (?:match|result)", re.IGNORECASE)
_ASIDE = re.compile(r"\s*\(.*\)$")


def _cues(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _plural(noun: str) -> str:
    if is_plural(noun):
        return noun
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def _rows_noun(grid: Grid, page: Page) -> str:
    """What the rows are: by the table's title, or else by the address of a page that has no other table."""
    # A heading such as "There are 2 matches" names nothing.
    title = "" if _COUNTING.search(grid.title) else _ASIDE.sub("", grid.title.lower())
    if found := _ADMIN_TITLE.fullmatch(title):
        return _plural(found[1])
    if is_plural(title):
        return title.removeprefix("all ")
    if len(page.tables) > 1:
        return title or "rows"
    named = [*title.split(), *map(words, reversed(urlsplit(page.address).path.split("/")))]
    return next((noun for noun in named if is_plural(noun) and noun.replace(" ", "").isalpha()), "rows")


def _apart(names: Sequence[str]) -> list[str]:
    """A name that comes again is numbered, or its column would replace the first."""
    taken: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} ({number})" for number in count(2))
        taken[next(each for each in numbered if each not in taken) if name in taken else name] = None
    return list(taken)


def _filters(page: Page) -> str:
    if page.filters:
        return ", ".join(f"{pair.label.lower()} “{pair.value}”" for pair in page.filters)
    parameters = parse_qsl(urlsplit(page.address).query)
    return "the page's address" if any(not _ARRANGING.fullmatch(name) for name, _ in parameters) else ""


def _of_grid(path: str, grid: Grid, page: Page, clock: Clock) -> Iterator[Table]:
    headings = _apart(grid.headings)
    rows = [dict(zip(headings, row, strict=True)) for row in grid.rows]
    totals = dict(zip(headings, grid.totals, strict=False))
    whole = grid.total == len(rows)
    if not totals and ends_in_totals(rows):
        totals = rows.pop()
    table = table_of(path, _rows_noun(grid, page), rows, clock, names=headings)
    table.total = len(rows) if whole else grid.total
    table.filters, table.label = _filters(page), table.title
    yield table
    if totals:
        yield table_of(f"{path}.totals", "totals", [totals], clock, is_record=True)


def _record(path: str, title: str, pairs: Sequence[Pair], clock: Clock, cues: str = "") -> Table:
    values = dict(zip(_apart([pair.label for pair in pairs]), (pair.value for pair in pairs), strict=True))
    table = table_of(path, title, [values], clock, is_record=True)
    table.cues = _cues(cues)
    return table


def _pairs(form: Form, page: Page) -> list[Pair]:
    """A date and the time beside it are one value. A formset that is a table is known as one."""
    pairs: list[Pair] = []
    columns = {heading for grid in page.tables for heading in grid.headings}
    for before, field in pairwise([None, *form.fields]):
        if field is None or field.value is None or (field.group and field.label in columns):
            continue
        label = field.name[:200].removesuffix(" time")
        if (
            before
            and pairs
            and (before.kind, field.kind) == ("date", "time")
            and before.name.startswith(label)
        ):
            pairs[-1] = Pair(label=label, value=f"{before.value} {field.value}".strip()[:200])
        else:
            pairs.append(Pair(label=field.name[:200], value=field.value))
    return pairs


def _groups(page: Page) -> Iterator[tuple[str, str, list[Pair]]]:
    """Each with the heading that it comes under, and with what tells it from another under that heading."""
    yield from ((details.title, "", details.pairs) for details in page.details)
    yield from ((form.title, "form", _pairs(form, page)) for form in page.forms if not form.narrows)


def subject_of(page: Page) -> str:
    """What a page of one thing is about, by an address such as /tickets/7/ or /orders/add/."""
    found = _ONE_THING.search(urlsplit(page.address).path)
    return singular(words(found["kind"])) if found else ""


def _of_records(instance: str, page: Page, clock: Clock) -> Iterator[Table]:
    """One for each heading. Only where a label comes twice must an answer say which one it means."""
    labels = Counter(pair.label.lower() for *_, pairs in _groups(page) for pair in pairs)
    records: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for heading, kind, pairs in _groups(page):
        for pair in pairs:
            title = kind or heading if labels[pair.label.lower()] > 1 else ""
            records[heading, title].append(Pair(label=pair.label, value=BLANK) if pair.value == "" else pair)
    for place, ((heading, title), pairs) in enumerate(records.items()):
        # What comes under a later heading may be about something else, such as a comment.
        subject = subject_of(page) if place == 0 else ""
        table = _record(f"{instance}.records.{place}", title or subject, pairs, clock)
        table.label = f"{subject} {heading or page.title}".strip()
        yield table


def _list(path: str, title: str, names: Sequence[str], clock: Clock, cues: str) -> Table:
    table = table_of(path, title, [{"name": name} for name in names], clock)
    table.cues = _cues(cues)
    return table


def _of_fields(instance: str, page: Page, clock: Clock) -> Iterator[Table]:
    fields = page.entries
    rows = [
        {
            "name": field.name,
            "required": field.required,
            "empty": None if field.value is None else field.value == "",
        }
        for field in fields
    ]
    if rows:
        every = table_of(f"{instance}.fields", "fields", rows, clock)
        every.cues = _cues("field required optional fill empty")
        every.total = None if page.cut else every.size
        yield every
    chosen = {field.label: field for field in fields if field.options and field.kind != "lookup"}
    for label, field in chosen.items():
        title, cues = f"{label.lower()} options", "option choice choose pick possible available allowed there"
        table = _list(f"{instance}.options.{label}", title, field.options, clock, cues)
        table.total = None if len(field.options) >= MOST_OPTIONS else table.size
        yield table


def heading_of(page: Page) -> str:
    """What the details come under names the thing itself, where the first heading may name the site."""
    return next(filter(None, [*(details.title for details in page.details), *page.headings]), "")


def _of_notices(instance: str, page: Page, clock: Clock) -> Iterator[Table]:
    # Where the rows are themselves pages, "how many pages" is about them.
    turns = any(pair.value != "1" for pair in page.paging)
    if turns and all(_rows_noun(grid, page) != "pages" for grid in page.tables):
        yield _record(f"{instance}.paging", "", page.paging, clock, cues="page")
    if page.filters:
        names = [f"{pair.label} “{text_of(pair.value)}”" for pair in page.filters]
        yield _list(f"{instance}.filters", "filters", names, clock, "filter search")
    has_title = any(field.label.lower().endswith("title") for field in page.entries)
    if not has_title and (heading := heading_of(page)):
        pairs = [Pair(label="title" if page.details else "heading", value=heading)]
        yield _record(f"{instance}.heading", "page", pairs, clock, cues="heading title subject called")
    if page.lead:
        pairs = [Pair(label="text under the heading", value=page.lead)]
        yield _record(f"{instance}.lead", "", pairs, clock, cues="text")
    if len(page.tables) == 1:
        yield _list(f"{instance}.columns", "columns", page.tables[0].headings, clock, "column")
    if page.selected_text:
        selection = [Pair(label="selected text", value=page.selected_text)]
        yield _record(f"{instance}.selection", "", selection, clock, cues="select selection highlight")
    if page.messages:
        texts = [message.text for message in page.messages]
        yield _list(f"{instance}.messages", "messages", texts, clock, "message notice banner alert")


def tables_on(page: Page, instance: str, clock: Clock) -> Iterator[Table]:
    grids = (
        table
        for place, grid in enumerate(page.tables)
        for table in _of_grid(f"{instance}.tables.{place}", grid, page, clock)
    )
    parts = (_of_records, _of_fields, _of_notices)
    for table in [*grids, *(table for part in parts for table in part(instance, page, clock))]:
        table.instance, table.label = instance, table.label or table.title or "page"
        table.place = "in this list" if _GRID.fullmatch(table.id) else "on this page"
        yield table


def outline(page: Page, tables: Sequence[Table]) -> list[str]:
    """What the page shows, such as "20 of 57 orders" and "a form with 6 fields"."""
    parts = []
    for table in tables:
        if _GRID.fullmatch(table.id):
            noun = singular(plural_of(table)) if table.total == 1 else plural_of(table)
            part = f"{table.size} of {table.total}" if table.total else f"the first {table.size}"
            parts.append(f"{table.size if table.whole else part} {noun}")
    if page.lead and page.details:
        parts.append(f"“{clip(page.lead, 80)}”")
    pairs = [pair for details in page.details for pair in details.pairs if pair.value != ""]
    parts += [f"{pair.label.lower()} “{clip(text_of(pair.value), 40)}”" for pair in pairs]
    if size := len(page.entries):
        parts.append(f"a form with {size} {'field' if size == 1 else 'fields'}")
    return [*parts, "more that was too large to read"] if page.cut else parts
