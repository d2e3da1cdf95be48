"""Failures that a user can mend: their one exception, and the words for them."""

import errno
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from curate_schemas.progress import log

Read = TypeVar("Read")


class CurateError(Exception):
    """A failure with its cause and what to do about it. The command line prints it without a traceback."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


# What the machine, and not curate, raises for a cause that a user can mend.
MISHAPS = (OSError, MemoryError, UnicodeEncodeError)
FREE_SPACE = "Free some disk space and run the command again. Nothing saved before is lost."


def explained(error: Exception) -> CurateError:
    """A `CurateError` or one of `MISHAPS`, with its remedy."""
    if isinstance(error, CurateError):
        return error
    if isinstance(error, MemoryError):
        return CurateError("There is not enough memory.", "Close other programs, or give the command less at once.")
    if isinstance(error, UnicodeEncodeError):
        return CurateError(f"The name {error.object[:300]!a} is not UTF-8 text.", "Rename it, or type it again.")
    # Copying a folder, and HDF5, bury the system's error in a long text of their own.
    if buried := re.search(r"errno[ =]+(\d+)", str(error.args), re.IGNORECASE):
        error = OSError(int(buried[1]), os.strerror(int(buried[1])))
    number, path = getattr(error, "errno", None), getattr(error, "filename", None)
    cause = f"{getattr(error, 'strerror', None) or error}{f': {path}' if path else ''}."
    if number in (errno.ENOSPC, errno.EDQUOT):
        return CurateError(cause, FREE_SPACE)
    if number in (errno.EACCES, errno.EPERM, errno.EROFS):
        return CurateError(cause, "Change its permissions, or work on a copy in a folder of your own.")
    return CurateError(cause, "Check the path and the disk, and run the command again.")


def first_line(error: BaseException) -> str:
    """A library's error, short enough to stand in brackets in one of ours."""
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")[:200]
    return str(getattr(error, "strerror", None) or error).strip().partition("\n")[0][:200] or type(error).__name__


def damaged(path: Path | str, remedy: str, error: BaseException | None = None) -> CurateError:
    return CurateError(f"{path} is missing or damaged{f' ({first_line(error)})' if error else ''}.", remedy)


def undamaged(read: Callable[[str], Read], names: Iterable[str]) -> dict[str, Read]:
    """What can be read of some versions or runs, by name. A warning names each of the others."""
    found = {}
    for name in names:
        try:
            found[name] = read(name)
        except CurateError as error:
            _warn_once(f"Left out {name}. {error}")
    return found


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
