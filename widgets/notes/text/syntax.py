"""What a note's text holds besides Markdown: front matter, and the names in links."""

import re
from typing import Any

import yaml

from .names import MAX_TITLE, fold

NOTE_SUFFIXES = {".md", ".markdown", ".mdown", ".txt"}
# What vaults embed besides notes.
FILE_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".heic"),
    *(".mp3", ".m4a", ".wav", ".ogg", ".flac", ".mp4", ".mov", ".webm", ".mkv"),
    *(".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".csv", ".epub"),
    *(".zip", ".base", ".canvas"),
}
MAX_FRONT_MATTER = 20_000
FRONT_MATTER = re.compile(rf"---[ \t]*\n(.{{0,{MAX_FRONT_MATTER}}}?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
# Marks such as "#" and "-" are not words. Chinese and Japanese are counted by the character.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_][^\s\u3040-\u30ff\u3400-\u9fff]*")


def path_of(target: str) -> str:
    return re.sub(r"\.(md|markdown)$", "", target.strip(), flags=re.IGNORECASE)


def name_of(target: str) -> str:
    return fold(path_of(target).rpartition("/")[2])[:MAX_TITLE]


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
