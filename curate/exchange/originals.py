"""A version as labelled stretches of its source videos, for the formats that annotate whole footage."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from curate.catalog.tracks import read_tracks
from curate.catalog.videos import Video, read_videos
from curate.exchange.annotations import VIDEO_TABLE
from curate.exchange.shipment import Shipment, file_names
from curate.footage.encoding import write_mp4
from curate.footage.reader import DEFAULT_FOLDER_FPS, open_reader
from curate.footage.sources import content_hash
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, progress
from curate_schemas.tables import write_table
from curate_schemas.track import Track
from curate_schemas.words import Split


class Action(NamedTuple):
    """Overlapping samples of one person, under one label and in one split."""

    track: Track
    person: int
    label: str
    split: Split
    start_s: float
    end_s: float


class Original(NamedTuple):
    video: Video
    # Its copy in the export.
    path: Path
    actions: list[Action]


def ship_originals(shipment: Shipment) -> Iterator[Original]:
    """Copy each source video into videos/, and give its actions. An augmented copy counts as its parent."""
    windows = defaultdict(set)
    for row in shipment.version.stream():
        windows[row["video_hash"]].add((row["track"], row["label"], row["split"], row["start_s"], row["end_s"]))
    videos = [video for video in read_videos(shipment.project, removed=True) if video.id in windows]
    if absent := [video.path for video in videos if not Path(video.path).exists()]:
        raise CurateError(
            f"This format needs the source videos, and lacks {counted(len(absent), 'video')}, such as {absent[0]}.",
            remedy="If they have moved, ingest them from their new place. The other formats need no source.",
        )
    # Readers of AVA's CSV split its lines at commas, and their lists of videos at spaces.
    names = file_names(re.sub(r"^-|[,\s]", "_", Path(video.path).stem) for video in videos)
    (shipment.out / "videos").mkdir()
    table = []
    with progress("Exporting", len(videos)) as advance:
        for video, name in zip(videos, names, strict=True):
            path = _copy(video, shipment.out / "videos", name)
            table.append([f"videos/{path.name}", video.group_name, video.kind, video.licence])
            yield Original(video, path, _actions(shipment, video.id, sorted(windows[video.id])))
            advance(1)
    with (shipment.out / VIDEO_TABLE).open("w", encoding="utf-8", newline="") as file:
        write_table(file, ["file", "group", "kind", "licence"], table)


def _copy(video: Video, folder: Path, name: str) -> Path:
    source = Path(video.path)
    if content_hash(source) != video.id:
        raise CurateError(f"{source} has changed since it was ingested.", remedy="Put it back as it was.")
    if not source.is_dir():
        return shutil.copyfile(source, folder / f"{name}{source.suffix}")
    with open_reader(source, video.fps) as reader:
        frames = (picture.rgb((video.width, video.height)) for picture in reader.pictures())
        write_mp4(folder / f"{name}.mp4", frames, video.fps or DEFAULT_FOLDER_FPS, crf=16)
    return folder / f"{name}.mp4"


def _actions(shipment: Shipment, video_id: str, windows: list[tuple[int, str, Split, float, float]]) -> list[Action]:
    # Retired tracks too: the version is frozen, and the catalog has moved on.
    db = shipment.project.db
    tracks = read_tracks(db, video_id) | read_tracks(db, video_id, retired=True)
    actions: list[Action] = []
    for person, label, split, start_s, end_s in windows:
        last = actions[-1] if actions else None
        if last and (last.person, last.label, last.split) == (person, label, split) and start_s <= last.end_s:
            actions[-1] = last._replace(end_s=max(last.end_s, end_s))
        else:
            actions.append(Action(tracks[person], person, label, split, start_s, end_s))
    return actions
