"""What ingest says a video's labels are, replacing what an earlier ingest said."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from curate.catalog.database import Database
from curate.catalog.labels import Author, LabelledSpan, amend_events, append_spans, open_batch, refresh_labels
from curate.catalog.undo import INGEST_VIAS

INGEST_SOURCE = "ingest"


def replace_ingested_labels(
    db: Database,
    video_id: str,
    imported: Collection[LabelledSpan],
    proposed: Sequence[tuple[LabelledSpan, float]],
    author: Author,
) -> list[str]:
    """Returns the samples whose label changed. Saying the same again appends nothing."""
    with db.transaction():
        rows = db.rows(
            "SELECT event.id, track_id, start_s, end_s, coalesce(merged_into, class_id) FROM standing_events event"
            " JOIN batches ON batches.id = batch JOIN classes ON classes.id = class_id"
            f" WHERE video_id = ? AND via IN {INGEST_VIAS}",
            video_id,
        )
        if {LabelledSpan(*row[1:]) for row in rows} != set(imported):
            # All go into one batch, since only spans of one batch can conflict with each other.
            batch = open_batch(db, author)
            amend_events(db, batch, [row[0] for row in rows], "withdrawn")
            append_spans(db, batch, sorted(set(imported)), "imported")
        tracks = db.rows("SELECT id FROM tracks WHERE video_id = ?", video_id)
        db.write_many(f"DELETE FROM proposals WHERE source = '{INGEST_SOURCE}' AND track_id = ?", tracks)
        db.write_many(
            "INSERT INTO proposals (source, track_id, start_s, end_s, class_id, confidence) VALUES (?, ?, ?, ?, ?, ?)",
            [(INGEST_SOURCE, *span, confidence) for span, confidence in proposed],
        )
        return refresh_labels(db, [track_id for (track_id,) in tracks])


def ingested_via(db: Database, video_id: str) -> str | None:
    """Where the labels that ingest gave a video came from, if it has any."""
    return db.value(
        f"SELECT via FROM standing_events JOIN batches ON batches.id = batch"
        f" WHERE video_id = ? AND via IN {INGEST_VIAS}",
        video_id,
    )


class Labelled(NamedTuple):
    """Where on one track someone has given a class, or ingest has proposed one."""

    stretches: list[tuple[float, float]]
    # The middle of each sample that was labelled on its own.
    moments_s: list[float]


def labelled_times(db: Database, video_id: str) -> dict[str, Labelled]:
    by_track: dict[str, Labelled] = {}
    for track_id, start_s, end_s, sample_id in db.rows(
        "SELECT track_id, start_s, end_s, sample_id FROM standing_events WHERE video_id = ?1 AND class_id IS NOT NULL"
        " UNION SELECT track_id, proposals.start_s, proposals.end_s, NULL FROM proposals JOIN tracks ON id = track_id"
        f" WHERE video_id = ?1 AND source = '{INGEST_SOURCE}'",
        video_id,
    ):
        labelled = by_track.setdefault(track_id, Labelled([], []))
        if sample_id is None:
            labelled.stretches.append((start_s, end_s))
        else:
            labelled.moments_s.append((start_s + end_s) / 2)
    return by_track
