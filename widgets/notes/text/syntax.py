"""What a note's text holds besides Markdown: front matter, and the names in links."""

import re
from posixpath import splitext
from typing import NamedTuple

import yaml

from widgets.toolkit import names

from .titles import MAX_TITLE, hides_notes

NOTE_SUFFIXES = {".md", ".markdown", ".mdown", ".txt"}
# What vaults embed besides notes.
FILE_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".heic"),
    *(".mp3", ".m4a", ".wav", ".ogg", ".flac", ".mp4", ".mov", ".webm", ".mkv"),
    *(".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".csv", ".epub"),
    *(".zip", ".base", ".canvas"),
}
WIKI_LINK = re.compile(r"!?\[\[(?P<inside>[^\[\]\n]{1,800})\]\]")
MAX_FRONT_MATTER = 20_000
MAX_PROPERTIES = MAX_VALUES = 100
# YAML's escapes can spell what the database cannot store.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
FRONT_MATTER = re.compile(rf"---[ \t]*\n(.{{0,{MAX_FRONT_MATTER}}}?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
# Marks such as "#" and "-" are not words. Chinese and Japanese are counted by the character.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_][^\s\u3040-\u30ff\u3400-\u9fff]*")
FENCED_CODE = re.compile(r"^[ \t>]*+(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t>]*+\1|\Z)", re.M)
TASK = re.compile(r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)++\[([ xX])\] ", re.M)


def is_note(path: str) -> bool:
    *folders, name = path.split("/")
    return splitext(name)[1].lower() in NOTE_SUFFIXES and not any(map(hides_notes, folders))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def path_of(target: str) -> str:
    return re.sub(r"\.(md|markdown)$", "", target.strip(), flags=re.IGNORECASE)


def name_of(target: str) -> str:
    return names.fold(path_of(target).rpartition("/")[2])[:MAX_TITLE]


def _texts(value: object) -> list[str]:
    # Nested values are left out: YAML's references can make them enormous.
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]


def split(body: str) -> tuple[dict[str, list[str]], str]:
    """The front matter's properties, and the text after it. What is not a YAML mapping stays text."""
    found = FRONT_MATTER.match(body)
    try:
        properties = yaml.load(found[1], yaml.BaseLoader) if found else None
    except (yaml.YAMLError, RecursionError):
        properties = None
    if not found or not isinstance(properties, dict):
        return {}, body
    listed = {}
    for name, value in list(properties.items())[:MAX_PROPERTIES]:
        listed[name] = list(dict.fromkeys(_texts(value)))[:MAX_VALUES]
    return listed, body[found.end() :]


class Span(NamedTuple):
    """A stretch of a note, with the text that it stands for or is to become."""

    start: int
    end: int
    text: str


def scalars(front_matter: str) -> list[Span]:
    """Its keys and values, without quotes or escapes. None in what `split` does not take for front matter."""
    found = FRONT_MATTER.match(front_matter)
    if not found or not split(front_matter)[0]:
        return []
    result: list[Span] = []
    source = front_matter[: found.end(1)]
    for token in yaml.scan(source, yaml.BaseLoader):
        assert token.start_mark and token.end_mark
        start, end = token.start_mark.index, token.end_mark.index
        if result and start < result[-1].end:
            continue
        if isinstance(token, yaml.ScalarToken):
            written = source[start:end].rstrip()
            result.append(Span(start, start + len(written), UNSTORABLE.sub("", token.value)))
        # To YAML, a wiki link without quotes is a list in a list.
        elif isinstance(token, yaml.FlowSequenceStartToken) and (link := WIKI_LINK.match(source, start)):
            result.append(Span(start, link.end(), link[0]))
    return result


def quoted(text: str) -> str:
    return yaml.dump(text, default_style='"', allow_unicode=True, width=MAX_FRONT_MATTER).strip()


def aliases(properties: dict[str, list[str]]) -> set[str]:
    named = (values for name, values in properties.items() if name.lower() in ("alias", "aliases", "title"))
    return {name_of(value) for values in named for value in values if value.isprintable()} - {""}


def tasks(body: str) -> list[bool]:
    """Whether each is done. This runs at every save, so it does without the parser."""
    return [mark != " " for mark in TASK.findall(FENCED_CODE.sub("", body))]


def count_words(body: str) -> int:
    return sum(1 for _ in WORD.finditer(body))
