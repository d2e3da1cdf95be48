"""Connections and transactions of catalog.sqlite."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from curate_schemas.errors import FREE_SPACE, CurateError
from curate_schemas.files import write_whole

CATALOG_FORMAT = 1
BUSY_TIMEOUT_S = 60

_RESTORE = "Restore catalog.sqlite from a backup."
_WRITABLE = "Make the project folder writable, or copy the project to a folder that is."
_REMEDIES = {
    sqlite3.SQLITE_FULL: FREE_SPACE,
    sqlite3.SQLITE_IOERR: "Check that the disk is connected and has space, and run the command again.",
    sqlite3.SQLITE_BUSY: "Another command is holding it. Try again when that one ends.",
    sqlite3.SQLITE_READONLY: _WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _WRITABLE,
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
}


@contextmanager
def failures_explained(path: Path) -> Iterator[None]:
    """Gives a remedy to what SQLite says of a full, busy, read-only or damaged catalog."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if remedy is None:
            raise
        raise CurateError(f"Cannot use {path}: {error}.", remedy=remedy) from error


def create_catalog(path: Path) -> None:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
        connection.execute(f"PRAGMA user_version = {CATALOG_FORMAT}")
        write_whole(path, connection.serialize(), durable=True)


class Database:
    """An open catalog. Any thread may use it: each has a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = threading.local()
        if not path.is_file():
            raise CurateError(f"{path} is missing.", remedy=_RESTORE)
        found = self.value("PRAGMA user_version")
        if found > CATALOG_FORMAT:
            raise CurateError(
                f"{path} has format {found}, and this curate reads up to {CATALOG_FORMAT}.",
                remedy="Upgrade curate. The project has not been changed.",
            )
        if found < 1:
            raise CurateError(f"{path} is not a curate catalog.", remedy=_RESTORE)

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._thread, "connection"):
            # The default rollback journal stays: WAL is unsafe on network drives.
            connection = sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None)
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA")
            self._thread.connection = connection
        return self._thread.connection

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with failures_explained(self.path):
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def write(self, sql: str, *parameters: object) -> None:
        self.write_many(sql, [parameters])

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and durable once the outermost block has ended."""
        with failures_explained(self.path):
            connection = self._connection
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                connection.execute("UPDATE revision SET number = number + 1")
                yield

    def revision(self) -> int:
        """Rises with every transaction. Inside one, it is that transaction's own number."""
        return self.value("SELECT number FROM revision")
