"""Finding the video that another tool's file means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from curate.exchange.annotations import Annotated
from curate.footage.sources import VIDEO_SUFFIXES, find_sources
from curate_schemas.errors import CurateError


def _key(name: str) -> str:
    """Tools that take an upload put underscores for its spaces."""
    return unicodedata.normalize("NFC", name).casefold().replace(" ", "_")


class _Shelf:
    """Some videos, by name."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = sorted(set(paths))
        self._named = defaultdict(list)
        for path in self.paths:
            for name in {path.name, path.stem}:
                self._named[_key(name)].append(path)

    def find(self, name: str) -> Path | None:
        typed = PurePosixPath(name.replace("\\", "/"))
        found = self._named.get(_key(typed.name), [])
        if not found and typed.suffix.lower() in VIDEO_SUFFIXES:
            found = self._named.get(_key(typed.stem), [])
        # A video comes before a folder of its frames, and then the file's own folders decide.
        found = [path for path in found if not path.is_dir()] or found
        for depth, folder in enumerate(reversed(typed.parts[:-1]), 2):
            found = [path for path in found if path.parts[-depth:][0] == folder] or found
        if len(found) > 1:
            raise CurateError(f"'{name}' could be {found[0]} or {found[1]}.", remedy="Say which with --videos.")
        return found[0] if found else None


def _below(folder: Path) -> list[Path]:
    return [source for source in find_sources(folder) if isinstance(source, Path)] if folder.is_dir() else []


def _in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES and path.name[0] != "."]


class Locator:
    """Looks where the user says; or else beside the file, and then in the project."""

    def __init__(self, given: Path | None, known: Sequence[Path], *, one_video: bool) -> None:
        if given is not None and not given.exists():
            raise CurateError(f"There is no file or folder {given}.", remedy="Check the path after --videos.")
        self._given = None if given is None else _Shelf(_below(given) if given.is_dir() else [given])
        self._named_outright = one_video and self._given is not None and self._given.paths == [given]
        self._known = _Shelf(known)
        self._beside = cache(self._list_beside)

    @staticmethod
    def _list_beside(file: Path) -> _Shelf:
        folders = (file.parent / "videos", file.parent.parent / "videos", file.with_suffix(""))
        sequence = _in(file.parent.parent) if file.parent.name == "gt" else []
        return _Shelf([*_in(file.parent), *sequence, *(path for folder in folders for path in _below(folder))])

    def find(self, annotated: Annotated) -> Path | None:
        file = annotated.file
        if self._given and self._named_outright:
            return self._given.paths[0]
        if not self._given and annotated.frames:
            return annotated.frames
        shelves = [self._given] if self._given else [self._beside(file), self._known]
        for shelf in shelves:
            for name in annotated.names or [file.stem, file.parent.name]:
                if found := shelf.find(name):
                    return found
        # A file that names no video can only mean the one that there is.
        only = next((shelf.paths for shelf in shelves if shelf.paths), [])
        return only[0] if not annotated.names and len(only) == 1 else None
