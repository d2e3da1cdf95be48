"""The tracks of the videos to predict on: found for the occasion, or kept in the project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.tracks import read_tracks
from curate.catalog.videos import NO_SAMPLES, read_frame_times, read_videos
from curate.ingest.intake import examined
from curate.ingest.jobs import Found, ScanJob
from curate.ingest.options import IngestOptions
from curate.ingest.pipeline import ingest_statements
from curate.ingest.report import IngestReport
from curate.ingest.running import run_here
from curate.ingest.scanning import Position
from curate.ingest.statements import Statement, gather_statements
from curate.predict.judging import Judge
from curate.predict.recordings import Followed
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress


def _statements(folder: ProjectFolder, paths: Sequence[Path], report: IngestReport) -> list[Statement]:
    return gather_statements(paths, {}, read_classes(folder), report)


def follow_in_passing(
    folder: ProjectFolder, paths: Sequence[Path], detector: str, judge: Judge, report: IngestReport
) -> Iterator[Followed]:
    """The project is not changed."""
    jobs = []
    for statement in _statements(folder, paths, report):
        if isinstance(video := examined(folder, statement.path, {}), CurateError):
            report.fail(video)
            continue
        video = video._replace(id=video.path, detector=detector, max_per_hour=NO_SAMPLES)
        jobs.append(ScanJob(folder.root, video, judge.sampling, judge.crop, [], max(video.duration_s, 1), Position()))
    parts: dict[str, list[Found]] = defaultdict(list)
    with (
        progress("Finding people", sum(job.length_s for job in jobs)) as advance,
        closing(run_here(jobs, advance)) as results,
    ):
        for job, result in results:
            if isinstance(result, CurateError):
                report.fail(result)
            elif isinstance(result, Found):
                parts[job.video.id].append(result)
                report.notes += [f"{job.video.path}: {loss}. The rest is used." for loss in result.losses]
    for job in jobs:
        if (found := parts.pop(job.video.id, None)) and found[-1].duration_s is not None:
            frames_s = np.frombuffer(b"".join(each.part.frame_times for each in found))
            yield Followed(job.video, frames_s, dict(enumerate((t for each in found for t in each.tracks), 1)))


def follow_and_keep(
    folder: ProjectFolder, paths: Sequence[Path], detector: str | None, report: IngestReport
) -> Iterator[Followed]:
    """New videos enter the project with their tracks and groups, and without samples."""
    options: IngestOptions = {"detector": detector, "max_per_hour": NO_SAMPLES}
    # A folder's name is no reason to pass over the review that these samples are stored for.
    statements = [replace(each, claims=None) for each in _statements(folder, paths, report)]
    with folder.exclusively("ingest"):
        ids = set(ingest_statements(folder, statements, options, report, boxed=()))
    for video in read_videos(folder):
        if video.id in ids and video.outcome:
            frames_s = np.frombuffer(b"".join(read_frame_times(folder.db, video.id)))
            yield Followed(video, frames_s, read_tracks(folder.db, video.id))
