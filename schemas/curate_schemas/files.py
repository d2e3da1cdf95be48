"""Writing by rename, so that a reader or a crash never meets half a file or half a folder."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from curate_schemas.errors import CurateError

PARTIAL_SUFFIX = ".partial"
_MARK = "[0-9a-f]" * 8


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


def _claim(scratch: Path) -> Path:
    """The file whose lock shows that a scratch folder is in use."""
    return scratch.with_name(f"{scratch.name}.lock")


def abandoned(folder: Path, name: str = "*") -> list[Path]:
    """The scratch folders that killed commands left in a folder, with their claims. `name` is a glob."""
    from filelock import FileLock

    found = []
    for scratch in {Path(str(each).removesuffix(".lock")) for each in folder.glob(f".{name}.{_MARK}{PARTIAL_SUFFIX}*")}:
        # It is in use, or another user's.
        with suppress(OSError):
            if _claim(scratch).exists():
                with FileLock(_claim(scratch), blocking=False):
                    found.append(_claim(scratch))
            found += [scratch] if scratch.is_dir() else []
    return found


def delete(path: Path) -> None:
    """A file or a folder, as far as it is there and ours to delete."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def scratch_folder(path: Path, mode: int = 0o777) -> Iterator[Path]:
    """A hidden folder beside `path`, for the length of the block. After a kill, the next one removes it."""
    from filelock import FileLock

    for left in abandoned(path.parent, glob.escape(path.name)):
        delete(left)
    scratch = _partial(path)
    try:
        with FileLock(_claim(scratch)):
            scratch.mkdir(mode)
            yield scratch
    finally:
        delete(scratch)
        delete(_claim(scratch))


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A hidden folder to fill, which becomes `path` if the block ends well and is removed if not."""
    with scratch_folder(path) as partial:
        yield partial
        # Writers make the folders that they miss, so one that was deleted meanwhile would pass for whole.
        if not _claim(partial).exists():
            raise CurateError(f"{path.parent} was deleted while it was being written.", "Run the command again.")
        if path.is_dir() and any(path.iterdir()):
            raise CurateError(f"Another command has made {path} meanwhile.", remedy="Use that, or choose a new name.")
        partial.rename(path)
