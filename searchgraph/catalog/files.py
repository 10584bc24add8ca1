"""Catalog files as numbered rows."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from pathlib import PurePath

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from samepage_core.english.text import listing
from samepage_core.errors import Refused, TooLarge
from samepage_core.files import decoding

from ..options import options
from .entries import Row, column

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
TOTALS = ("total", "grand total", "sum")
# Around a table that was copied from a chat or a README.
MARKDOWN_FENCE = re.compile(r"`{3,}|~{3,}")

csv.field_size_limit(max(csv.field_size_limit(), 2**24))


def read(name: str, content: bytes, encoding: str = "") -> Iterator[Row]:
    _check_size(len(content))
    suffix = PurePath(name).suffix.lower()
    if suffix in WORKBOOKS:
        return _workbook(content)
    readers = {".csv": _csv, ".tsv": _csv, ".txt": _csv, ".json": _json, ".jsonl": _json, ".ndjson": _json}
    if suffix not in readers:
        raise Refused(f"“{name}” is not a .csv, .json, .jsonl or .xlsx file.")
    return readers[suffix](decoding.decode(content, encoding).text)


def decoded(name: str, content: bytes, encoding: str = "") -> decoding.Decoded:
    """A workbook has no text to decode."""
    is_workbook = PurePath(name).suffix.lower() in WORKBOOKS
    return decoding.decode(b"" if is_workbook else content, encoding)


def reading(name: str, content: bytes) -> decoding.Reading | None:
    """How `read` takes the file's letters, unless they are Unicode."""
    return decoding.reading([decoded(name, content)])


def _check_size(size: int, factor: int = 1) -> None:
    if size > (megabytes := options().MAX_CATALOG_MEGABYTES) * factor * 2**20:
        raise TooLarge(f"A catalog file may have {megabytes} MB at most.")


def _header_score(cells: Sequence[object]) -> int:
    named = {column(str(cell)) for cell in cells} - {None}
    return len(named) if named & {"id", "name"} else 0


def _find_header(rows: Iterable[Sequence[object]]) -> tuple[int, int]:
    """How many known columns the likeliest header has, and its index."""
    scores = [_header_score(cells) for cells in islice(rows, HEADER_WITHIN)] or [0]
    return max(scores), scores.index(max(scores))


def _has_text(cells: Sequence[object]) -> bool:
    return any(str(cell).strip() for cell in cells)


def _require_end(numbered: Iterable[tuple[int, Sequence[object]]]) -> None:
    for number, cells in numbered:
        if _has_text(cells):
            raise Refused(f"Row {number} comes after the Markdown fence that ends the table. Remove either.")


def _table(rows: Iterator[Sequence[object]]) -> Iterator[Row]:
    top = list(islice(rows, HEADER_WITHIN))
    score, header_at = _find_header(top)
    if not score:
        raise Refused("No header row was found. It needs a name column, and usually id and description.")
    header = [str(cell).strip() for cell in top[header_at]]
    names = [name or f"Column {number}" for number, name in enumerate(header, 1)]
    if repeated := next((name for name in header if name and names.count(name) > 1), None):
        raise Refused(f"The header has “{repeated}” twice.")
    margin = next(place for place, name in enumerate(header) if name)
    yield from (
        (f"Row {number}", None) for number, cells in enumerate(top[:header_at], 1) if _has_text(cells)
    )
    numbered = enumerate(chain(top[header_at + 1 :], rows), header_at + 2)
    for number, cells in numbered:
        texts = [str(cell).strip() for cell in cells]
        if MARKDOWN_FENCE.fullmatch("".join(texts)):
            _require_end(numbered)
            return
        if any(texts[len(header) :]):
            raise Refused(
                f"Row {number} has more cells than the header. Quote text that holds the separator."
            )
        label, beside = [*texts[margin:], "", ""][:2]
        is_total = len(texts) > margin + 1 and not beside and label.lower().rstrip(":") in TOTALS
        if any(text.strip("-=_") for text in texts) and texts != header and not is_total:
            yield f"Row {number}", dict(zip(names, chain(cells, repeat("")), strict=False))
        elif any(texts):
            yield f"Row {number}", None


def _csv(text: str) -> Iterator[Row]:
    split = partial(csv.reader, io.StringIO(text, newline="").readlines(), skipinitialspace=True)
    try:
        (_, header_at), separator = max((_find_header(split(delimiter=mark)), mark) for mark in SEPARATORS)
    except csv.Error as error:
        raise Refused(f"The file is not valid CSV: {error}.") from None
    if len(next(islice(split(delimiter=separator), header_at, None), [])) == 1:
        # With one column, a comma is part of the text.
        separator = "\x1f"
    reader = split(delimiter=separator, strict=True)
    try:
        yield from _table(reader)
    except csv.Error:
        raise Refused(
            f"A quotation mark is misplaced or not closed, on or before line {reader.line_num}."
        ) from None


def _workbook(content: bytes) -> Iterator[Row]:
    try:
        if zipfile.is_zipfile(file := io.BytesIO(content)):
            _check_size(sum(member.file_size for member in zipfile.ZipFile(file).infolist()), factor=5)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheets = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in loaded}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refused(f"The workbook cannot be read: {error}") from None
    filled = [name for name, rows in sheets.items() if any(map(_has_text, rows))]
    if len(filled) > 1:
        listed = listing([f"“{name}”" for name in filled])
        raise Refused(f"The workbook has several sheets: {listed}. Hide or delete all but the one to import.")
    return _table(iter(sheets[filled[0]] if filled else []))


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each top-level JSON value with its line, be there one or one on every line."""
    decoder, start = json.JSONDecoder(), re.compile(r"\S")
    line, counted, end = 1, 0, 0
    while found := start.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise Refused(
                f"Line {error.lineno} is not valid JSON: {error.msg} (column {error.colno})."
            ) from None
        except (RecursionError, ValueError):
            raise Refused(f"Line {line} is nested too deeply, or has a number that is too long.") from None
        yield line, value


def _unwrapped(value: object) -> object:
    """A wrapper such as {"tools": [...]} has a list of records and is no record itself."""
    if not isinstance(value, dict):
        return value
    lists = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    own_columns = _header_score(list(value))
    if len(lists) == 1 and own_columns < 2 and _header_score(list(lists[0][0])) > own_columns:
        return lists[0]
    return value


def _json(text: str) -> Iterator[Row]:
    for line, value in _values(text):
        if isinstance(records := _unwrapped(value), list):
            items = [(f"Record {number}", item) for number, item in enumerate(records, 1)]
        else:
            items = [(f"Line {line}", value)]
        for place, item in items:
            if not isinstance(item, dict):
                raise Refused(f"{place} is not a JSON object.")
            yield place, item
