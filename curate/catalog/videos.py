"""The catalog's videos."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from curate.catalog.database import Database
from curate.catalog.folder import ProjectFolder
from curate_schemas.errors import CurateError
from curate_schemas.words import Kind, Split

# The `max_per_hour` of a video whose people are followed only so that a model can choose its samples.
NO_SAMPLES = 0


class Video(NamedTuple):
    """A row of the `videos` table, with `path` made absolute."""

    id: str
    path: str
    size: int
    modified_ns: int
    fps: float | None
    kind: Kind
    width: int
    height: int
    detector: str
    group_name: str
    status: str = "partial"
    outcome: str = ""
    note: str = ""
    licence: str = ""
    stated_group: str | None = None
    stated_block_s: float | None = None
    pinned_split: Split | None = None
    group_stated: bool = False
    block_s: float | None = None
    duration_s: float = 0.0
    frames: int = 0
    shots: int = 0
    max_per_hour: int | None = None
    sliced_with: str = ""


class Part(NamedTuple):
    """A stretch of a video that was read and committed as one."""

    start_s: float
    # The time of every frame, as little-endian doubles, so that any window can be planned without decoding.
    frame_times: bytes
    fingerprint: bytes


def read_videos(folder: ProjectFolder, *, video_id: str | None = None, removed: bool = False) -> list[Video]:
    """The project's videos by path, or just one. Removed ones only on request."""
    sql = f"SELECT {', '.join(Video._fields)} FROM videos WHERE (? OR status != 'removed')"
    if video_id is None:
        rows = folder.db.rows(f"{sql} ORDER BY path, id", removed)
    else:
        rows = folder.db.rows(f"{sql} AND id = ?", removed, video_id)
    return [Video(found, folder.absolute_path(path), *rest) for found, path, *rest in rows]


def find_videos(folder: ProjectFolder, names: Iterable[str | Path]) -> list[Video]:
    """The videos that a user means by a path, a folder above them, the end of a path, or a hash."""
    whole, ending = defaultdict(list), defaultdict(list)
    for video in read_videos(folder):
        parts = video.path.split("/")
        whole[video.id].append(video)
        for count in range(1, len(parts) + 1):
            whole["/".join(parts[:count]) or "/"].append(video)
        ending[parts[-1]].append(video)
    found: dict[str, Video] = {}
    for name in names:
        matches = whole.get(str(name)) or whole.get(str(Path(name).resolve()))
        if not matches:
            matches = [video for video in ending[Path(name).name] if video.path.endswith(f"/{Path(name)}")]
            if len(matches) > 1:
                raise CurateError(
                    f"{len(matches)} videos are called '{name}', such as {matches[0].path} and {matches[1].path}.",
                    remedy="Give more of the path.",
                )
        if not matches:
            raise CurateError(f"The project has no video '{name}'.", remedy="`curate list videos` shows them.")
        found |= {video.id: video for video in matches}
    return list(found.values())


def add_video(folder: ProjectFolder, video: Video) -> None:
    stored = video._replace(path=folder.stored_path(Path(video.path)))
    columns, marks = ", ".join(Video._fields), ", ".join("?" * len(stored))
    folder.db.write(f"INSERT INTO videos ({columns}) VALUES ({marks})", *stored)


def update_video(db: Database, video_id: str, **columns: object) -> None:
    """Set columns of a video. Its samples show some of them, and so count as changed."""
    with db.transaction():
        settings = ", ".join(f"{column} = ?" for column in columns)
        db.write(f"UPDATE videos SET {settings} WHERE id = ?", *columns.values(), video_id)
        if columns.keys() & {"path", "kind", "group_name", "group_stated", "block_s"}:
            db.write("UPDATE samples SET revision = ? WHERE video_id = ?", db.revision(), video_id)


def newly_stated(db: Database, video_id: str, columns: Mapping[str, object]) -> dict[str, object]:
    """Remember what an ingest says about a video, and return what of it differs from the last time."""
    before = json.loads(db.value("SELECT columns FROM statements WHERE video_id = ?", video_id) or "{}")
    if new := {name: value for name, value in columns.items() if name not in before or before[name] != value}:
        db.write("INSERT OR REPLACE INTO statements VALUES (?, ?)", video_id, json.dumps(before | new))
    return new


def remove_video(db: Database, video_id: str) -> None:
    """Retire a video's samples. Filmstrips, tracks and labels stay, for old versions and for a new ingest."""
    with db.transaction():
        update_video(db, video_id, status="removed", sliced_with="")
        db.write("UPDATE samples SET retired = 1, revision = ? WHERE video_id = ?", db.revision(), video_id)


def add_part(db: Database, video_id: str, part: Part) -> None:
    db.write("INSERT INTO parts VALUES (?, ?, ?, ?)", video_id, *part)


def read_frame_times(db: Database, video_id: str) -> list[bytes]:
    """Those of each part."""
    rows = db.rows("SELECT frame_times FROM parts WHERE video_id = ? ORDER BY start_s", video_id)
    return [times for (times,) in rows]


def read_fingerprints(db: Database, video_id: str) -> list[bytes]:
    rows = db.rows("SELECT fingerprint FROM parts WHERE video_id = ? ORDER BY start_s", video_id)
    return [fingerprint for (fingerprint,) in rows]
