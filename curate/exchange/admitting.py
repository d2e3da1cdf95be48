"""Bringing the videos that an imported file names into the project."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import regroup
from curate.catalog.video_edits import video_columns
from curate.catalog.videos import Video, read_videos, update_video
from curate.exchange.annotations import Annotated
from curate.exchange.originals import VIDEO_TABLE
from curate.footage.sources import content_hash, stamp
from curate.ingest.pipeline import ingest_boxes
from curate.ingest.report import IngestReport
from curate.ingest.sheets import read_sheet
from curate.ingest.statements import SPLIT_NAMES
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress


def admit_videos(
    folder: ProjectFolder,
    located: Mapping[Path, list[Annotated]],
    report: IngestReport,
    *,
    fps: float | None,
    kind: str | None,
    detector: str | None,
) -> dict[Path, Video]:
    """The videos that could be read. Only a new one that comes with no boxes goes to the detector."""
    stated = video_columns({"kind": kind})
    stored = read_videos(folder, removed=True)
    known = {video.id for video in stored if video.outcome}
    ids = _identified(located, stored, report)
    # A rate or a detector would have a known video read afresh.
    alike: dict[tuple[float | None, str | None], list[Path]] = defaultdict(list)
    for source, video_id in ids.items():
        alike[(None, None) if video_id in known else (fps or located[source][0].fps, detector)].append(source)
    for (rate, finder), sources in alike.items():
        boxed = {each for each in sources if ids[each] not in known and any(file.people for file in located[each])}
        given: dict[Path, dict | None] = {source: {} if source in boxed else None for source in sources}
        done, *_ = ingest_boxes(folder, given, {"fps": rate, "detector": finder})
        # A video that waits for its boxes has nobody in it yet.
        waiting = {f"Nobody was found in {source}" for source in boxed}
        report.notes += [note for note in done.notes if note.rpartition(", so ")[0] not in waiting]
        report.added += done.added
        report.samples_added += done.samples_added
        report.merges += done.merges
        report.failures += done.failures

    ready = {video.id for video in read_videos(folder) if video.status != "partial"}
    ids = {source: video_id for source, video_id in ids.items() if video_id in ready}
    described = _described({source.parent.parent / VIDEO_TABLE for source in ids})
    with folder.db.transaction():
        for source, video_id in ids.items():
            columns = {} if video_id in known else described.get(source, {}) | stated
            pins = {SPLIT_NAMES.get((each.split or "").lower()) for each in located[source]}
            if split := next((name for name in SPLIT_NAMES.values() if name in pins), None):
                columns["pinned_split"] = split
            if columns:
                update_video(folder.db, video_id, **columns)
        regroup(folder)
    videos = {video.id: video for video in read_videos(folder)}
    return {source: videos[video_id] for source, video_id in ids.items()}


def _identified(sources: Collection[Path], stored: Iterable[Video], report: IngestReport) -> dict[Path, str]:
    unchanged = {(video.path, video.size, video.modified_ns): video.id for video in stored}
    ids = {}
    with progress("Reading files", len(sources)) as advance:
        for source in sources:
            try:
                ids[source] = unchanged.get((str(source), *stamp(source))) or content_hash(source)
            except OSError as error:
                report.fail(CurateError(f"Cannot read {source}: {error.strerror}.", "Name its place with --videos."))
            advance(1)
    return ids


def _described(tables: Iterable[Path]) -> dict[Path, dict[str, object]]:
    """The groups and kinds that an export of ours keeps beside its videos."""
    return {
        table.parent / cells["file"]: video_columns({"group": cells.get("group"), "kind": cells.get("kind") or None})
        for table in tables
        if table.is_file() and table.read_bytes().startswith(b"file,group,kind")
        for _, cells in read_sheet(table, {})
        if not isinstance(cells, CurateError)
    }
