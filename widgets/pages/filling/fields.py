"""Which of a page's fields some words name."""

import re
from dataclasses import dataclass
from functools import cached_property

from samepage_core.english.text import key, split
from samepage_core.errors import Conflict, NotFound
from uistate.page import Form, FormField, Page

from .names import best, closeness, quoted, reworded, synonyms, terms

SYNONYMS = synonyms(
    "due deadline",
    "assign assignee owner responsible",
    "quantity qty",
    "total amount",
    "title subject summary headline heading",
    "note comment remark",
    "status state",
    "priority urgency prio",
    "description desc",
    "customer client",
    "email mail",
    "phone telephone tel",
    "delete remove",
    "city town",
    "postcode zip",
    "intro introduction",
)
CONTROL_WORDS = terms(
    "field box checkbox tickbox dropdown menu input value option flag toggle setting selector"
)
RECORD_WORDS = terms("record item entry form page current")
DATE_WORDS = terms("date due deadline expiry expires until")
FILTER_WORDS = terms("filter")
ROW_WORDS = terms("row line item inline entry number")
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
NO_FORM = "I can only fill in forms, and I see none for that on this page."
_ROW = re.compile(r"(.*), row (\d+)")


def with_digits(text: str) -> str:
    """“Second”, “2nd” and “row two” all say 2."""
    counting = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    for number, (ordinal, cardinal) in enumerate(zip(ORDINALS, counting, strict=True), 1):
        pattern = rf"\b(?:{ordinal}|{number}(?:st|nd|rd|th)|(?:(?<=row )|(?<=line )){cardinal})\b"
        text = re.sub(pattern, str(number), text, flags=re.IGNORECASE)
    return text


def subject_of(page: Page) -> frozenset[str]:
    """The words by which a request may refer to the record that the page is about."""
    path = page.address.partition("?")[0]
    return terms(" ".join([page.title, *page.headings[:3], path])) | RECORD_WORDS


@dataclass(frozen=True)
class Found:
    """A field in its place."""

    page: Page
    form: Form
    field: FormField

    @cached_property
    def label(self) -> frozenset[str]:
        return terms(self.field.label)

    @property
    def is_filter(self) -> bool:
        """A list's own rows may be editable, in the form that also acts on it."""
        return self.form.narrows and not self.field.group

    @property
    def name(self) -> str:
        return f"{self.field.label} (filter)" if self.is_filter else self.field.name

    @cached_property
    def row(self) -> list[FormField]:
        return [other for other in self.form.fields if other.group == self.field.group]

    def _rows(self, title: str) -> list[str]:
        groups = dict.fromkeys(other.group for other in self.form.fields)
        return [group for group in groups if group.startswith(f"{title}, row ")]

    def _cells(self, rows: list[str]) -> list[str]:
        """What an editable list shows beside the field."""
        grids = [g for g in self.page.tables if self.field.label in g.headings and len(g.rows) == len(rows)]
        cells = grids[0].rows[rows.index(self.field.group)] if len(grids) == 1 else []
        return [cell for cell in cells if isinstance(cell, str)]

    def is_in_row(self, said: str, words: frozenset[str]) -> bool:
        """Whether `words`, which are from `said`, fit its formset row: by number, place or contents."""
        if not (parts := _ROW.fullmatch(self.field.group)):
            return False
        rows = self._rows(parts[1])
        held = [other.value for other in self.row if isinstance(other.value, str)] + self._cells(rows)
        contents = terms(" ".join(text for text in held if re.search(r"[^\W\d]", text)))
        places = {parts[2]}
        if self.field.group == rows[-1]:
            places |= terms("last bottom")
        if not contents:
            places |= terms("new empty blank extra")
        words = terms(with_digits(" ".join(word for word in split(said) if terms(word) & words)))
        words -= ROW_WORDS | terms(parts[1])
        # A number by itself is the row's place, and not one that the row happens to hold.
        return words <= places or (words <= contents and not all(map(str.isdecimal, words)))


def every_field(page: Page) -> list[Found]:
    return [Found(page, form, field) for form in page.forms for field in form.fields]


def _rank(found: Found, said: str, subject: frozenset[str]) -> int:
    if key(said) == key(found.name):
        return 100
    words = terms(said) - (CONTROL_WORDS - found.label)
    if found.is_filter:
        words -= FILTER_WORDS - found.label
    # "The due date" is the field "Due on".
    if len(words) > 1 and (found.field.kind in ("date", "datetime") or found.label & DATE_WORDS):
        words -= terms("date") - found.label
    if key(" ".join(word for word in split(said) if terms(word) & words)) == key(found.field.label):
        naming, rest = found.label, frozenset[str]()
    else:
        naming = frozenset(w for w in words if reworded(frozenset([w]), found.label, SYNONYMS) <= found.label)
        rest = words - naming
    if found.field.group:
        # The page's address holds numbers too.
        rest -= {word for word in subject if not word.isdecimal()} - terms(found.field.group)
        if rest and not (
            found.is_in_row(said, rest) or found.is_in_row(said, rest - subject | _digits(rest))
        ):
            return 0
    elif not rest <= subject or (rest and found.is_filter):
        return 0
    if not (rank := closeness(naming, found.label, SYNONYMS)):
        return 0
    # With no row named, a record's own field comes before a row's, and either before a filter.
    if found.is_filter:
        return 10 * rank
    return 10 * rank + (1 if found.field.group and not rest else 2)


def _digits(words: frozenset[str]) -> frozenset[str]:
    return frozenset(filter(str.isdecimal, words))


def candidates(page: Page, said: str) -> list[Found]:
    """The fields that the words fit best. Every word must be accounted for."""
    subject = subject_of(page)
    return best(every_field(page), lambda found: _rank(found, said, subject))


def absence(page: Page, said: str) -> str:
    own = [found.field for found in every_field(page) if found.field.editable and not found.is_filter]
    if not own:
        return NO_FORM
    return f"I see no field for “{said[:80]}”. This page has {quoted((f.label for f in own), 'and')}."


def the_one(page: Page, said: str, fitting: list[Found]) -> Found:
    names = [found.name for found in fitting]
    if not fitting:
        raise NotFound(absence(page, said))
    if len(set(names)) > 1:
        raise Conflict(f"Which field do you mean: {quoted(names)}?")
    if len(names) > 1:
        raise Conflict(f"Several fields here are called “{names[0]}”, so I can't tell which you mean.")
    return fitting[0]
