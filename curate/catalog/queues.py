"""The review queues, and the copy of the samples in memory that counts and pages them."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from curate.catalog.classes import Classes
from curate.catalog.database import BUSY_TIMEOUT_S, Database
from curate.catalog.samples import POOR_QUALITY

TALLIES_KEPT = 8
UNCHECKED = "state NOT IN ('reviewed', 'rejected')"


class Queue(NamedTuple):
    """`where` and `order` are SQL over the columns of `QueueIndex`. Ties go track by track, in the order of ingest."""

    title: str
    where: str
    order: str = ""
    # The selection that it keeps to and takes its order from, if any.
    listed_in: str = ""
    # A page ends where the class changes.
    one_class: bool = False


# The browser opens on the first of these that has work left. A page of one class makes a wrong label stand out.
QUEUES = {
    "imported": Queue("Imported", "state = 'imported'", "class_id", one_class=True),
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


def read_newest_work(db: Database) -> tuple[int, int]:
    """Changes when a label is given or a sample is added, but not when a proposal is made."""
    return db.rows("SELECT (SELECT max(id) FROM batches), (SELECT max(rowid) FROM samples)")[0]


class QueueIndex:
    """Scanning the catalog itself would hold a lock that every keystroke's commit has to wait for.

    A selection is a named, ordered list of samples, such as a filter's result. Queries keep to the samples that are
    in all of the selections that they name. Only a selection can bring up a retired sample.
    """

    _COLUMNS = "id, retired, class_id, state, flag, quality, proposed_id, confidence, start_s"

    def __init__(self, db: Database, video_ids: Collection[str] | None) -> None:
        self._db, self._video_ids = db, video_ids
        self._revision = -1
        # For the selections counted lately: by a queue's name and whether a sample is unchecked, how many there are.
        self._tallies: dict[tuple[str, ...], Counter[tuple[str, bool]]] = {}
        self._lock = threading.Lock()
        self._memory = sqlite3.connect(":memory:", BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        self._memory.execute("ATTACH ? AS catalog", [str(db.path)])
        self._memory.executescript(f"""
            CREATE TABLE copied (place INTEGER PRIMARY KEY, track, {self._COLUMNS});
            CREATE TABLE changed AS SELECT * FROM copied;
            CREATE TABLE selected (name TEXT, place INTEGER, rank INTEGER, PRIMARY KEY (name, place)) WITHOUT ROWID;
        """)

    def _catch_up(self) -> None:
        """Only the samples that changed are copied and counted again, so a key costs the same in any project."""
        revision = self._db.revision()
        if revision == self._revision:
            return
        within, parameters = _of_videos(self._video_ids)
        copy = (
            f"SELECT rowid, (SELECT rowid FROM catalog.tracks WHERE id = track_id), {self._COLUMNS}"
            f" FROM catalog.samples WHERE {f'revision > {self._revision}' if self._revision >= 0 else 1} AND {within}"
        )
        if self._tallies:
            self._memory.execute(f"INSERT INTO changed {copy}", parameters)
            for selections, tally in self._tallies.items():
                tally.subtract(
                    self._tally("(SELECT * FROM copied WHERE place IN (SELECT place FROM changed))", selections)
                )
                tally.update(self._tally("changed", selections))
            self._memory.executescript("REPLACE INTO copied SELECT * FROM changed; DELETE FROM changed")
        else:
            self._memory.execute(f"REPLACE INTO copied {copy}", parameters)
        self._revision = revision

    def select(self, name: str, sample_ids: Iterable[str]) -> None:
        with self._lock:
            self._memory.execute("DELETE FROM selected WHERE name = ?", [name])
            self._memory.execute(
                "INSERT OR IGNORE INTO selected SELECT ?, samples.rowid, key"
                " FROM json_each(?) CROSS JOIN catalog.samples ON samples.id = value",
                [name, json.dumps(list(sample_ids))],
            )

    def forget(self, name: str) -> None:
        with self._lock:
            self._memory.execute("DELETE FROM selected WHERE name = ?", [name])

    def _rows(self, columns: str, table: str, selections: Sequence[str], where: str, rest: str) -> list[tuple]:
        joins = "".join(
            f" JOIN selected s{n} ON s{n}.name = ? AND s{n}.place = sample.place" for n in range(len(selections))
        )
        live = "1" if selections else "NOT retired"
        sql = f"SELECT {columns} FROM {table} sample{joins} WHERE {live} AND ({where}) {rest}"
        return self._memory.execute(sql, selections).fetchall()

    def first(self, queue: Queue, selections: Sequence[str], limit: int) -> list[str]:
        """The ids at the head of a queue. The first selection's order settles the queue's ties."""
        selections = [queue.listed_in, *selections] if queue.listed_in else selections
        order = ", ".join(filter(None, [queue.order, "s0.rank" if selections else "", "track, start_s"]))
        with self._lock:
            self._catch_up()
            rows = self._rows("id", "copied", selections, queue.where, f"ORDER BY {order} LIMIT {limit:d}")
        return [sample_id for (sample_id,) in rows]

    def count_listed(self, queue: Queue, selections: Sequence[str]) -> QueueCount:
        with self._lock:
            self._catch_up()
            columns = f"count(*), count(*) FILTER (WHERE {UNCHECKED})"
            return QueueCount(*self._rows(columns, "copied", [queue.listed_in, *selections], queue.where, "")[0])

    def class_ids(self) -> dict[str, int]:
        """Of every sample that is imported or reviewed, the retired too."""
        with self._lock:
            self._catch_up()
            return dict(self._memory.execute("SELECT id, class_id FROM copied WHERE state IN ('imported', 'reviewed')"))

    def _tally(self, table: str, selections: Sequence[str]) -> Counter[tuple[str, bool]]:
        sums = ", ".join(f"count(*) FILTER (WHERE {queue.where})" for queue in QUEUES.values())
        rows = self._rows(f"class_id, {UNCHECKED}, count(*), {sums}", table, selections, "1", "GROUP BY 1, 2")
        tally: Counter[tuple[str, bool]] = Counter()
        for class_id, unchecked, *counts in rows:
            for name, count in zip([f"class-{class_id}", *QUEUES], counts, strict=True):
                tally[name, bool(unchecked)] += count
        return tally

    def counts(self, names: Iterable[str], selections: Sequence[str]) -> list[QueueCount]:
        """Of the queues with these names in `all_queues`."""
        key = tuple(selections)
        with self._lock:
            self._catch_up()
            tally = self._tallies[key] = self._tallies.pop(key, Counter()) or self._tally("copied", key)
            if len(self._tallies) > TALLIES_KEPT:
                del self._tallies[next(iter(self._tallies))]
            return [QueueCount(tally[name, False] + tally[name, True], tally[name, True]) for name in names]
