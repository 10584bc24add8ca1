"""The values that a collection's records list, which are what a query can ask for or rule out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from samepage_core.english import text

from ..catalog.entries import Entry

# Where one word is a value of several fields, the earliest field is meant. Attributes follow features.
FIELDS = ("deployment", "interface", "features", "categories")
MAX_VALUE_CHARS = 100
# An attribute with this many values, each on one record, identifies records as a slug does.
UNIQUE_VALUES = 8
PLACEHOLDERS = text.wordset("unknown none other na null misc yes no true false")

# Words for one value. The first stands for all of them, while a later one prefers its own value.
COMMON = {
    "deployment": (
        "selfhosted selfhostable selfhost selfhosting selfmanaged onprem onpremise onpremises",
        "cloud saas cloudbased cloudhosted",
        "local locally offline ondevice",
    ),
    "interface": (
        "cli commandline terminal",
        "api restapi",
        "web browser webapp webui",
        "desktop desktopapp",
        "mobile mobileapp ios android iphone",
    ),
    "license": ("opensource foss",),
}


class Synonyms(NamedTuple):
    field: str
    words: list[str]


SYNONYMS = {
    word: Synonyms(name, group.split())
    for name, groups in COMMON.items()
    for group in groups
    for word in group.split()
}


@dataclass
class Value:
    field: str
    label: str
    rows: list[int]


def _listed(entry: Entry) -> Iterator[tuple[str, str]]:
    for name in FIELDS:
        yield from ((name, value) for value in getattr(entry, name))
    for name, values in entry.attributes.items():
        for value in [values] if isinstance(values, str) else values:
            # A flag such as `archived` is asked for by its own name.
            yield name, name if value.lower() in ("true", "yes") else value


def _spellings(label: str) -> set[str]:
    """`GPL-3.0` is also `GPL`, and `Email - Mail Servers (MTA)` is also each of its parts."""
    parts = [label, *re.split(r" [-–>/] |[()]", label), re.sub(r"[- ]v?\d.*", "", label)]
    return {text.key(part) for part in parts} - PLACEHOLDERS - {""}


def _recur(values: dict[str, Value], size: int) -> bool:
    unique = len(values) >= UNIQUE_VALUES and all(len(value.rows) == 1 for value in values.values())
    return len(values) <= max(20, size // 4) and not unique


class Vocabulary:
    def __init__(self) -> None:
        self.by_field: dict[str, dict[str, Value]] = defaultdict(dict)
        self.by_key: dict[str, list[Value]] = defaultdict(list)

    def add(self, row: int, entry: Entry) -> None:
        for name, value in entry.attributes.items():
            if isinstance(value, str) and value.lower() in ("false", "no"):
                self.by_field[name].setdefault(name.casefold(), Value(name, name, []))
        for name, label in _listed(entry):
            if len(label) <= MAX_VALUE_CHARS and "://" not in label and re.search(r"[^\W\d_]", label):
                self.by_field[name].setdefault(label.casefold(), Value(name, label, [])).rows.append(row)

    def close(self, size: int) -> None:
        """Keep the attributes whose values recur, as licences do and taglines do not."""
        attributes = [
            name for name, values in self.by_field.items() if name not in FIELDS and _recur(values, size)
        ]
        order = [*FIELDS[:-1], *attributes, FIELDS[-1]]
        self.by_field = {name: self.by_field[name] for name in order if name in self.by_field}
        for values in self.by_field.values():
            for value in values.values():
                for spelling in _spellings(value.label):
                    self.by_key[spelling].append(value)

    def find(self, key: str) -> list[Value]:
        """The values that a key names in any field, allowing for plurals and common synonyms."""
        group = SYNONYMS[key].words if key in SYNONYMS else []
        synonyms = [value for word in group for value in self.by_key.get(word, [])]
        if group and key == group[0]:
            return synonyms
        plurals = [key.removesuffix("s"), f"{key}s"] if len(key) > 3 else []
        return next((self.by_key[word] for word in (key, *plurals) if word in self.by_key), synonyms)

    def field_named(self, word: str) -> str | None:
        stem = text.stems([word.replace("licence", "license")])
        return next((name for name in self.by_field if text.stems([text.key(name)]) == stem), None)

    def categories(self, limit: int) -> list[str]:
        values = self.by_field.get("categories", {}).values()
        return [value.label for value in sorted(values, key=lambda value: -len(value.rows))[:limit]]
