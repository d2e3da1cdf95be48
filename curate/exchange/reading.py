"""From a file, or a folder of them, to what they say: which format each is, and errors that name the file."""

import configparser
import csv
import re
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

from curate.exchange.annotations import Annotated
from curate.exchange.originals import VIDEO_TABLE
from curate.exchange.readers import READERS, load_reader
from curate_schemas.errors import CurateError

# Where the formats keep their files in a folder. The first pattern that finds any is taken.
_LAYOUTS = (
    *("annotations/*.xml", "annotations/*.csv", "annotations/*.json", "annotations*.xml"),
    *("gt/gt.txt", "gt.txt", "*/gt/gt.txt", "*.[cj]s[vo]*", "*.xml", "*.zip"),
)
# What a file of another shape raises on its way through a reader.
_MISSHAPEN = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError),
    *(ParseError, csv.Error, configparser.Error, zipfile.BadZipFile, zlib.error),
)


def read_annotations(path: Path, format_name: str | None) -> tuple[str, list[Annotated]]:
    """The format, and what is said of each video."""
    if format_name is not None:
        squeezed = {name.replace("-", ""): name for name in READERS}
        if (key := re.sub(r"[-_ ]", "", format_name.lower())) not in squeezed:
            raise CurateError(f"There is no format '{format_name}'.", remedy=f"Choose from {', '.join(READERS)}.")
        format_name = squeezed[key]
    found = []
    files = _files(path)
    name = format_name or _recognised(files[0])
    for file in files:
        try:
            found += list(load_reader(name).read(file))
        except _MISSHAPEN as error:
            fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
            raise CurateError(
                f"{file} cannot be read as {name}: {fault}.",
                remedy="Export it again, or name its format with --format.",
            ) from error
    if not any(each.people or each.spans or each.split for each in found):
        notes = "".join(f" {note}" for each in found for note in each.notes)
        raise CurateError(f"{path} holds no track or label, read as {name}.{notes}", "Check the file, and --format.")
    return name, found


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise CurateError(f"There is no file {path}.", remedy="Check the path.")
    for layout in _LAYOUTS:
        if files := [file for file in sorted(path.glob(layout)) if file.name[0] != "." and file.name != VIDEO_TABLE]:
            return files
    raise CurateError(f"There is no file of annotations in {path}.", remedy="Name the file itself.")


def _recognised(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        start = text.read(4096)
    suffix = file.suffix.lower()
    if suffix in (".xml", ".zip"):
        return "cvat"
    if suffix == ".json":
        return "kinetics" if '"segment"' in start else "label-studio"
    if re.search(r"youtube.id", start, re.IGNORECASE):
        return "kinetics"
    if suffix == ".txt":
        return "mot"
    if suffix == ".csv":
        return "mot" if re.match(r"\d+(, *-?[\d.]+){8}", start) else "ava"
    raise CurateError(f"There is no telling what {file} is.", remedy=f"Give --format, one of {', '.join(READERS)}.")
