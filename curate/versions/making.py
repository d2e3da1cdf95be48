"""`curate split`: from the catalog to the next frozen version."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from curate.catalog.assignments import keep_assignments, read_assignments
from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import read_merges
from curate.catalog.samples import read_samples
from curate.catalog.videos import Video, read_videos
from curate.versions.balancing import Selection, select
from curate.versions.card import write_card
from curate.versions.copies import effects_by_class, store_copies
from curate.versions.dealing import Uncovered
from curate.versions.freezing import Tables, freeze, tabulate
from curate.versions.keeping import Ties, assignments_to_keep, group_ties
from curate.versions.layouts import Layout, lay_out
from curate.versions.leaks import find_leaks
from curate.versions.options import Request, SplitOptions, checked_request
from curate.versions.pool import Pool, cut_with, gather_pool, other_is_optional, refuse_unfinished_ingest
from curate.versions.summary import Counts, count_left_out, count_selection, shortfalls
from curate_schemas.errors import CurateError
from curate_schemas.files import whole_folder
from curate_schemas.slicing import slicing_key
from curate_schemas.version import FOLDS_FOLDER, VersionRecord, version_names


@dataclass(frozen=True)
class SplitReport:
    """With folds, the counts are those of the first. A dry run has no folder and no hash."""

    version: str
    folder: Path | None
    content_hash: str | None
    leaky: bool
    folds: int
    groups: int
    assumed_groups: int
    # By class and split.
    counts: Counts
    # Samples by reason.
    left_out: dict[str, int]
    notes: list[str]


@dataclass(frozen=True)
class _Plan:
    request: Request
    record: VersionRecord
    videos: list[Video]
    pool: Pool
    ties: dict[str, Ties]
    # One of each, or one for each fold.
    layouts: list[Layout]
    selections: list[Selection]


def make_version(folder: ProjectFolder, options: SplitOptions) -> SplitReport:
    request = checked_request(folder.settings, options)
    with folder.exclusively("split"):
        plan = _plan(folder, request)
        record, layout, selection = plan.record, plan.layouts[0], plan.selections[0]
        counts = count_selection(record.classes, layout, selection)
        left_out = count_left_out(plan.pool, layout, selection)
        notes = [*plan.pool.notes, *layout.notes, *shortfalls(counts, selection, request, record.folds)]
        if (record.sampling, record.crop) != (folder.settings.sampling, folder.settings.crop):
            notes.append(
                "The samples were cut with other settings than curate.toml's. `curate ingest` cuts them again."
            )
        if (request.folds or request.test_kind) and any(ties.pinned for ties in plan.ties.values()):
            notes.append("This version sets aside the splits that the table pins.")
        if request.reshuffle:
            notes.append("Reshuffled: earlier runs may have learned from this version's val and test.")

        target = None
        if not options.get("dry_run"):
            tables = _checked_tables(folder, plan)
            target = folder.root / "versions" / record.name
            with whole_folder(target) as partial:
                record = _freeze_all(partial, record, tables)
                write_card(partial, folder.root, record, tables[0], plan.videos, left_out, notes)
                if not (request.folds or request.test_kind or request.leaky):
                    kept = assignments_to_keep(plan.ties, layout.groups)
                    keep_assignments(folder.db, kept, afresh=request.reshuffle)
    return SplitReport(
        version=record.name,
        folder=target,
        content_hash=record.content_hash or None,
        leaky=record.leaky,
        folds=record.folds,
        groups=record.groups,
        assumed_groups=record.assumed_groups,
        counts=counts,
        left_out=left_out,
        notes=notes,
    )


def _plan(folder: ProjectFolder, request: Request) -> _Plan:
    # One transaction, so that an edit in the browser cannot fall between two of these reads.
    with folder.db.transaction():
        classes, videos = read_classes(folder), read_videos(folder, removed=True)
        refuse_unfinished_ingest(videos)
        samples, kept = read_samples(folder), [] if request.reshuffle else read_assignments(folder.db)
    pool = gather_pool(samples, classes, request)
    sampling, crop = cut_with(pool, videos)
    ties = group_ties(pool.samples, videos, kept)
    pool, layouts = _laid_out(pool, ties, request)
    folds = len(layouts) if request.folds else 0
    stated = {sample.group: sample.group_stated for sample in pool.samples}
    names = version_names(folder.root)
    record = VersionRecord(
        name=f"v{int(names[-1][1:]) + 1 if names else 1}",
        content_hash="",
        classes=pool.classes,
        class_ids={name: classes.named(name).id for name in pool.classes},
        sampling=sampling,
        crop=crop,
        leaky=request.leaky,
        split=request.split,
        augmentation=request.augmentation,
        only_reviewed=request.only_reviewed,
        per_class=request.per_class,
        test_kind=request.test_kind,
        reshuffled=request.reshuffle,
        folds=folds,
        groups=len(stated),
        assumed_groups=sum(not each for each in stated.values()),
    )
    selections = [select(layout.samples, request, folds) for layout in layouts]
    return _Plan(request, record, videos, pool, ties, layouts, selections)


def _laid_out(pool: Pool, ties: Mapping[str, Ties], request: Request) -> tuple[Pool, list[Layout]]:
    try:
        return pool, lay_out(pool, ties, request)
    except Uncovered:
        if not other_is_optional(pool, request):
            raise
    pool = pool.without_other("it needs a group in each split. Label it in more groups.")
    return pool, lay_out(pool, ties, request)


def _checked_tables(folder: ProjectFolder, plan: _Plan) -> list[Tables]:
    request = plan.request
    copies = dict.fromkeys(copy for selection in plan.selections for copy in selection.copies)
    effects = effects_by_class(request.augmentation, read_classes(folder))
    stored = store_copies(folder.root, copies, effects, request.split.seed)
    same_footage = [(merge.video_id, merge.other_id) for merge in read_merges(folder.db) if merge.reason == "copy"]
    slicing = slicing_key(plan.record.sampling, plan.record.crop)
    cut_alike = {video.id for video in plan.videos if video.sliced_with == slicing}
    usable = [s for s in plan.pool.unlabelled if s.video_id in cut_alike and s.kind != request.test_kind]
    all_tables = []
    for layout, selection in zip(plan.layouts, plan.selections, strict=True):
        tables = tabulate(selection, stored, [s for s in usable if layout.groups.get(s.group) == "train"])
        if leaks := find_leaks(tables.rows, same_footage, leaky=request.leaky):
            raise CurateError(
                f"The version would leak, and was not written: {leaks[0]}.",
                remedy="Run `curate ingest`, which groups the videos again.",
            )
        all_tables.append(tables)
    return all_tables


def _freeze_all(target: Path, record: VersionRecord, tables: Sequence[Tables]) -> VersionRecord:
    folds = [
        freeze(target / FOLDS_FOLDER / str(number), record.model_copy(update={"fold": number}), tables[number - 1])
        for number in range(1, record.folds + 1)
    ]
    return freeze(target, record, tables[0], [fold.content_hash for fold in folds])
