"""Reading a table as a spreadsheet saved it or a person typed it."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from curate.ingest.markup import check_xml, unpacked
from curate_schemas.errors import CurateError, first_line
from curate_schemas.settings import class_key
from curate_schemas.tables import plain_text
from curate_schemas.text import SEPARATORS, Row, refuse_large, refuse_long, text_rows

MAX_TITLE_LINES = 50
# Of a workbook. Its rows are all given this width, since a cell beyond the header is no sign of a stray separator.
MAX_COLUMNS = 256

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
    headings = HEADINGS | {ours: (_heading(theirs),) for ours, theirs in columns.items()}
    remedy = "Give it a header such as file,label,group, or name your own with --column file=HEADING."
    yield from read_headed(path, headings, columns, remedy)


def read_headed(
    path: Path, headings: Mapping[str, tuple[str, ...]], needed: Mapping[str, str], remedy: str
) -> Iterator[tuple[int, dict[str, str] | CurateError]]:
    """Of any table. The first of `headings` marks the header, and `needed` gives the heading of each that must be."""
    if not path.is_file():
        raise CurateError(f"There is no table {path}.", remedy="Check the path.")
    first = next(iter(headings))
    with _readings(path) as readings:
        for rows in readings:
            for _, header in islice(rows, MAX_TITLE_LINES):
                if first in (places := _places(header, headings, path)):
                    if missing := needed.keys() - places.keys():
                        raise CurateError(f"{path} has no column '{needed[min(missing)]}'.", "Check the heading.")
                    yield from _cells(rows, header, places)
                    return
    raise CurateError(f"{path} has no column called '{headings[first][0]}'.", remedy)


def _heading(text: str) -> str:
    return class_key(re.sub(r"[(\[](s|sec|secs|seconds)[)\]]|^\s*#", "", text, flags=re.IGNORECASE))


def _places(header: list[str], headings: Mapping[str, tuple[str, ...]], path: Path) -> dict[str, int]:
    keys = [cell and _heading(cell) for cell in header]
    found = {ours: next((name for name in names if name in keys), None) for ours, names in headings.items()}
    is_header = found[next(iter(headings))]
    if is_header and (twice := next((name for name in found.values() if keys.count(name or "-") > 1), None)):
        raise CurateError(f"{path} has two columns called '{twice}'.", remedy="Rename or delete one of them.")
    return {ours: keys.index(name) for ours, name in found.items() if name}


def _cells(
    rows: Iterator[Row], header: list[str], places: Mapping[str, int]
) -> Iterator[tuple[int, dict[str, str] | CurateError]]:
    for line, row in rows:
        cells = {name: plain_text(row[place].strip()) if place < len(row) else "" for name, place in places.items()}
        is_file = "." in cells.get("file", "")[-5:]
        if not any(cells.values()) or row == header or (row[0].startswith("#") and not is_file):
            continue
        if "".join(row[len(header) :]).strip():
            yield line, CurateError("It has more cells than the header.", "Put quotes around a cell with a separator.")
        else:
            yield line, cells


@contextmanager
def _readings(path: Path) -> Iterator[Iterator[Iterator[Row]]]:
    """The ways to divide the file into rows: a workbook's sheets, or text at each separator."""
    if path.suffix.lower() != ".xlsx":
        yield (text_rows(path, separator) for separator in SEPARATORS)
        return
    from openpyxl import load_workbook

    # They are about styles and extensions that would be lost in saving, and nothing is saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _opening_workbook(path), zipfile.ZipFile(path) as archive:
        refuse_large(path, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            # Some parts are pictures.
            with suppress(ExpatError):
                check_xml(unpacked(path, archive, member))
        workbook = load_workbook(path, read_only=True, data_only=True)
    with closing(workbook):
        yield (_sheet_rows(path, sheet) for sheet in workbook.worksheets)


@contextmanager
def _opening_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except (CurateError, MemoryError, PermissionError):
        raise
    # openpyxl passes on whatever its parsers raise.
    except Exception as error:
        cause = f"{path} is not a workbook that can be read: {first_line(error.__cause__ or error)}."
        raise CurateError(cause, remedy="Save it again as .xlsx or CSV.") from error


def _sheet_rows(path: Path, sheet: Any) -> Iterator[Row]:
    # One stray cell in a far corner would otherwise widen every row to its column.
    sheet.reset_dimensions()
    with _opening_workbook(path):
        for line, values in enumerate(sheet.values, 1):
            refuse_long(path, line)
            if any(cells := [_text(value) for value in values[:MAX_COLUMNS]]):
                yield line, cells + [""] * (MAX_COLUMNS - len(cells))


def _text(value: object) -> str:
    if isinstance(value, time) and not (value.second or value.microsecond) and value != time():
        # A spreadsheet takes a typed 1:23 for hours and minutes, and shows it as it was typed.
        return f"{value.hour}:{value.minute:02}"
    return "" if value is None else str(value.total_seconds() if isinstance(value, timedelta) else value)
