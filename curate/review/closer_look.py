"""One sample in its setting: its history, the footage around it, and its video's timeline."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field
from starlette.responses import Response

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.history import read_label_events
from curate.catalog.samples import Sample, read_cuts, read_samples
from curate.catalog.timelines import read_stretches, read_track_extents
from curate.catalog.videos import Video, read_videos
from curate.review.media import known_sample
from curate.review.wall import Json, Wall
from curate_schemas.errors import CurateError

AROUND_S = 2.0
SOURCE_FPS = 24
SOURCE_PIXELS = 854 * 480

Side = Annotated[float, Field(ge=-5, le=5)]


class SampleRequest(BaseModel):
    sample_id: str


class RedrawRequest(SampleRequest):
    window: tuple[Side, Side, Side, Side]


def _video(folder: ProjectFolder, sample: Sample) -> Video:
    return read_videos(folder, video_id=sample.video_id, removed=True)[0]


def _around(sample: Sample, video: Video) -> tuple[float, float]:
    return max(0.0, sample.start_s - AROUND_S), max(sample.end_s, min(video.duration_s, sample.end_s + AROUND_S))


def closer_look(wall: Wall, asked: SampleRequest) -> Json:
    from curate.catalog.tracks import read_tracks

    folder = wall.folder
    sample = known_sample(folder, asked.sample_id)
    video = _video(folder, sample)
    from_s, to_s = _around(sample, video)
    cut = next((cut for cut in read_cuts(folder.db, video.id) if cut.sample_id == sample.sample_id), None)
    boxes = [
        [time_s, *box]
        for track in read_tracks(folder.db, video.id).values()
        if track.id == sample.track_id
        for time_s, box in zip(track.times_s.tolist(), track.boxes.tolist(), strict=True)
        if from_s <= time_s <= to_s
    ]
    return {
        "tile": wall.tiles([sample.sample_id])[0],
        "history": [event._asdict() for event in read_label_events(folder, sample_id=sample.sample_id)],
        "video": {
            name: getattr(video, name) for name in ("id", "path", "kind", "group_name", "width", "height", "duration_s")
        },
        "source": {"from_s": from_s, "to_s": to_s, "fps": SOURCE_FPS, "boxes": boxes},
        "cut": cut and {"times_s": cut.times_s, "windows": cut.windows},
        "tracks": _timeline(folder, video.id),
    }


def _timeline(folder: ProjectFolder, video_id: str) -> list[Json]:
    class_ids = {each.name: each.id for each in read_classes(folder)}
    rows: dict[str, Json] = {
        track.track_id: track._asdict() | {"stretches": [], "samples": []}
        for track in read_track_extents(folder.db, video_id)
    }
    for stretch in read_stretches(folder.db, video_id):
        if stretch.track_id in rows:
            rows[stretch.track_id]["stretches"].append(stretch._asdict())
    for sample in read_samples(folder, video_id=video_id):
        if sample.track_id in rows:
            shown = {"id": sample.sample_id, "class": class_ids.get(sample.label), "state": sample.flag or sample.state}
            rows[sample.track_id]["samples"].append(shown | {"start_s": sample.start_s, "end_s": sample.end_s})
    return list(rows.values())


def rest_of_track(wall: Wall, asked: SampleRequest) -> Json:
    """This sample and the later ones of its track, wherever they are in the queue."""
    sample = known_sample(wall.folder, asked.sample_id)
    video = read_samples(wall.folder, video_id=sample.video_id)
    return {
        "ids": [each.sample_id for each in video if each.track_id == sample.track_id and each.start_s >= sample.start_s]
    }


def source_clip(folder: ProjectFolder, sample_id: str) -> Response:
    """The footage around a sample, encoded again at a steady rate, since a browser plays few sources as they are."""
    from curate.footage.encoding import write_mp4
    from curate.footage.picture import size_with_area
    from curate.footage.reader import open_reader

    sample = known_sample(folder, sample_id)
    video = _video(folder, sample)
    from_s, to_s = _around(sample, video)
    size = size_with_area(video.width, video.height, min(SOURCE_PIXELS, video.width * video.height))

    def frames(pictures: Iterator[Any]) -> Iterator[Any]:
        shown, coming = None, next(pictures, None)
        if coming is None:
            raise CurateError(f"{video.path} ends before this sample.", "If the file has changed, ingest it again.")
        for step in range(int((to_s - from_s) * SOURCE_FPS) + 1):
            while coming and (shown is None or coming.time_s <= from_s + (step + 0.5) / SOURCE_FPS):
                shown, coming = coming, next(pictures, None)
            if shown:
                yield shown.rgb(size)

    clip = io.BytesIO()
    with open_reader(Path(video.path), video.fps) as reader:
        write_mp4(clip, frames(reader.pictures(from_s)), SOURCE_FPS, crf=24, preset="ultrafast")
    return Response(clip.getvalue(), media_type="video/mp4", headers={"cache-control": "private, max-age=3600"})


def overlay(wall: Wall, sample_id: str, layers: str) -> Response:
    """`layers` is skeleton, flow, or both with a hyphen between."""
    from curate.review.overlays import overlaid
    from curate_schemas.filmstrip import read_frames
    from curate_train.pretrained.movenet import named_movenet

    frames = read_frames(wall.folder.root / known_sample(wall.folder, sample_id).path)
    wanted, movenet = layers.split("-"), named_movenet(wall.focus.subject.movenet)
    return Response(overlaid(frames, "skeleton" in wanted, "flow" in wanted, movenet), media_type="image/jpeg")


def redraw(wall: Wall, asked: RedrawRequest) -> Json:
    from curate.samples.redrawing import redraw_sample

    return {"tile": wall.tiles([redraw_sample(wall.folder, asked.sample_id, asked.window)])[0]}
