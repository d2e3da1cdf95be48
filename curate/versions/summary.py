"""What a selection holds, what it leaves out, and where it falls short."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curate.versions.balancing import Selection, split_targets
from curate.versions.layouts import Layout
from curate.versions.options import Request
from curate.versions.pool import Pool
from curate_schemas.progress import counted, listed
from curate_schemas.words import SPLITS, Split

MIN_TEST_GROUPS = 3
NOTABLE_DEVIATION = 0.1


@dataclass(frozen=True)
class Count:
    """One class in one split. `samples` is its rows in the manifest, of which `copies` are augmented."""

    samples: int
    copies: int
    reserve: int
    groups: int
    # Before balancing.
    available: int


Counts = dict[str, dict[Split, Count]]


def count_selection(classes: Sequence[str], layout: Layout, selection: Selection) -> Counts:
    counts: Counts = {name: {} for name in classes}
    for split in SPLITS:
        chosen, reserve = selection.chosen[split], selection.reserve.get(split, [])
        parents = [copy.parent for copy in selection.copies] if split == "train" else []
        originals, copies, reserved, available = (
            Counter(sample.label for sample in samples) for samples in (chosen, parents, reserve, layout.samples[split])
        )
        groups = Counter(label for label, _ in {(sample.label, sample.group) for sample in chosen + parents + reserve})
        for name in classes:
            total = originals[name] + copies[name]
            counts[name][split] = Count(total, copies[name], reserved[name], groups[name], available[name])
    return counts


def count_left_out(pool: Pool, layout: Layout, selection: Selection) -> dict[str, int]:
    """Samples that the manifest holds in no form, by reason."""
    taught = {sample.sample_id for sample in selection.chosen["train"]}
    taught.update(copy.parent.sample_id for copy in selection.copies)
    reasons = {
        "of another kind in a test group": len(pool.samples) - sum(map(len, layout.samples.values())),
        "trimmed from train": len(layout.samples["train"]) - len(taught),
        "trimmed from val and test into reserve.csv, and still scored": sum(map(len, selection.reserve.values())),
    }
    return {reason: count for reason, count in (dict(pool.left_out) | reasons).items() if count}


def shortfalls(counts: Counts, selection: Selection, request: Request, folds: int) -> Iterator[str]:
    """What a user should know before trusting the version, and what to add."""
    if not folds and (request.split.ratios[2] or request.test_kind):
        for name, splits in counts.items():
            if (groups := splits["test"].groups) < MIN_TEST_GROUPS:
                meaning = "so its score says little" if groups else "so it gets no score"
                yield f"Class '{name}' has {counted(groups, 'test group')}, {meaning}. Add footage from other groups."
    if not folds and not request.test_kind:
        yield from _missed_ratios(counts, request)
    yield from _missed_targets(counts, request, folds)

    train = {name: splits["train"] for name, splits in counts.items()}
    rarest = min(train, key=lambda name: train[name].available)
    if request.split.balance != "none" and request.per_class is None:
        halved = [f"'{name}'" for name, count in train.items() if 2 * count.samples < count.available]
        if halved:
            yield (
                f"Class '{rarest}' has only {counted(train[rarest].available, 'train sample')}, so balancing trims over"
                f" half of {listed(halved)}. Add '{rarest}' footage, raise --augment, or use --balance none."
            )
    by_group: dict[str, Counter[str]] = defaultdict(Counter)
    for sample in selection.chosen["train"]:
        by_group[sample.label][sample.group] += 1
    for name, sizes in by_group.items():
        [(group, size)] = sizes.most_common(1)
        if 2 * size > sizes.total():
            yield f"The group {group} is {size / sizes.total():.0%} of '{name}' in train. Add other groups."


def _missed_ratios(counts: Counts, request: Request) -> Iterator[str]:
    missed = []
    for name, splits in counts.items():
        total = sum(count.available for count in splits.values())
        shares = [splits[split].available / total for split in SPLITS]
        if max(abs(got - aim) for got, aim in zip(shares, request.split.shares, strict=True)) > NOTABLE_DEVIATION:
            missed.append(f"'{name}' is {'/'.join(f'{100 * share:.0f}' for share in shares)}")
    if missed:
        yield (
            f"Groups stay whole and keep their pinned or earlier split, so the ratios are missed: {listed(missed)}."
            " More groups help, and --reshuffle forgets earlier splits."
        )


def _missed_targets(counts: Counts, request: Request, folds: int) -> Iterator[str]:
    targets = split_targets(request, folds)
    if targets is None:
        return
    settings = request.augmentation
    stretch = 1 + max(settings.copies, 0 if request.split.balance == "none" else settings.top_up)
    for name, splits in counts.items():
        reach = {split: count.available * (stretch if split == "train" else 1) for split, count in splits.items()}
        short = [f"{targets[s] - reach[s]:,} in {s}" for s in SPLITS if reach[s] < targets[s]]
        if short:
            yield f"Class '{name}' is short of {request.per_class:,} by {', '.join(short)}."
