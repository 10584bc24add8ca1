"""Catalog files as numbered rows."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from samepage_core.english.text import listing
from samepage_core.errors import Refused, TooLarge
from samepage_core.files import decoding

from ..options import options
from . import tables
from .entries import Row, column

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = ",;\t|"
# The keys under which an object with only a name of its own is taken to hold a catalog's records.
RECORD_KEYS = ("tools", "items", "records", "data", "products", "entries", "results", "rows", "apps")
MAX_WRAPPERS = 5

csv.field_size_limit(max(csv.field_size_limit(), 2**24))


def read(name: str, content: bytes, encoding: str = "") -> Iterator[Row]:
    _check_size(len(content))
    suffix = PurePath(name).suffix.lower()
    if suffix in WORKBOOKS:
        return _workbook(content, has_merges=suffix != ".ods")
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


def _csv(text: str) -> Iterator[Row]:
    split = partial(csv.reader, io.StringIO(text, newline="").readlines(), skipinitialspace=True)
    try:
        found = [(row, mark) for mark in SEPARATORS for row in tables.possible_headers(split(delimiter=mark))]
    except csv.Error as error:
        raise Refused(f"The file is not valid CSV: {error}.") from None
    header = tables.likeliest(row for row, _ in found)
    separator = next(mark for row, mark in found if row is header)
    if len(header.texts) == 1:
        # With one column, a comma is part of the text.
        separator = "\x1f"
    reader = split(delimiter=separator, strict=True)
    try:
        yield from tables.read(reader)
    except csv.Error:
        raise Refused(
            f"A quotation mark is misplaced or not closed, on or before line {reader.line_num}."
        ) from None


def _shown(cell: object) -> object:
    """As a spreadsheet shows it: an error by its name, and a number to 15 digits."""
    if isinstance(cell, CellError):
        return cell.value
    return float(f"{cell:.15g}") if isinstance(cell, float) and not cell.is_integer() else cell


def _cells(sheet: CalamineSheet) -> list[list[object]]:
    """A cell that is merged downwards holds for each of its rows."""
    rows = [list(map(_shown, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and tables.has_text(row):
                row[left] = rows[top][left]
    return rows


def _workbook(content: bytes, has_merges: bool) -> Iterator[Row]:
    try:
        if zipfile.is_zipfile(file := io.BytesIO(content)):
            _check_size(sum(member.file_size for member in zipfile.ZipFile(file).infolist()), factor=5)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: _cells(book.get_sheet_by_name(name, load_merged_cells=has_merges)) for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refused(f"The workbook cannot be read: {error}") from None
    filled = [name for name, rows in sheets.items() if any(map(tables.has_text, rows))]
    if len(filled) > 1:
        listed = listing([f"“{name}”" for name in filled])
        raise Refused(f"The workbook has several sheets: {listed}. Hide or delete all but the one to import.")
    return tables.read(iter(sheets[filled[0]] if filled else []))


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each top-level JSON value with its line, be there one or one on every line."""
    decoder, start = json.JSONDecoder(object_pairs_hook=_object), re.compile(r"\S")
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


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    merged: dict[str, object] = {}
    for key, value in pairs:
        if merged.setdefault(key, value) is not value and merged[key] != value:
            raise Refused(f"A JSON object has the key “{key[:40]}” twice.")
    return merged


def _collections(value: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Whatever in an object may be the records, with the keys that lead to it."""
    for key, item in value.items():
        if column(key) == "price" or not isinstance(item, list | dict) or len(path) > MAX_WRAPPERS:
            continue
        if isinstance(item, dict) and (deeper := list(_collections(item, (*path, key)))):
            yield from deeper
        elif key.lower() in RECORD_KEYS or (isinstance(item, list) and item and isinstance(item[0], dict)):
            yield (*path, key), item


def _are_records(items: object) -> bool:
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, dict) and bool(tables.known_columns(first))


def _unwrapped(value: object, alone: bool) -> tuple[str, object]:
    """The key and the records in a wrapper such as {"name": "Ours", "tools": [...]}, or else the value."""
    if not isinstance(value, dict):
        return "", value
    own, found = tables.known_columns(value), dict(_collections(value))
    if not found or (own and not alone):
        return "", value
    paths = [path for path, items in found.items() if _are_records(items)]
    if len(paths) == 1:
        is_caption = own == {"name"} and paths[0][-1].lower() in RECORD_KEYS
        if not own or is_caption:
            return ".".join(paths[0]), found[paths[0]]
    listed = listing([f"“{'.'.join(path)}”" for path in found])
    raise Refused(
        f"It is not clear whether the file is one record, or has its records in {listed}. "
        "Save the records alone, as a list of objects in [ ]."
    )


def _json(text: str) -> Iterator[Row]:
    values = list(_values(text))
    for line, value in values:
        key, records = _unwrapped(value, alone=len(values) == 1)
        if records is not value:
            yield f"Line {line} (the object around “{key[:40]}”)", None
        if isinstance(records, list):
            items = [(f"Record {number}", item) for number, item in enumerate(records, 1)]
        else:
            items = [(f"Line {line}", value)]
        for place, item in items:
            if not isinstance(item, dict):
                raise Refused(f"{place} is not a JSON object.")
            yield place, item
