"""Reading the files of other tools: their text, rows and numbers."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path

from curate.ingest.sheets import SEPARATORS
from curate_schemas.errors import CurateError

MAX_FILE_MB = 200
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")
# Every row has two numbers side by side, and no title or header has.
_TWO_NUMBERS = re.compile(r"(^| )-?[\d.]+ -?[\d.]+( |$)")


def refuse_large(path: Path, size: int) -> None:
    if size > MAX_FILE_MB * 1e6:
        raise CurateError(f"{path} holds more than {MAX_FILE_MB} MB.", remedy="Export it in several parts.")


def read_text(path: Path) -> str:
    refuse_large(path, path.stat().st_size)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CurateError(f"{path} is not UTF-8 text.", remedy="Save it as UTF-8.") from error


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row of a CSV file, without empty cells at its end. A header is left out."""
    text = read_text(path)
    separator = max(SEPARATORS, key=text.count)
    reader = csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True)
    heading = True
    for row in reader:
        # A spreadsheet that separates with semicolons also writes decimal commas.
        cells = [_DECIMAL_COMMA.sub(r"\1.\2", cell.strip()) if separator == ";" else cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        heading = heading and not _TWO_NUMBERS.search(" ".join(cells))
        if cells and not heading and not cells[0].startswith("#"):
            yield reader.line_num, cells


def number(value: object) -> float:
    """A finite number, or a ValueError."""
    if not isinstance(value, str | int | float) or not math.isfinite(found := float(value)):
        raise ValueError(f"{value!r} is not a number")
    return found


def bad_row(path: Path, line: int, columns: str) -> CurateError:
    return CurateError(f"{path}, line {line} is not `{columns}`.", remedy="Correct the line, or check --format.")
