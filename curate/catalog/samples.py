"""The catalog's samples."""

import json
import os
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from curate.catalog.database import Database
from curate.catalog.folder import ProjectFolder
from curate.catalog.labels import refresh_labels
from curate_schemas.words import Box, Kind, State

# A video grouped by blocks of time gives up the end of each block, so that neighbours never share a moment.
BLOCK_GAP_SHARE = 0.1
POOR_QUALITY = 0.5


class Sample(NamedTuple):
    """A sample as lists, versions and the browser show it. The first ten fields are the public columns."""

    sample_id: str
    video: str
    track: int
    start_s: float
    end_s: float
    label: str
    state: State
    group: str
    kind: Kind
    # From the project's folder.
    path: str
    quality: float
    # Which of cut-off, small, blurred and identity lowered the quality, separated by spaces.
    flaws: str
    # "conflict" or "unsure" on an unlabelled sample that needs a person.
    flag: str
    proposal: str
    confidence: float | None
    motion: float
    box_height: float
    people: int
    group_stated: bool
    # It lies in the gap between two blocks of time, and so enters no version.
    in_gap: bool
    retired: bool
    video_id: str
    track_id: str
    sha256: str


class Cut(NamedTuple):
    """Where a sample comes from: enough to cut its filmstrip again."""

    sample_id: str
    track_id: str
    times_s: tuple[float, ...]
    # One box for all ten frames, or one for each. A box may reach outside the picture.
    windows: tuple[Box, ...]
    drawn: bool = False


class NewSample(NamedTuple):
    cut: Cut
    sha256: str
    quality: float
    flaws: str
    motion: float
    box_height: float
    people: int


def filmstrip_path(sample_id: str) -> str:
    """From the project's folder."""
    return f"samples/{sample_id[:2]}/{sample_id}.jpg"


_BLOCK = "CAST(sample.start_s / block_s AS INTEGER)"
_SELECT = f"""
    SELECT sample.id, videos.path, tracks.number, sample.start_s, sample.end_s, coalesce(class.name, ''), state,
        group_name || coalesce(' #' || ({_BLOCK} + 1), ''), kind,
        quality, flaws, flag, coalesce(proposed.name, ''), confidence, motion, box_height, people, group_stated,
        coalesce(sample.end_s > ({_BLOCK} + {1 - BLOCK_GAP_SHARE}) * block_s, 0), sample.retired,
        sample.video_id, track_id, sha256
    FROM samples sample JOIN videos ON videos.id = sample.video_id JOIN tracks ON tracks.id = track_id
        LEFT JOIN classes class ON class.id = class_id LEFT JOIN classes proposed ON proposed.id = proposed_id
"""


def read_samples(
    folder: ProjectFolder,
    *,
    ids: Collection[str] | None = None,
    video_id: str | None = None,
    changed_after: int | None = None,
) -> list[Sample]:
    """The live samples by video, track and time, or those of one video.

    Asking by `ids`, or for what changed after a revision, also gives retired samples.
    """
    if ids is not None:
        where, parameters = "sample.id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))]
    elif changed_after is not None:
        where, parameters = f"revision > {changed_after:d}", []
    elif video_id is not None:
        where, parameters = "NOT sample.retired AND sample.video_id = ?", [video_id]
    else:
        where, parameters = "NOT sample.retired", []
    absolute = cache(folder.absolute_path)
    samples = [
        Sample._make((row[0], absolute(row[1]), *row[2:9], filmstrip_path(row[0]), *row[9:]))
        for row in folder.db.rows(f"{_SELECT} WHERE {where}", *parameters)
    ]
    return sorted(samples, key=lambda sample: (sample.video, sample.track, sample.start_s))


def read_cuts(db: Database, video_id: str) -> list[Cut]:
    """Where each of a video's live samples comes from."""
    sql = "SELECT id, track_id, times_s, windows, drawn FROM samples WHERE video_id = ? AND NOT retired"
    return [
        Cut(sample_id, track_id, tuple(json.loads(times)), tuple(map(tuple, json.loads(windows))), bool(drawn))
        for sample_id, track_id, times, windows, drawn in db.rows(sql, video_id)
    ]


def lacks_filmstrips(folder: ProjectFolder, video_id: str) -> bool:
    ids = folder.db.rows("SELECT id FROM samples WHERE video_id = ? AND NOT retired", video_id)
    return not all(os.access(folder.absolute_path(filmstrip_path(sample_id)), os.F_OK) for (sample_id,) in ids)


def add_samples(db: Database, samples: Collection[NewSample], *, replacing: Iterable[str] = ()) -> None:
    """Store samples whose filmstrips are on disk, and retire those that they replace."""
    with db.transaction():
        revision = db.revision()
        sql = "UPDATE samples SET retired = 1, revision = ? WHERE id = ? RETURNING track_id"
        tracks = {db.value(sql, revision, sample_id) for sample_id in replacing}
        db.write_many(
            "INSERT INTO samples (id, track_id, video_id, start_s, end_s, times_s, windows, drawn, revision,"
            "   sha256, quality, flaws, motion, box_height, people)"
            " VALUES (?1, ?2, (SELECT video_id FROM tracks WHERE id = ?2), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET retired = 0, revision = excluded.revision, sha256 = excluded.sha256",
            [
                (
                    *(cut.sample_id, cut.track_id, cut.times_s[0], cut.times_s[-1]),
                    *(json.dumps(cut.times_s), json.dumps(cut.windows), cut.drawn, revision, *measures),
                )
                for cut, *measures in samples
            ],
        )
        refresh_labels(db, tracks | {sample.cut.track_id for sample in samples})
