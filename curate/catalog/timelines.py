"""A video's tracks and their labelled stretches, as a timeline shows them."""

from typing import NamedTuple

from curate.catalog.database import Database


class TrackExtent(NamedTuple):
    track_id: str
    video_id: str
    number: int
    start_s: float
    end_s: float


class LabelledStretch(NamedTuple):
    track_id: str
    start_s: float
    end_s: float
    class_id: int


_EXTENT = "SELECT id, video_id, number, start_s, end_s FROM tracks"


def read_track_extent(db: Database, track_id: str) -> TrackExtent | None:
    return next((TrackExtent(*row) for row in db.rows(f"{_EXTENT} WHERE id = ?", track_id)), None)


def read_track_extents(db: Database, video_id: str) -> list[TrackExtent]:
    sql = f"{_EXTENT} WHERE video_id = ? AND NOT retired ORDER BY number"
    return [TrackExtent(*row) for row in db.rows(sql, video_id)]


def read_stretches(db: Database, video_id: str) -> list[LabelledStretch]:
    """The standing labels that name a stretch and no one sample, those that win last."""
    sql = (
        "SELECT track_id, start_s, end_s, coalesce(merged_into, class_id) FROM standing_events"
        " JOIN classes ON classes.id = class_id WHERE video_id = ? AND sample_id IS NULL"
        " ORDER BY state != 'imported', batch"
    )
    return [LabelledStretch(*row) for row in db.rows(sql, video_id)]
