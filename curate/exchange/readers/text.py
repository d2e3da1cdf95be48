"""Reading the files of other tools: their JSON, rows and numbers."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curate.ingest.markup import MAX_ELEMENTS
from curate_schemas.errors import CurateError
from curate_schemas.tables import with_point
from curate_schemas.text import SEPARATORS, Row, open_text, read_text, text_rows

# Every row has two numbers side by side, and no title or header has.
_TWO_NUMBERS = re.compile(r"(^| )-?[\d.]+ -?[\d.]+( |$)")


def read_json(path: Path) -> Any:
    text = read_text(path)
    if text.count("{") + text.count("[") > MAX_ELEMENTS:
        raise ValueError(f"it has more than {MAX_ELEMENTS:,} objects and arrays")
    return json.loads(text)


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of a CSV file, without empty cells at their ends. A header is left out."""
    with open_text(path) as file:
        separator = max(SEPARATORS, key=file.read(100_000).count)
    heading = True
    for line, row in text_rows(path, separator):
        cells = [with_point(cell.strip()) if separator == ";" else cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        heading = heading and not _TWO_NUMBERS.search(" ".join(cells))
        if cells and not heading and not cells[0].startswith("#"):
            yield line, cells


def number(value: object) -> float:
    """A number that arithmetic cannot overflow, or a ValueError."""
    if not isinstance(value, str | int | float) or not abs(found := float(value)) < 1e18:
        raise ValueError(f"{value!r} is not a number")
    return found


def bad_row(path: Path, line: int, columns: str) -> CurateError:
    return CurateError(f"{path}, line {line} is not `{columns}`.", remedy="Correct the line, or check --format.")
