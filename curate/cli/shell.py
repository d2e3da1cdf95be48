"""What every command shares: finding the project, and printing a result as text or as JSON."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel

from curate.project import Project


@dataclass
class Invocation:
    project: Path = Path()
    json: bool = False


invocation = Invocation()


def _note_json(asked: bool) -> bool:
    invocation.json |= asked
    return asked


# Accepted both before and after a command's name.
Json = Annotated[bool, typer.Option("--json", callback=_note_json, help="Print one JSON document.")]


def open_project() -> Project:
    return Project(invocation.project)


def _plain(value: object) -> object:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, Iterable) else str(value)


def print_json(document: object) -> None:
    print(json.dumps(_plain(document), ensure_ascii=False))


def show(document: object, lines: str | Iterable[str]) -> None:
    """Print a command's result: the document under `--json`, and otherwise the lines."""
    if invocation.json:
        print_json(document)
    else:
        print(lines if isinstance(lines, str) else "\n".join(lines))


def aligned(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """A table for people: the first column to the left and the others to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
