"""The review queues, and the copy of the samples in memory that counts and pages them."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from curate.catalog.classes import Classes
from curate.catalog.database import BUSY_TIMEOUT_S, Database
from curate.catalog.samples import POOR_QUALITY

UNCHECKED = "state NOT IN ('reviewed', 'rejected')"


class Queue(NamedTuple):
    """`where` and `order` are SQL over the columns of `QueueIndex`. Ties go track by track, in the order of ingest."""

    title: str
    where: str
    order: str = ""


# The browser opens on the first of these that has work left. A page of one class makes a wrong label stand out.
QUEUES = {
    "imported": Queue("Imported", "state = 'imported'", "class_id"),
    "proposed": Queue("Proposed", "state = 'proposed'", "class_id, confidence DESC"),
    "unlabelled": Queue("Unlabelled", "state = 'unlabelled' AND flag = ''"),
    "conflicts": Queue("Conflicts", "flag = 'conflict'"),
    "unsure": Queue("Not sure", "flag = 'unsure'"),
    "poor": Queue("Poor crops", f"quality < {POOR_QUALITY} AND state != 'rejected'", f"{UNCHECKED} DESC, quality"),
    "rejected": Queue("Rejected", "state = 'rejected'"),
    "all": Queue("All", "1"),
}


def all_queues(classes: Classes) -> dict[str, Queue]:
    """The fixed queues, then one for each class."""
    by_class = {f"class-{each.id}": Queue(each.name, f"class_id = {each.id}", f"{UNCHECKED} DESC") for each in classes}
    return QUEUES | by_class


class QueueCount(NamedTuple):
    samples: int
    # Those that no person has decided yet.
    left: int


def _of_videos(video_ids: Collection[str] | None) -> tuple[str, list[str]]:
    if video_ids is None:
        return "1", []
    return "video_id IN (SELECT value FROM json_each(?))", [json.dumps(list(video_ids))]


def read_sample_ids(db: Database, video_ids: Collection[str] | None, *, retired: bool = False) -> list[str]:
    """Track by track: every video's, or only these videos'. Retired samples only on request."""
    within, parameters = _of_videos(video_ids)
    order = "(SELECT rowid FROM tracks WHERE id = track_id), start_s"
    sql = f"SELECT id FROM samples WHERE (? OR NOT retired) AND {within} ORDER BY {order}"
    return [sample_id for (sample_id,) in db.rows(sql, retired, *parameters)]


class QueueIndex:
    """Scanning the catalog itself would hold a lock that every keystroke's commit has to wait for.

    A selection is a named, ordered list of samples, such as a filter's result. Queries keep to the samples that are
    in all of the selections that they name. Only a selection can bring up a retired sample.
    """

    _COLUMNS = "id, retired, class_id, state, flag, quality, proposed_id, confidence, start_s"

    def __init__(self, db: Database, video_ids: Collection[str] | None) -> None:
        self._db, self._video_ids = db, video_ids
        self._revision = -1
        self._lock = threading.Lock()
        self._memory = sqlite3.connect(":memory:", BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        self._memory.execute("ATTACH ? AS catalog", [str(db.path)])
        self._memory.executescript(f"""
            CREATE TABLE copied (place INTEGER PRIMARY KEY, track, {self._COLUMNS});
            CREATE TABLE selected (name TEXT, place INTEGER, rank INTEGER, PRIMARY KEY (name, place)) WITHOUT ROWID;
        """)

    def _catch_up(self) -> None:
        revision = self._db.revision()
        if revision != self._revision:
            within, parameters = _of_videos(self._video_ids)
            self._memory.execute(
                "REPLACE INTO copied SELECT rowid, (SELECT rowid FROM catalog.tracks WHERE id = track_id),"
                f" {self._COLUMNS} FROM catalog.samples"
                f" WHERE {f'revision > {self._revision}' if self._revision >= 0 else 1} AND {within}",
                parameters,
            )
            self._revision = revision

    def select(self, name: str, sample_ids: Iterable[str]) -> None:
        with self._lock:
            self._memory.execute(
                "INSERT OR IGNORE INTO selected SELECT ?, samples.rowid, key"
                " FROM json_each(?) CROSS JOIN catalog.samples ON samples.id = value",
                [name, json.dumps(list(sample_ids))],
            )

    def forget(self, name: str) -> None:
        with self._lock:
            self._memory.execute("DELETE FROM selected WHERE name = ?", [name])

    def _rows(self, columns: str, selections: Sequence[str], where: str, rest: str = "") -> list[tuple]:
        joins = "".join(
            f" JOIN selected s{n} ON s{n}.name = ? AND s{n}.place = copied.place" for n in range(len(selections))
        )
        live = "1" if selections else "NOT retired"
        with self._lock:
            self._catch_up()
            sql = f"SELECT {columns} FROM copied{joins} WHERE {live} AND ({where}) {rest}"
            return self._memory.execute(sql, selections).fetchall()

    def first(self, queue: Queue, selections: Sequence[str], limit: int) -> list[str]:
        """The ids at the head of a queue. The first selection's order settles the queue's ties."""
        order = ", ".join(filter(None, [queue.order, "s0.rank" if selections else "", "track, start_s"]))
        return [row[0] for row in self._rows("id", selections, queue.where, f"ORDER BY {order} LIMIT {limit:d}")]

    def counts(self, selections: Sequence[str]) -> dict[str, QueueCount]:
        """By the names of `all_queues`. A class with no samples is left out."""
        sums = ", ".join(
            f"count(*) FILTER (WHERE {each.where}), count(*) FILTER (WHERE ({each.where}) AND {UNCHECKED})"
            for each in QUEUES.values()
        )
        rows = self._rows(f"class_id, count(*), sum({UNCHECKED}), {sums}", selections, "1", "GROUP BY class_id")
        counts = {f"class-{row[0]}": QueueCount(*row[1:3]) for row in rows if row[0] is not None}
        for n, name in enumerate(QUEUES):
            counts[name] = QueueCount(sum(row[3 + 2 * n] for row in rows), sum(row[4 + 2 * n] for row in rows))
        return counts
