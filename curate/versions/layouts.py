"""The ways to lay a pool's samples out in splits: by group, in folds, against a kind, or leaking on purpose."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from curate.catalog.samples import Sample
from curate.versions.balancing import lot
from curate.versions.dealing import Tally, Uncovered, deal_folds, deal_splits
from curate.versions.keeping import Ties, most_exposed
from curate.versions.options import MAX_FOLDS, Request
from curate.versions.pool import Pool
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, listed, progress
from curate_schemas.words import SPLITS, Kind, Split

LEAKY_VAL_SHARE = 0.15
LEAKY_WARNING = "Leaky: train and val are split by sample, so val flatters any model. Only test is unseen groups."


@dataclass(frozen=True)
class Layout:
    """Samples by split, before balancing."""

    samples: dict[Split, list[Sample]]
    groups: dict[str, Split]
    notes: list[str] = field(default_factory=list)


def lay_out(pool: Pool, ties: Mapping[str, Ties], request: Request) -> list[Layout]:
    """One layout, or one for each fold."""
    if request.folds:
        return _folds(pool, request)
    if request.test_kind:
        return [_against_kind(pool, request.test_kind, request)]
    layout = _by_group(pool, ties, request)
    return [_leaking(layout, request.split.seed) if request.leaky else layout]


def _layout(samples: Iterable[Sample], groups: dict[str, Split], notes: Sequence[str] = ()) -> Layout:
    layout = Layout({split: [] for split in SPLITS}, groups, list(notes))
    for sample in samples:
        layout.samples[groups[sample.group]].append(sample)
    return layout


def _by_group(pool: Pool, ties: Mapping[str, Ties], request: Request) -> Layout:
    tally, split = Tally(pool.samples), request.split
    pinned = {group: most_exposed(ties[group].pinned) for group in tally.groups if ties[group].pinned}
    kept = {group: most_exposed(ties[group].kept) for group in tally.groups if ties[group].kept}
    bound: dict[str, Collection[Split]] = {group: [place] for group, place in (kept | pinned).items()}
    notes = []
    try:
        groups = deal_splits(tally, split.shares, bound, split.seed)
    except Uncovered:
        # Official splits often have no val, which then comes out of their train as is usual.
        if "val" in pinned.values() or "train" not in pinned.values():
            raise
        for group, place in pinned.items():
            if place == "train":
                bound[group] = [kept[group]] if kept.get(group) in ("train", "val") else ["train", "val"]
        groups = deal_splits(tally, split.shares, bound, split.seed)
        notes.append("The table pins nothing to val, so val is taken from the groups that it pins to train.")

    remarks = {
        "Pinned to several splits, and so put in the most exposed": [g for g in pinned if len(ties[g].pinned) > 1],
        "Joined from several splits, and so moved to the most exposed": [
            group for group in kept if len(ties[group].kept) > 1 and group not in pinned
        ],
        "Moved by a pin out of a split that earlier runs may have learned from": [
            group for group, place in kept.items() if SPLITS.index(groups[group]) > SPLITS.index(place)
        ],
    }
    notes += [f"{remark}: {listed(found)}." for remark, found in remarks.items() if found]
    return _layout(pool.samples, groups, notes)


def _leaking(honest: Layout, seed: int) -> Layout:
    """The same test, and the rest split by sample, so that neighbouring frames sit in both train and val."""
    seen = honest.samples["train"] + honest.samples["val"]
    by_class = defaultdict(list)
    for sample in seen:
        by_class[sample.label].append(sample.sample_id)
    val = set()
    for ids in by_class.values():
        count = min(max(1, round(LEAKY_VAL_SHARE * len(ids))), len(ids) - 1)
        val.update(sorted(ids, key=lambda each: lot(seed, each))[:count])
    samples: dict[Split, list[Sample]] = {
        "train": [sample for sample in seen if sample.sample_id not in val],
        "val": [sample for sample in seen if sample.sample_id in val],
        "test": honest.samples["test"],
    }
    groups: dict[str, Split] = {group: "test" if place == "test" else "train" for group, place in honest.groups.items()}
    return Layout(samples, groups, [*honest.notes, LEAKY_WARNING])


def _held_out(pool: Pool, test: Sequence[Sample], what: str, request: Request) -> Layout:
    """These samples as test, and all other groups dealt to train and val."""
    held: dict[str, Split] = {sample.group: "test" for sample in test}
    rest = [sample for sample in pool.samples if sample.group not in held]
    tally = Tally(rest)
    remedy = "Ingest footage of it from other groups, or choose classes with --classes."
    if absent := [name for name in pool.classes if name not in tally.classes]:
        raise Uncovered(f"Without {what}, there is nothing to learn '{absent[0]}' from.", remedy)
    try:
        groups = deal_splits(tally, [*request.split.shares[:2], 0], {}, request.split.seed)
    except Uncovered as error:
        raise Uncovered(f"Without {what}, train and val cannot both be filled. {error.cause}", remedy) from error
    return _layout([*rest, *test], groups | held)


def _against_kind(pool: Pool, kind: Kind, request: Request) -> Layout:
    test = [sample for sample in pool.samples if sample.kind == kind]
    if not test:
        raise CurateError(
            f"No labelled sample is of the kind '{kind}'.",
            remedy=f"Ingest some with --kind {kind}, or correct a video's kind with `curate videos set`.",
        )
    return _held_out(pool, test, f"the {kind} footage", request)


def _folds(pool: Pool, request: Request) -> list[Layout]:
    tally = Tally(pool.samples)
    count = request.folds if isinstance(request.folds, int) else len(tally.groups)
    remedy = f"Give --folds a number from 2 to {min(len(tally.groups), MAX_FOLDS)}."
    if count > MAX_FOLDS:
        raise CurateError(f"There are {count:,} groups, and a version has at most {MAX_FOLDS} folds.", remedy)
    if count > len(tally.groups):
        raise CurateError(f"{counted(len(tally.groups), 'group')} cannot make {count:,} folds.", remedy)
    if count == len(tally.groups):
        folds = {group: fold for fold, group in enumerate(tally.groups)}
    else:
        folds = deal_folds(tally, count, request.split.seed)
    layouts = []
    with progress("Dealing folds", count) as advance:
        for fold in range(count):
            test = [sample for sample in pool.samples if folds[sample.group] == fold]
            what = f"fold {fold + 1} ({listed(dict.fromkeys(sample.group for sample in test))})"
            layouts.append(_held_out(pool, test, what, request))
            advance(1)
    return layouts
