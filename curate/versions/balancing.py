"""How many samples each class keeps in a split, which ones, and which get augmented copies."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curate.catalog.samples import Sample
from curate.versions.options import Request
from curate_schemas.words import SPLITS, Split


class Copy(NamedTuple):
    """An augmented copy that is yet to be made. `number` counts a parent's copies from 1."""

    parent: Sample
    number: int


@dataclass(frozen=True)
class Selection:
    chosen: dict[Split, list[Sample]]
    # All in train.
    copies: list[Copy]
    # Trimmed from val and test.
    reserve: dict[Split, list[Sample]]


def lot(seed: int, name: str) -> bytes:
    """A random place in a queue that stays the same when others join, so that versions differ little."""
    return hashlib.sha256(f"{seed} {name}".encode()).digest()


def spread(samples: Sequence[Sample], count: int, seed: int, by: Sequence[str] = ("group", "video_id")) -> list[Sample]:
    """`count` samples: equally many from each group and each of its videos, as far as they go, evenly in time."""
    if count >= len(samples):
        return list(samples)
    if not by:
        in_time = sorted(samples, key=lambda sample: sample.start_s)
        return [in_time[(2 * step + 1) * len(samples) // (2 * count)] for step in range(count)]
    members = defaultdict(list)
    for sample in samples:
        members[getattr(sample, by[0])].append(sample)
    quotas = {}
    for place, name in enumerate(sorted(members, key=lambda name: (len(members[name]), lot(seed, name)))):
        quotas[name] = min(len(members[name]), count // (len(members) - place))
        count -= quotas[name]
    return [sample for name, some in members.items() for sample in spread(some, quotas[name], seed, by[1:])]


def split_targets(request: Request, folds: int = 0) -> dict[Split, int] | None:
    """What `per_class` asks of each split."""
    if request.per_class is None:
        return None
    train, val, test = request.split.shares
    if folds:
        val, test = val / (train + val) * (1 - 1 / folds), 1 / folds
    val, test = (max(1, round(share * request.per_class)) if share else 0 for share in (val, test))
    return {"train": max(1, request.per_class - val - test), "val": val, "test": test}


def select(samples: Mapping[Split, Sequence[Sample]], request: Request, folds: int = 0) -> Selection:
    targets, seed = split_targets(request, folds), request.split.seed
    selection = Selection({split: [] for split in SPLITS}, [], {"val": [], "test": []})
    for split in SPLITS:
        by_class = defaultdict(list)
        for sample in samples[split]:
            by_class[sample.label].append(sample)
        sizes = [len(some) for some in by_class.values()]
        target = targets[split] if targets else None
        for some in by_class.values():
            if split == "train":
                originals, total = _train_size(len(some), sizes, target, request)
                chosen, copies = _with_copies(some, originals, total, seed)
                selection.copies.extend(copies)
            else:
                count = min(sizes) if request.split.balance == "all" else len(some)
                chosen = spread(some, count if target is None else min(count, target), seed)
                selection.reserve[split].extend(_without(some, chosen))
            selection.chosen[split].extend(chosen)
    return selection


def _train_size(own: int, sizes: Sequence[int], target: int | None, request: Request) -> tuple[int, int]:
    """One class's originals, and its size with copies. Their ratio is the same for every class."""
    copies, top_up = request.augmentation.copies, request.augmentation.top_up
    if request.split.balance == "none":
        rarest = commonest = own
        top_up = 0
    else:
        rarest, commonest = min(sizes), max(sizes)
    total = min(commonest * (1 + copies) if target is None else target, rarest * (1 + max(copies, top_up)))
    return min(rarest, math.ceil(total / (1 + copies))), total


def _with_copies(samples: Sequence[Sample], originals: int, total: int, seed: int) -> tuple[list[Sample], list[Copy]]:
    """A common class spends its copies on samples that would be trimmed, so that they still teach something."""
    used = spread(samples, total, seed)
    # Even steps through the groups, so that being a copy says nothing of the group either.
    standing_in = len(used) - originals
    parents = [used[(2 * step + 1) * len(used) // (2 * standing_in)] for step in range(standing_in)]
    chosen = _without(used, parents)
    copies = [Copy(parent, 1) for parent in parents]
    # No sample gets a second copy before each has a first.
    number, waiting = 1, chosen
    while (lacking := total - originals - len(copies)) > 0:
        copies += [Copy(parent, number) for parent in spread(waiting, lacking, seed)]
        number, waiting = number + 1, used
    return chosen, copies


def _without(samples: Sequence[Sample], others: Sequence[Sample]) -> list[Sample]:
    ids = {sample.sample_id for sample in others}
    return [sample for sample in samples if sample.sample_id not in ids]
