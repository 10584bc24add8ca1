"""What a note's text holds besides Markdown: front matter and wiki links."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from .names import MAX_TITLE, fold

# What vaults embed besides notes. Any other ending is part of a title, as in "Node.js".
FILE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".mp3", ".mp4", ".base", ".canvas"}
MAX_FRONT_MATTER = 20_000
FRONT_MATTER = re.compile(rf"---[ \t]*\n(.{{0,{MAX_FRONT_MATTER}}}?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
WIKI_LINK = re.compile(r"!?\[\[(?P<inside>[^\[\]\n]{1,800})\]\]")
FENCED_CODE = r"^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
INLINE_CODE = r"(?P<ticks>`++)(?:[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`))?"
# Code and escapes are matched first, so that brackets inside them are passed over.
OUTSIDE_CODE = re.compile(rf"{FENCED_CODE}|\\.|{INLINE_CODE}|{WIKI_LINK.pattern}", re.M)
# A "#" that ends a word, as in "C# basics", belongs to the title. In a table, the bar is escaped.
PARTS = re.compile(r"(?P<target>.*?)(?:#(?P<heading>[^\s|#\\].*?))?(?:\\?\|(?P<label>.*))?")
# Marks such as "#" and "-" are not words. Chinese and Japanese are counted by the character.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_][^\s\u3040-\u30ff\u3400-\u9fff]*")


@dataclass(frozen=True)
class WikiLink:
    """[[folder/Title#Heading|label]]"""

    target: str
    heading: str = ""
    label: str = ""

    @classmethod
    def parse(cls, inside: str) -> "WikiLink":
        parts = PARTS.fullmatch(inside)
        assert parts
        return cls(**{name: text.strip() for name, text in parts.groupdict("").items()})


def path_of(target: str) -> str:
    return re.sub(r"\.(md|markdown)$", "", target.strip(), flags=re.IGNORECASE)


def name_of(target: str) -> str:
    return fold(path_of(target).rpartition("/")[2])[:MAX_TITLE]


def targets(body: str) -> set[str]:
    found = (match["inside"] for match in OUTSIDE_CODE.finditer(body)) if "[[" in body else ()
    return {WikiLink.parse(inside).target for inside in found if inside} - {""}


def retarget(body: str, changes: dict[str, str]) -> str:
    """Change where wiki links point, and nothing else."""

    def rewrite(match: re.Match[str]) -> str:
        target = WikiLink.parse(match["inside"]).target if match["inside"] else ""
        if target not in changes:
            return match[0]
        opening, inside = match[0].split("[[")
        return f"{opening}[[{inside.replace(target, changes[target], 1)}"

    return OUTSIDE_CODE.sub(rewrite, body)


def _texts(value: Any) -> list[str]:
    # Nested values are left out: YAML's references can make them enormous.
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item
    ]


def split(body: str) -> tuple[dict[str, list[str]], str]:
    """The front matter's properties, and the text after it. What is not a YAML mapping stays text."""
    found = FRONT_MATTER.match(body)
    try:
        properties = yaml.load(found[1], yaml.BaseLoader) if found else None
    except (yaml.YAMLError, RecursionError):
        properties = None
    if not found or not isinstance(properties, dict):
        return {}, body
    listed = {
        name: list(dict.fromkeys(_texts(value)))[:100] for name, value in list(properties.items())[:100]
    }
    return listed, body[found.end() :]


def aliases(properties: dict[str, list[str]]) -> set[str]:
    named = (values for name, values in properties.items() if name.lower() in ("alias", "aliases", "title"))
    return {name_of(value) for values in named for value in values if value.isprintable()} - {""}


def count_words(body: str) -> int:
    return sum(1 for _ in WORD.finditer(body))
