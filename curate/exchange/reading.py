"""From a file, or a folder of them, to what they say: which format each is, and errors that name the file."""

import configparser
import re
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from curate.exchange.annotations import VIDEO_TABLE, Annotated
from curate.exchange.readers import READERS, load_reader
from curate_schemas.errors import CurateError, first_line

# Where the formats keep their files in a folder. The first layout that finds any is taken.
_LAYOUTS = (
    ("annotations/*.xml", "annotations/*.csv", "annotations/*.json"),
    ("annotations*.xml", "*/annotations.xml"),
    ("gt/gt.txt", "gt.txt", "*/gt/gt.txt"),
    ("*.csv", "*.json"),
    ("*.xml", "*.zip"),
)
# What a file of another shape raises on its way through a reader. An encrypted zip raises a RuntimeError.
_MISSHAPEN = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, EOFError),
    *(ParseError, ExpatError, configparser.Error, zipfile.BadZipFile, zlib.error),
)


class Reading(NamedTuple):
    format: str
    # What is said of each video.
    annotated: list[Annotated]
    # Of the files in a folder that could not be read, while others could.
    failures: list[CurateError]


def read_annotations(path: Path, format_name: str | None) -> Reading:
    files = _files(path)
    reading = Reading(_recognised(files[0]) if format_name is None else _named(format_name), [], [])
    for file in files:
        try:
            reading.annotated.extend(_read(file, reading.format))
        except CurateError as error:
            reading.failures.append(error)
    if any(each.people or each.spans or each.split for each in reading.annotated):
        return reading
    if reading.failures:
        raise reading.failures[0]
    notes = "".join(f" {note}" for each in reading.annotated for note in each.notes)
    raise CurateError(
        f"{path} holds no track or label, read as {reading.format}.{notes}", remedy="Check the file, and --format."
    )


def _read(file: Path, format_name: str) -> list[Annotated]:
    try:
        return list(load_reader(format_name).read(file))
    except OSError as error:
        raise CurateError(f"Cannot read {file}: {error.strerror}.", remedy="Check its permissions.") from error
    except RecursionError as error:
        raise CurateError(f"{file} is nested too deeply to be {format_name}.", remedy="Export it again.") from error
    except _MISSHAPEN as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise CurateError(
            f"{file} cannot be read as {format_name}: {fault}.",
            remedy="Export it again, or name its format with --format.",
        ) from error


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise CurateError(f"There is no file {path}.", remedy="Check the path.")
    for layout in _LAYOUTS:
        found = (file for pattern in layout for file in path.glob(pattern))
        if files := sorted(file for file in found if file.name[0] != "." and file.name != VIDEO_TABLE):
            return files
    raise CurateError(f"There is no file of annotations in {path}.", remedy="Name the file itself.")


def _named(typed: str) -> str:
    squeezed = {name.replace("-", ""): name for name in READERS}
    if (key := re.sub(r"[-_ ]", "", typed.lower())) not in squeezed:
        raise CurateError(f"There is no format '{typed}'.", remedy=f"Choose from {', '.join(READERS)}.")
    return squeezed[key]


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
        return "mot" if re.search(r"^\d[\d.]*([,;\t] *-?[\d.]+){8}", start.replace('"', ""), re.MULTILINE) else "ava"
    raise CurateError(f"There is no telling what {file} is.", remedy=f"Give --format, one of {', '.join(READERS)}.")
