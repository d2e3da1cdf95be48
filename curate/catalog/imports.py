"""What ingest says a video's labels are, replacing what an earlier ingest said."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from curate.catalog.database import Database
from curate.catalog.labels import Author, LabelledSpan, amend_events, append_spans, open_batch, refresh_labels
from curate.catalog.undo import INGEST_VIAS

INGEST_SOURCE, PREDICT_SOURCE = "ingest", "predict"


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
        add_proposals(db, INGEST_SOURCE, proposed)
        return refresh_labels(db, [track_id for (track_id,) in tracks])


def add_proposals(db: Database, source: str, proposed: Sequence[tuple[LabelledSpan, float]]) -> None:
    """Each, with its confidence, replaces what the same source proposed for the same span."""
    rows = [(source, *span, confidence) for span, confidence in proposed]
    sql = "DELETE FROM proposals WHERE (source, track_id, start_s, end_s) = (?, ?, ?, ?)"
    db.write_many(sql, [row[:4] for row in rows])
    sql = "INSERT INTO proposals (source, track_id, start_s, end_s, class_id, confidence) VALUES (?, ?, ?, ?, ?, ?)"
    db.write_many(sql, rows)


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
    # The middle of each sample that was labelled, or that a model picked out, on its own.
    moments_s: list[float]


def labelled_times(db: Database, video_id: str) -> dict[str, Labelled]:
    by_track: dict[str, Labelled] = {}
    for track_id, start_s, end_s, is_stretch in db.rows(
        "SELECT track_id, start_s, end_s, sample_id IS NULL FROM standing_events"
        " WHERE video_id = ?1 AND class_id IS NOT NULL"
        " UNION SELECT track_id, proposals.start_s, proposals.end_s, source = ?2 FROM proposals"
        " JOIN tracks ON id = track_id WHERE video_id = ?1 AND source IN (?2, ?3)",
        *(video_id, INGEST_SOURCE, PREDICT_SOURCE),
    ):
        labelled = by_track.setdefault(track_id, Labelled([], []))
        if is_stretch:
            labelled.stretches.append((start_s, end_s))
        else:
            labelled.moments_s.append((start_s + end_s) / 2)
    return by_track
