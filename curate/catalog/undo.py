"""Undo and redo, which append the inverse of a batch. What others decided since still wins."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from curate.catalog.database import Database
from curate.catalog.labels import Author, amend_events, open_batch, refresh_labels
from curate_schemas.errors import CurateError

# Ingest's labels are corrected by ingesting a corrected table, so that one undo too many cannot wipe them.
INGEST_VIAS = ("folder", "option", "name", "table")

_LAST_REVERSAL = "(SELECT {} FROM batches later WHERE later.reverses = batches.id ORDER BY later.id DESC LIMIT 1)"
_IN_FORCE = (
    f"SELECT id FROM batches WHERE who = ? AND reverses IS NULL AND via NOT IN {INGEST_VIAS}"
    f" AND {_LAST_REVERSAL.format('via')} IS NOT 'undo'"
)


class Reversal(NamedTuple):
    batches: int
    # The samples whose label is different now, or that came or went with an import's boxes.
    changed: list[str]
    # Decisions that someone else has replaced since, and whose samples therefore stay as they are.
    skipped: int


def undo(db: Database, who: str, *, by: str | None = None, since: datetime | None = None) -> Reversal:
    """Take back the last batch of `by` (or of `who`), or every one of theirs from `since` on."""
    author = by or who
    with db.transaction():
        if since is None:
            rows = db.rows(f"{_IN_FORCE} ORDER BY id DESC LIMIT 1", author)
        else:
            start = since.astimezone(UTC).isoformat(timespec="milliseconds")
            rows = db.rows(f"{_IN_FORCE} AND at >= ? ORDER BY id DESC", author, start)
        if not rows:
            raise CurateError(
                f"There is nothing of {author}'s to undo{' since then' if since else ''}.",
                remedy="`curate list labels` shows who did what and when.",
            )
        return _reverse(db, [batch for (batch,) in rows], who, "undo")


def redo(db: Database, who: str) -> Reversal:
    """Put back what `who` last undid, unless they have made a new edit since."""
    with db.transaction():
        batch = db.value(
            "SELECT batches.id FROM batches undoing JOIN batches ON batches.id = undoing.reverses"
            f" WHERE undoing.who = ?1 AND undoing.via = 'undo' AND undoing.id = {_LAST_REVERSAL.format('id')}"
            " AND undoing.id > coalesce((SELECT id FROM batches WHERE who = ?1 AND reverses IS NULL"
            f"   AND via NOT IN {INGEST_VIAS} ORDER BY id DESC LIMIT 1), 0)"
            " ORDER BY undoing.id DESC LIMIT 1",
            who,
        )
        if batch is None:
            raise CurateError("There is nothing to redo.", remedy="Redo follows an undo, before any new edit.")
        return _reverse(db, [batch], who, "redo")


def _reverse(db: Database, batches: Sequence[int], who: str, via: Literal["undo", "redo"]) -> Reversal:
    tracks: set[str] = set()
    swapped: list[tuple[str]] = []
    skipped = 0
    for batch in batches:
        reversal = open_batch(db, Author(who, via), reverses=batch)
        events = db.rows("SELECT id, track_id FROM label_events WHERE batch = ? AND target IS NULL", batch)
        amend_events(db, reversal, [event for event, _ in events], "withdrawn" if via == "undo" else "restored")
        tracks.update(track_id for _, track_id in events)
        for track_id, samples, added in db.rows(
            "SELECT track_id, sample_ids, added FROM track_swaps WHERE batch = ?", batch
        ):
            retired = bool(added) == (via == "undo")
            db.write("UPDATE tracks SET retired = ? WHERE id = ?", retired, track_id)
            # Retiring takes all of the track's samples, since it may have been sliced again since.
            swapped += db.rows(
                "UPDATE samples SET retired = ?1, revision = ?2 WHERE track_id = ?3 AND retired != ?1"
                " AND (?1 OR id IN (SELECT value FROM json_each(?4))) RETURNING id",
                *(retired, db.revision(), track_id, samples),
            )
            tracks.add(track_id)
        skipped += db.value(
            "SELECT count(*) FROM label_events mine WHERE batch = ? AND EXISTS ("
            " SELECT 1 FROM standing_events later WHERE later.track_id = mine.track_id AND later.batch > mine.batch"
            " AND later.state != 'imported' AND later.start_s <= mine.start_s AND mine.end_s <= later.end_s)",
            batch,
        )
    changed = [*refresh_labels(db, tracks), *(sample_id for (sample_id,) in swapped)]
    return Reversal(len(batches), list(dict.fromkeys(changed)), skipped)
