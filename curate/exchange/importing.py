"""`curate import`: labels and boxes from another tool's file."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.labels import Author, login_name
from curate.catalog.samples import read_samples
from curate.catalog.videos import read_frame_times, read_videos
from curate.exchange.admitting import admit_videos
from curate.exchange.annotations import Annotated
from curate.exchange.changes import Change, Conflict, commit, work_out
from curate.exchange.locating import Locator
from curate.exchange.options import ImportOptions
from curate.exchange.placing import Placer
from curate.exchange.reading import read_annotations
from curate.exchange.wording import Wording, quoted, unknown_words
from curate.ingest.report import IngestReport
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted


@dataclass
class ImportReport:
    format: str
    # None if the file said nothing new, so that there is nothing to undo.
    batch: int | None = None
    videos: int = 0
    tracks_added: int = 0
    tracks_replaced: int = 0
    # Samples that took a label from the file, by class.
    labelled: dict[str, int] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    # About the footage: videos added, merges, notes, and the failures of single videos.
    footage: IngestReport = field(default_factory=IngestReport)


def import_labels(folder: ProjectFolder, path: Path, options: ImportOptions) -> ImportReport:
    if (fps := options.get("fps")) is not None and not 0 < fps < math.inf:
        raise CurateError(f"fps is {fps}.", remedy="Give a number above 0.")
    classes = read_classes(folder)
    wording = Wording(classes, options.get("map") or {})
    format_name, annotated, unreadable = read_annotations(_absolute(path), options.get("format"))
    report = ImportReport(format_name)
    for error in unreadable:
        report.footage.fail(error)
    located = _locate(folder, annotated, options, report.footage)
    if unknown := wording.unknown_in(each for some in located.values() for each in some):
        if not options.get("skip_unknown"):
            raise unknown_words(unknown)
        report.footage.notes.append(f"Left out, as no class of the project: {quoted(unknown)}.")

    with folder.exclusively("ingest"):
        videos = admit_videos(folder, located, wording, options, report.footage)
        changes: dict[str, Change] = {}
        for source, video in videos.items():
            frames_s = np.frombuffer(b"".join(read_frame_times(folder.db, video.id)))
            for each in located[source]:
                if fps and each.rate == "frames" and not video.fps:
                    each.rate = fps
                _place(each, changes.setdefault(video.id, Change(video)), frames_s, wording, report.footage)
        made = work_out(folder, changes, classes, report.footage)
        samples = (sample for change in made for sample in read_samples(folder, video_id=change.video.id))
        before = {sample.sample_id: (sample.label, sample.state) for sample in samples}
        report.batch = commit(folder.db, made, Author(options.get("who") or login_name(), format_name))
    _tally(folder, made, before, report)
    return report


def _absolute(path: str | Path) -> Path:
    """As ingest names a video: links stay as they are."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def _locate(
    folder: ProjectFolder, annotated: Sequence[Annotated], options: ImportOptions, report: IngestReport
) -> dict[Path, list[Annotated]]:
    given = _absolute(typed) if (typed := options.get("videos")) else None
    known = [Path(video.path) for video in read_videos(folder)]
    one_video = len({tuple(each.names[-1:]) for each in annotated}) == 1
    locator = Locator(given, known, one_video=one_video)
    located, absent = defaultdict(list), set()
    for each in annotated:
        try:
            if source := locator.find(each):
                located[source].append(each)
                if not (each.names or each.frames or source == given):
                    report.notes.append(f"{each.file.name} names no video, and is taken to mean {source}.")
            else:
                absent.add(each.names[-1] if each.names else f"the video of {each.file.name}")
        except CurateError as error:
            report.fail(error)
    if absent:
        missing = CurateError(
            f"Cannot find {counted(len(absent), 'video')}: {quoted(sorted(absent))}.",
            remedy="Name the video, or the folder that holds the videos, with --videos.",
        )
        if not located:
            raise missing
        report.fail(missing)
    return located


def _place(
    annotated: Annotated, change: Change, frames_s: NDArray[np.float64], wording: Wording, report: IngestReport
) -> None:
    try:
        placer = Placer(annotated, change.video, frames_s, wording)
        change.people += placer.people()
        change.claims += placer.claims(annotated.spans)
    except CurateError as error:
        report.fail(error)
        return
    report.notes += annotated.notes
    if annotated.rate_in_doubt and annotated.rate == "frames":
        report.notes.append(
            f"{annotated.file.name} states no frame rate, so its frames are taken as the video's own."
            " If the tool counted at another rate, undo and import with --fps."
        )
    if placer.beyond_the_end:
        report.notes.append(
            f"Tracks or labels that start after the end of {change.video.path}: {placer.beyond_the_end}."
        )


def _tally(
    folder: ProjectFolder, made: Sequence[Change], before: Mapping[str, tuple[str, str]], report: ImportReport
) -> None:
    labelled: Counter[str] = Counter()
    for change in made:
        samples = read_samples(folder, video_id=change.video.id)
        labelled.update(
            s.label for s in samples if s.state == "imported" and before.get(s.sample_id) != (s.label, s.state)
        )
        claimed = change.claims or any(person.claims for person in change.people)
        if claimed and not any(sample.state in ("imported", "reviewed", "rejected") for sample in samples):
            report.footage.without_labelled_sample.append(change.video.path)
        report.footage.samples_added += sum(sample.sample_id not in before for sample in samples)
        report.tracks_added += len(change.added)
        report.tracks_replaced += len(change.replaced) if change.added else 0
        report.conflicts += change.conflicts
    report.videos, report.labelled = len(made), dict(labelled)
    report.footage.notes = list(dict.fromkeys(report.footage.notes))
