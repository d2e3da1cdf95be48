"""Writing by rename, so that a reader or a crash never meets half a file or half a folder."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


def _partial(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}")


def unused_name(folder: Path, wanted: str, *suffixes: str) -> str:
    """`wanted`, or the first of wanted-2, wanted-3, ... that is free in the folder, with each of any `suffixes`."""
    names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
    return next(name for name in names if not any((folder / f"{name}{end}").exists() for end in suffixes or [""]))


def write_whole(path: Path, content: bytes, *, durable: bool = False) -> None:
    """Replace the file in one step. `durable` also waits for the disk, so it outlives a power cut."""
    partial = _partial(path)
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A hidden folder to fill, which becomes `path` if the block ends well and is removed if not."""
    partial = _partial(path)
    partial.mkdir()
    try:
        yield partial
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
