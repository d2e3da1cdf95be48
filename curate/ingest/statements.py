"""What folders, options and a table say about each video."""

import os
import re
import shlex
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from curate.catalog.classes import Classes
from curate.catalog.video_edits import named_kind, video_columns
from curate.footage.sources import VIDEO_SUFFIXES, find_sources, frame_files
from curate.ingest.options import IngestOptions
from curate.ingest.report import IngestReport
from curate.ingest.sheets import read_sheet
from curate.ingest.spans import Said, parse_spans
from curate_schemas.errors import CurateError
from curate_schemas.settings import class_key
from curate_schemas.words import KINDS, Split

SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class Claim(NamedTuple):
    """Someone in this stretch of a video does this."""

    class_id: int
    start_s: float
    end_s: float


@dataclass
class Statement:
    path: Path
    # None where nothing is said of its labels, and empty where a table says that it has none.
    claims: list[Claim] | None = None
    via: str = "folder"
    # Columns of the catalog's `videos`.
    columns: dict[str, object] = field(default_factory=dict)
    # A row about it could not be read, so its claims may be incomplete.
    faulty: bool = False
    # The user typed its own path, and not that of a folder or a table.
    named: bool = False
    # Where a table makes each claim, as the start of a message about it.
    rows: dict[Claim, str] = field(default_factory=dict)


def gather_statements(
    paths: Sequence[Path], options: IngestOptions, classes: Classes, report: IngestReport
) -> list[Statement]:
    """A statement for each video to ingest. What is wrong with one path or row goes into the report."""
    gathering = _Gathering(options, classes, report)
    below: dict[Path, Path] = {}
    for path in paths:
        below |= {source: top for source, top in gathering.sources(path) if source not in below}
    if table := options.get("table"):
        gathering.read_table(Path(os.path.abspath(table)), below, only_these=bool(paths))  # noqa: PTH100
    statements, typed = [], {os.path.abspath(path) for path in paths}  # noqa: PTH100
    for source, top in below.items():
        try:
            statements.append(replace(gathering.complete(source, top), named=str(source) in typed))
        except CurateError as error:
            report.fail(error)
    return statements


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _pattern(option: str, text: str | None) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text)
    except re.error as error:
        raise CurateError(f"{option} is not a regular expression: {error}.", "Try one like '(\\w+)_'.") from error


class _Gathering:
    def __init__(self, options: IngestOptions, classes: Classes, report: IngestReport) -> None:
        self._options, self._classes, self._report = options, classes, report
        self._mapped = {class_key(word): classes.named(name).name for word, name in (options.get("map") or {}).items()}
        self._label = self._claim(Said(label)) if (label := options.get("label")) else None
        self._label_from = _pattern("--label-from", options.get("label_from"))
        self._group = _pattern("--group", options.get("group"))
        if self._group and not self._group.groups:
            raise CurateError(
                f"--group '{self._group.pattern}' has no capture: it is a pattern for paths, and not a group's name.",
                remedy="Put brackets round the part that is the group, like '(\\w+)_', or use `curate videos set`.",
            )
        self._columns = video_columns(
            {"kind": options.get("kind"), "licence": options.get("licence"), "block_s": options.get("block_s")}
        )
        self._from_table: dict[Path, Statement] = {}
        self._listing = cache(_listing)

    def _claim(self, said: Said) -> Claim:
        return Claim(self._classes.named(self._mapped.get(class_key(said.label), said.label)).id, *said[1:])

    def sources(self, typed: Path) -> Iterator[tuple[Path, Path]]:
        """Each video at or below a path, with the folder that its name is read from."""
        # Links stay as they are, since a link's own name and folder may be what labels it.
        path = Path(os.path.abspath(typed))  # noqa: PTH100
        if not path.exists():
            self._report.fail(CurateError(f"There is no file or folder {typed}.", remedy="Check the path."))
            return
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            remedy = f"Write: curate ingest --table {shlex.quote(str(typed))}"
            self._report.fail(CurateError(f"{typed} is a table.", remedy))
            return
        found = list(find_sources(path))
        if not found:
            remedy = "Name a folder with video files, GIFs or numbered frames in it."
            self._report.fail(CurateError(f"There are no videos in {typed}.", remedy))
        for source in found:
            if isinstance(source, CurateError):
                self._report.fail(source)
            else:
                yield source, path.parent if source == path else path

    def read_table(self, table: Path, below: dict[Path, Path], *, only_these: bool) -> None:
        """Take in a table's rows. Without `only_these`, the files that it names are added to `below`."""
        by_name = defaultdict(list)
        for source in below:
            for name in {source.name, source.stem}:
                by_name[_folded(name)].append(source)
        rows = 0
        for line, cells in read_sheet(table, self._options.get("columns") or {}):
            rows += 1
            statement, row = None, f"{table.name}, line {line}: "
            try:
                if isinstance(cells, CurateError):
                    raise cells
                source = self._locate(cells["file"], table, by_name)
                if only_these and source not in below:
                    continue
                below.setdefault(source, table.parent)
                statement = self._from_table.setdefault(source, Statement(source, via="table"))
                self._take_row(statement, cells, row)
            except CurateError as error:
                if statement:
                    statement.faulty = True
                self._report.fail(CurateError(row + error.cause, error.remedy))
        if not rows:
            raise CurateError(f"{table} has no rows below its header.", remedy="Add one for each video or span.")

    def _locate(self, cell: str, table: Path, by_name: dict[str, list[Path]]) -> Path:
        if not cell:
            raise CurateError("It names no file.", remedy="Fill in the file, or delete the row.")
        typed = Path(cell.replace("\\", "/"))
        # A table is often kept beside a folder of the same name.
        for start in (table.parent, table.with_suffix("")):
            if found := self._spelled(start, typed):
                return found
        folders = [_folded(part) for part in typed.parts[:-1]]
        matches = [
            source
            for source in by_name.get(_folded(typed.name), [])
            if not folders or [_folded(part) for part in source.parts[-len(folders) - 1 : -1]] == folders
        ]
        if len(matches) > 1:
            raise CurateError(f"'{cell}' could be {matches[0]} or {matches[1]}.", remedy="Give its folder too.")
        if not matches:
            raise CurateError(f"There is no file '{cell}'.", remedy="Give its path from the table's folder.")
        return matches[0]

    def _spelled(self, start: Path, typed: Path) -> Path | None:
        """The video that a path names, in whatever letter case and with or without its suffix."""
        path = Path(typed.anchor) if typed.is_absolute() else start
        for part in typed.parts[typed.is_absolute() :]:
            entries = self._listing(path).get(_folded(part), [])
            entries = [entry for entry in entries if entry.name == part] or entries
            if part != ".." and len(entries) != 1:
                return None
            path = path.parent if part == ".." else entries[0]
        return path if path.is_file() or (path.is_dir() and frame_files(path)) else None

    def _take_row(self, statement: Statement, cells: dict[str, str], row: str) -> None:
        split = cells.get("split")
        if split and split.casefold() not in SPLIT_NAMES:
            raise CurateError(f"There is no split '{split}'.", remedy="Choose from train, val, test.")
        stated = {
            "stated_group": cells.get("group"),
            "kind": named_kind(cells["kind"]) if cells.get("kind") else None,
            "pinned_split": SPLIT_NAMES[split.casefold()] if split else None,
            "licence": cells.get("licence"),
        }
        for column, value in stated.items():
            if value and _folded(earlier := str(statement.columns.setdefault(column, value))) != _folded(value):
                what = column.rpartition("_")[2]
                raise CurateError(
                    f"It gives the {what} '{value}', and an earlier row gives the same video '{earlier}'.",
                    remedy=f"A video has one {what}: correct one of the rows.",
                )
        label = cells.get("label") or self._options.get("label") or ""
        if not label and "label" not in cells and (cells.get("start") or cells.get("end")):
            raise CurateError("It has times, and the table has no labels.", "Add a label column, or give --label.")
        if "label" in cells or label:
            spans = parse_spans(label, cells.get("start", ""), cells.get("end", ""))
            statement.claims = statement.claims or []
            # One unknown class in a list of spans does not cost the others.
            unknown = [said for said in spans if not self._is_class(said.label)]
            claims = [self._claim(said) for said in spans if self._is_class(said.label)]
            statement.claims += claims
            statement.rows |= dict.fromkeys(claims, row)
            if unknown:
                raise CurateError(
                    f"There is no class '{unknown[0].label}'.",
                    remedy=f"Choose from {', '.join(each.name for each in self._classes)}, give it one with "
                    "--map WORD=CLASS, or add it with `curate classes add`.",
                )

    def _is_class(self, word: str) -> bool:
        return class_key(word) in self._mapped or self._classes.find(word) is not None

    def complete(self, source: Path, top: Path) -> Statement:
        """Add what options, names and folders say where the table was silent."""
        statement = self._from_table.get(source) or Statement(source)
        name = source.relative_to(top) if source.is_relative_to(top) else source
        folders = [top.name, *name.parts[: None if source.is_dir() else -1]][::-1]
        kind = next((each for each in map(class_key, folders) if each in KINDS), None)
        statement.columns = ({"kind": kind} if kind else {}) | self._columns | statement.columns
        if self._group and "stated_group" not in statement.columns:
            statement.columns["stated_group"] = _captured("--group", self._group, name)
        if statement.claims is not None or statement.faulty:
            return statement
        if self._label:
            statement.claims, statement.via = [self._label], "option"
        elif self._label_from:
            word = _captured("--label-from", self._label_from, name)
            if not self._is_class(word):
                raise CurateError(
                    f"--label-from gives '{word}' for {name}, which is not a class.",
                    remedy=f"Add --map {word}=CLASS, or add the class with `curate classes add`.",
                )
            statement.claims, statement.via = [self._claim(Said(word))], "name"
        elif folder := next(filter(self._is_class, folders), None):
            statement.claims, statement.via = [self._claim(Said(folder))], "folder"
        return statement


def _listing(folder: Path) -> dict[str, list[Path]]:
    entries = defaultdict(list)
    for entry in folder.iterdir() if os.access(folder, os.R_OK) and folder.is_dir() else ():
        for name in {entry.name, entry.stem if entry.suffix.lower() in VIDEO_SUFFIXES else entry.name}:
            entries[_folded(name)].append(entry)
    return entries


def _captured(option: str, pattern: re.Pattern[str], name: Path) -> str:
    match = pattern.search(name.as_posix())
    captured = match and next(filter(None, match.groups() or [match[0]]), None)
    if not captured:
        raise CurateError(f"{option} '{pattern.pattern}' does not match {name}.", "Change it so that it does.")
    return captured
