"""The rows of `curate list` that are not stored as they are shown."""

from collections.abc import Iterator
from typing import NamedTuple

from curate.catalog.folder import ProjectFolder
from curate.catalog.videos import Video, read_videos
from curate_schemas.errors import undamaged
from curate_schemas.run import read_runs
from curate_schemas.version import read_version, version_names
from curate_schemas.words import SPLITS


class VideoRow(NamedTuple):
    video: str
    kind: str
    group: str
    width: int
    height: int
    duration_s: float
    frames: int
    shots: int
    status: str
    # stated or assumed
    grouping: str
    note: str
    licence: str
    video_hash: str


class BoxRow(NamedTuple):
    video: str
    track: int
    time_s: float
    frame: int
    x1: float
    y1: float
    x2: float
    y2: float
    confidence: float


class VersionRow(NamedTuple):
    version: str
    train: int
    val: int
    test: int
    classes: str
    leaky: bool
    content_hash: str


class RunRow(NamedTuple):
    run: str
    model: str
    version: str
    recipe: str
    val_balanced_accuracy: float | None
    test_balanced_accuracy: float | None
    leaky: bool


class ModelRow(NamedTuple):
    model: str
    summary: str
    needs: str
    # Rough, and of one core.
    training_minutes_per_1000_samples: float
    predicting_ms_per_sample: int


def video_row(video: Video) -> VideoRow:
    return VideoRow(
        *(
            video.path,
            video.kind,
            video.group_name,
            video.width,
            video.height,
            video.duration_s,
            video.frames,
        ),
        *(video.shots, video.status, "stated" if video.group_stated else "assumed"),
        *(video.note, video.licence, video.id),
    )


def box_rows(folder: ProjectFolder) -> Iterator[BoxRow]:
    from curate.catalog.tracks import read_tracks

    for video in read_videos(folder):
        for number, track in read_tracks(folder.db, video.id).items():
            columns = (track.instants[name].tolist() for name in ("time_s", "frame", "box", "confidence"))
            for time_s, frame, (x1, y1, x2, y2), confidence in zip(*columns, strict=True):
                yield BoxRow(video.path, number, time_s, frame, x1, y1, x2, y2, confidence)


def version_rows(folder: ProjectFolder) -> Iterator[VersionRow]:
    def version_row(name: str) -> VersionRow:
        version = read_version(folder.root, name)
        train, val, test = (sum(row["split"] == split for row in version.manifest) for split in SPLITS)
        record = version.record
        return VersionRow(name, train, val, test, ";".join(record.classes), record.leaky, record.content_hash)

    yield from undamaged(version_row, version_names(folder.root)).values()


def run_rows(folder: ProjectFolder) -> Iterator[RunRow]:
    for name, run in read_runs(folder.root).items():
        val, test = (scores.balanced_accuracy if scores else None for scores in (run.metrics.val, run.metrics.test))
        yield RunRow(name, run.record.model, run.record.version, run.record.recipe, val, test, run.record.leaky)
