"""The CSV that curate writes, in which a user's text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

# Apostrophes already in front are matched too, so that reading can always take exactly one off.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+(?:[eE][-+]?\d+)?)$")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return round(value, 6) if isinstance(value, float) else value


def plain_text(cell: str) -> str:
    """A cell without the apostrophe that `write_table` puts before what looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def with_point(cell: str) -> str:
    """A spreadsheet that separates with semicolons also writes decimal commas."""
    return _DECIMAL_COMMA.sub(r"\1.\2", cell)


def write_table(file: TextIO, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a header and rows. None is an empty cell."""
    # The writer quotes only the line breaks that it ends its own lines with, and a name can hold either.
    writer = csv.writer(SimpleNamespace(write=lambda line: file.write(f"{line[:-2]}\n")), lineterminator="\r\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def read_table(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a file that `write_table` wrote, also once it has been saved again. Damage is a ValueError."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        gap = first[0] if (first := re.search(r"[,;\t] ?", file.readline(100))) else ","
        file.seek(0)
        reader = csv.reader(file, delimiter=gap[0], skipinitialspace=len(gap) > 1)
        rows = (row for row in reader if any(map(str.strip, row)))
        try:
            header = [plain_text(column) for column in next(rows, [])]
            for row in rows:
                if len(row) != len(header):
                    raise csv.Error(f"{len(row)} cells under {len(header)} headings")
                yield dict(zip(header, map(plain_text, map(with_point, row) if gap[0] == ";" else row), strict=True))
        except csv.Error as error:
            raise ValueError(f"line {reader.line_num}: {error}") from error
