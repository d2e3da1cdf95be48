"""The catalog's tracks."""

from collections.abc import Iterable

import numpy as np

from curate.catalog.database import Database
from curate_schemas.track import INSTANT, Track


def add_tracks(db: Database, tracks: Iterable[Track]) -> None:
    """Store tracks, numbered on from their video's last one."""
    db.write_many(
        "INSERT INTO tracks (id, video_id, shot, start_s, end_s, instants, number)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT coalesce(max(number), 0) + 1 FROM tracks WHERE video_id = ?2))"
        " ON CONFLICT (id) DO UPDATE SET retired = 0",
        [(t.id, t.video_id, t.shot, t.start_s, t.end_s, t.instants.tobytes()) for t in tracks],
    )


def read_tracks(db: Database, video_id: str) -> dict[int, Track]:
    """A video's tracks by number."""
    sql = "SELECT number, shot, instants FROM tracks WHERE video_id = ? AND NOT retired ORDER BY number"
    rows = db.rows(sql, video_id)
    return {number: Track(video_id, shot, np.frombuffer(data, INSTANT)) for number, shot, data in rows}
