"""Bringing the videos that an imported file names into the project."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.catalog.video_edits import video_columns
from curate.catalog.videos import Video, read_videos
from curate.exchange.annotations import VIDEO_TABLE, Annotated
from curate.exchange.options import ImportOptions
from curate.exchange.wording import Wording
from curate.footage.sources import content_hash, stamp
from curate.ingest.pipeline import ingest_statements
from curate.ingest.report import IngestReport
from curate.ingest.sheets import read_sheet
from curate.ingest.statements import Statement
from curate.versions.keeping import most_exposed
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress


def admit_videos(
    folder: ProjectFolder,
    located: Mapping[Path, Sequence[Annotated]],
    wording: Wording,
    options: ImportOptions,
    report: IngestReport,
) -> dict[Path, Video]:
    """The videos that could be read. Only a new one that comes with no boxes of people goes to the detector."""
    stated = video_columns({"kind": options.get("kind")})
    stored = read_videos(folder, removed=True)
    known = {video.id for video in stored if video.outcome}
    ids = _identified(located, stored, report)
    described = _described(ids, report)
    boxed = set()
    alike: dict[tuple[float | None, str | None], list[Statement]] = defaultdict(list)
    for source, video_id in ids.items():
        said = located[source]
        pins = [each.split for each in said if each.split]
        statement = Statement(source, columns={"pinned_split": most_exposed(pins)} if pins else {})
        if video_id in known:
            # A rate or a detector would have it read afresh.
            alike[None, None].append(statement)
            continue
        statement.columns |= described.get(source, {}) | stated
        alike[options.get("fps") or said[0].fps, options.get("detector")].append(statement)
        if any(wording.is_person(person) for each in said for person in each.people):
            boxed.add(source)
    for (fps, detector), statements in alike.items():
        ingest_statements(folder, statements, {"fps": fps, "detector": detector}, report, boxed=boxed)
    # Their labels are still to come.
    report.unlabelled = 0
    ready = {video.id: video for video in read_videos(folder) if video.status != "partial"}
    return {source: ready[video_id] for source, video_id in ids.items() if video_id in ready}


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


def _described(sources: Iterable[Path], report: IngestReport) -> dict[Path, dict[str, object]]:
    """What an export of ours says of the videos in its videos/."""
    tables = {source.parent.with_name(VIDEO_TABLE) for source in sources if source.parent.name == "videos"}
    described = {}
    for table in filter(Path.is_file, tables):
        try:
            for _, cells in read_sheet(table, {}):
                if isinstance(cells, CurateError):
                    raise cells
                described[table.parent / cells["file"]] = video_columns(
                    {"group": cells.get("group"), "kind": cells.get("kind") or None, "licence": cells.get("licence")}
                )
        except CurateError as error:
            report.notes.append(f"The groups in {table} could not all be read. {error.cause}")
    return described
