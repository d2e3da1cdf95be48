"""A project's folder: where its files lie, with its settings and its open catalog."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curate.catalog.database import Database
from curate_schemas.errors import CurateError
from curate_schemas.settings import Settings, read_settings

SETTINGS_FILE = "curate.toml"
CATALOG_FILE = "catalog.sqlite"


def find_root(start: Path) -> Path:
    """The project that `start` is, or lies in."""
    if not start.is_dir():
        raise CurateError(f"There is no folder {start}.", remedy="Check the path, or run `curate init` on it.")
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder
    raise CurateError(
        f"There is no project in {start} or above it.",
        remedy="Make one with `curate init`, or name one with `curate --project DIR`.",
    )


class ProjectFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings_path = self.root / SETTINGS_FILE
        self.cache = self.root / "cache"
        self.db = Database(self.root / CATALOG_FILE)
        self._settings: tuple[tuple[int, ...], Settings] | None = None

    @property
    def settings(self) -> Settings:
        """curate.toml as it is now, since people edit it while a review or a script is running."""
        stat = self.settings_path.stat()
        stamp = (stat.st_ino, stat.st_mtime_ns, stat.st_size)
        if self._settings is None or self._settings[0] != stamp:
            self._settings = stamp, read_settings(self.settings_path)
        return self._settings[1]

    def absolute_path(self, stored: str) -> str:
        """As text, since making a `Path` for each row would take most of the time of reading a table."""
        return os.path.join(self.root, stored)  # noqa: PTH118

    def stored_path(self, path: Path) -> str:
        """Footage inside the project is named from its root, so that the two can move together."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    @contextmanager
    def exclusively(self, job: str) -> Iterator[None]:
        """Refuses to start a second `job` on this project. The lock ends with the process, however it dies."""
        from filelock import FileLock, Timeout

        # Not in cache/, which may be deleted at any moment.
        lock = FileLock(self.root / ".locks" / f"{job}.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout as error:
            raise CurateError(
                f"Another {job} is running on this project.", remedy="Wait for it to end, or stop it."
            ) from error
        try:
            yield
        finally:
            lock.release()
