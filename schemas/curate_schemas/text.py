"""Reading the text files that people give us, within limits, with errors that name the file and the line."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from curate_schemas.errors import CurateError

MAX_FILE_MB = 200
MAX_LINES = 5_000_000
MAX_LINE = 1_000_000
SEPARATORS = ",;\t|"

# Cells, after the line on which they start.
Row = tuple[int, list[str]]


def refuse_large(path: Path, size: int, most_mb: int = MAX_FILE_MB) -> None:
    if size > most_mb * 1e6:
        raise CurateError(f"{path} holds more than {most_mb} MB.", "Check that it is the right file, or divide it.")


def refuse_long(path: Path, lines: int) -> None:
    if lines > MAX_LINES:
        raise CurateError(f"{path} has more than {MAX_LINES:,} lines.", remedy="Divide it into several files.")


@contextmanager
def open_text(path: Path, most_mb: int = MAX_FILE_MB, newline: str | None = None) -> Iterator[TextIO]:
    refuse_large(path, path.stat().st_size, most_mb)
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            yield file
    except UnicodeDecodeError as error:
        remedy = "Save it as UTF-8, which a spreadsheet calls 'CSV UTF-8'."
        raise CurateError(f"{path} is not UTF-8 text.", remedy) from error


def read_text(path: Path, most_mb: int = MAX_FILE_MB) -> str:
    with open_text(path, most_mb) as file:
        return file.read()


def text_rows(path: Path, separator: str) -> Iterator[Row]:
    """The rows of a CSV file that are not empty."""
    start, ended = 1, False

    def lines(file: TextIO) -> Iterator[str]:
        nonlocal ended
        while line := file.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise CurateError(f"{path}, line {start} is longer than {MAX_LINE:,} characters.", "Check the file.")
            yield line
        ended = True

    with open_text(path, newline="") as file:
        reader = csv.reader(lines(file), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                # The reader has taken the whole rest of the file for one cell.
                if ended:
                    raise csv.Error("a quote is never closed")
                refuse_long(path, start)
                if any(cells):
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise CurateError(f"{path}, line {start}: {error}.", remedy="Check its quotes.") from error
