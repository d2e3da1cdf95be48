"""The catalog's tracks."""

import json
from collections.abc import Iterable

import numpy as np

from curate.catalog.database import Database
from curate_schemas.track import INSTANT, Track


def add_tracks(db: Database, tracks: Iterable[Track]) -> None:
    """Store tracks, numbered on from their video's last one."""
    db.write_many(
        "INSERT INTO tracks (id, video_id, shot, start_s, end_s, instants, content_box, number)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
        " (SELECT coalesce(max(number), 0) + 1 FROM tracks WHERE video_id = ?2))"
        " ON CONFLICT (id) DO UPDATE SET retired = 0",
        [
            (t.id, t.video_id, t.shot, t.start_s, t.end_s, t.instants.tobytes(), json.dumps(t.content_box))
            for t in tracks
        ],
    )


def read_tracks(db: Database, video_id: str, *, retired: bool = False) -> dict[int, Track]:
    """A video's tracks by number: the live ones, or those that were replaced."""
    sql = "SELECT number, shot, instants, content_box FROM tracks WHERE video_id = ? AND retired = ? ORDER BY number"
    rows = db.rows(sql, video_id, retired)
    return {
        number: Track(video_id, shot, np.frombuffer(data, INSTANT), tuple(json.loads(box)))
        for number, shot, data, box in rows
    }


def retire_tracks(db: Database, video_id: str) -> None:
    """Forget what was read from a video, so that it can be read afresh. Its label events stay in the log."""
    with db.transaction():
        db.write("UPDATE tracks SET retired = 1 WHERE video_id = ?", video_id)
        db.write("UPDATE samples SET retired = 1, revision = ? WHERE video_id = ?", db.revision(), video_id)
        db.write("DELETE FROM parts WHERE video_id = ?", video_id)
