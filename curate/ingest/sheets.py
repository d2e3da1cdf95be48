"""Reading a table as a spreadsheet saved it or a person typed it."""

import csv
import re
import zipfile
from collections.abc import Iterator, Mapping
from datetime import time, timedelta
from itertools import islice
from pathlib import Path

from curate_schemas.errors import CurateError
from curate_schemas.settings import class_key
from curate_schemas.tables import plain_text

MAX_TABLE_MB = 200
MAX_TITLE_LINES = 50
SEPARATORS = ",;\t|"

# Each column with the other headings that people give it, the likeliest first.
HEADINGS = {
    "file": ("file", "file name", "filename", "path", "file path", "filepath", "video", "video path", "clip"),
    "label": ("label", "labels", "class", "classes", "action", "activity"),
    "group": ("group",),
    "kind": ("kind",),
    "split": ("split",),
    "start": ("start", "start s", "start time", "begin", "from"),
    "end": ("end", "end s", "end time", "stop", "to"),
    "licence": ("licence", "license"),
}


def read_sheet(path: Path, columns: Mapping[str, str]) -> Iterator[tuple[int, dict[str, str] | CurateError]]:
    """The line and the cells, by our column names, of each row that is not empty."""
    if unknown := columns.keys() - HEADINGS.keys():
        raise CurateError(f"There is no column '{min(unknown)}' to map.", f"Choose from {', '.join(HEADINGS)}.")
    if not path.is_file():
        raise CurateError(f"There is no table {path}.", remedy="Check the path.")
    if path.stat().st_size > MAX_TABLE_MB * 1e6:
        raise CurateError(f"{path} is larger than {MAX_TABLE_MB} MB.", remedy="Split it into several tables.")
    headings = HEADINGS | {ours: (_heading(theirs),) for ours, theirs in columns.items()}
    for rows in _readings(path):
        for _, header in islice(rows, MAX_TITLE_LINES):
            if "file" in (places := _places(header, headings, path)):
                if missing := columns.keys() - places.keys():
                    raise CurateError(f"{path} has no column '{columns[min(missing)]}'.", "Check the heading.")
                return _cells(rows, header, places)
    raise CurateError(
        f"{path} has no column called '{headings['file'][0]}'.",
        remedy="Give it a header such as file,label,group, or name your own with --column file=HEADING.",
    )


def _heading(text: str) -> str:
    return class_key(re.sub(r"[(\[](s|sec|secs|seconds)[)\]]|^\s*#", "", text, flags=re.IGNORECASE))


def _places(header: list[str], headings: Mapping[str, tuple[str, ...]], path: Path) -> dict[str, int]:
    keys = [_heading(cell) for cell in header]
    found = {ours: next((name for name in names if name in keys), None) for ours, names in headings.items()}
    if found["file"] and (twice := next((name for name in found.values() if keys.count(name or "-") > 1), None)):
        raise CurateError(f"{path} has two columns called '{twice}'.", remedy="Rename or delete one of them.")
    return {ours: keys.index(name) for ours, name in found.items() if name}


def _cells(
    rows: Iterator[tuple[int, list[str]]], header: list[str], places: Mapping[str, int]
) -> Iterator[tuple[int, dict[str, str] | CurateError]]:
    for line, row in rows:
        cells = {name: plain_text(row[place].strip()) if place < len(row) else "" for name, place in places.items()}
        if not any(cells.values()) or row == header or (row[0].startswith("#") and "." not in cells["file"][-5:]):
            continue
        if any(cell.strip() for cell in row[len(header) :]):
            yield line, CurateError("It has more cells than the header.", "Put quotes around a cell with a separator.")
        else:
            yield line, cells


def _readings(path: Path) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """The ways to divide the file into rows: a workbook's sheets, or text at each separator."""
    if path.suffix.lower() == ".xlsx":
        yield from _workbook(path)
        return
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
    except UnicodeDecodeError as error:
        raise CurateError(f"{path} is not UTF-8 text.", remedy="Save it as 'CSV UTF-8' or as .xlsx.") from error
    for separator in SEPARATORS:
        yield _text_rows(path, lines, separator)


def _text_rows(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise CurateError(f"{path}, line {reader.line_num}: {error}.", remedy="Check its quotes.") from error


def _workbook(path: Path) -> Iterator[Iterator[tuple[int, list[str]]]]:
    from openpyxl import load_workbook

    def text(value: object) -> str:
        if isinstance(value, time) and not (value.second or value.microsecond) and value != time():
            # A spreadsheet takes a typed 1:23 for hours and minutes, and shows it as it was typed.
            return f"{value.hour}:{value.minute:02}"
        return "" if value is None else str(value.total_seconds() if isinstance(value, timedelta) else value)

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_MB * 1e6:
                raise CurateError(f"{path} unpacks to more than {MAX_TABLE_MB} MB.", remedy="Save it as CSV.")
        sheets = load_workbook(path, data_only=True).worksheets
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise CurateError(
            f"{path} is not a workbook that can be read.", remedy="Save it again as .xlsx or CSV."
        ) from error
    for sheet in sheets:
        yield enumerate(([text(value) for value in row] for row in sheet.values), 1)
