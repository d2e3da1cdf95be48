"""From samples to an assignment of their groups, or to an error that says what to add."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from curate.catalog.samples import Sample
from curate.versions.assigning import Deal, Places, assign_groups
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, listed
from curate_schemas.words import SPLITS, Split

NAMES_SHOWN = 6


class Uncovered(CurateError):
    """No assignment of groups gives each class a place in each split."""


class Tally:
    """Samples counted by group."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        cells = Counter((sample.group, sample.label, sample.kind) for sample in samples)
        self.groups = sorted({group for group, _, _ in cells})
        self.classes = sorted({label for _, label, _ in cells})
        self.by_class = self._table([(group, label, count) for (group, label, _), count in cells.items()])
        kinds = [(group, kind, count) for (group, _, kind), count in cells.items()]
        # A class's share of each kind counts too, so that test does not hold one class only as film.
        mixed = Counter(label for label, _ in {cell[1:] for cell in cells})
        pairs = [(group, f"{kind} {label}", n) for (group, label, kind), n in cells.items() if mixed[label] > 1]
        self.by_kind = self._table([*kinds, *pairs])

    def _table(self, cells: Sequence[tuple[str, str, int]]) -> NDArray[np.float64]:
        rows = {group: row for row, group in enumerate(self.groups)}
        columns = {name: column for column, name in enumerate(sorted({name for _, name, _ in cells}))}
        table = np.zeros((len(rows), len(columns)))
        for group, name, count in cells:
            table[rows[group], columns[name]] += count
        return table


def deal_splits(
    tally: Tally, shares: Sequence[float], bound: Mapping[str, Collection[Split]], seed: int
) -> dict[str, Split]:
    """Each group's split, with every class in every split that has a share. `bound` limits where groups may go."""
    wanted = np.array(shares) > 0
    allowed = np.tile(wanted, (len(tally.groups), 1))
    for row, group in enumerate(tally.groups):
        if group in bound:
            allowed[row] = [split in bound[group] for split in SPLITS]
    needed = np.repeat(wanted[:, None], len(tally.classes), axis=1)
    deal = Deal(tally.by_class, tally.by_kind, np.array(shares) / sum(shares), allowed, needed)
    _refuse_too_few_groups(tally, int(wanted.sum()))
    places = assign_groups(deal, np.random.default_rng(seed))
    if deal.missing(places).any():
        raise _uncovered(tally, deal, places)
    return {group: SPLITS[place] for group, place in zip(tally.groups, places, strict=True)}


def deal_folds(tally: Tally, folds: int, seed: int) -> dict[str, int]:
    """Each group's fold. A class is in every fold if it can be."""
    needed = np.tile((tally.by_class > 0).sum(axis=0) >= folds, (folds, 1))
    allowed = np.ones((len(tally.groups), folds), bool)
    deal = Deal(tally.by_class, tally.by_kind, np.full(folds, 1 / folds), allowed, needed)
    return dict(zip(tally.groups, assign_groups(deal, np.random.default_rng(seed)).tolist(), strict=True))


def _refuse_too_few_groups(tally: Tally, splits: int) -> None:
    found = dict(zip(tally.classes, (tally.by_class > 0).sum(axis=0).tolist(), strict=True))
    if few := {name: count for name, count in found.items() if count < splits}:
        has = listed((f"'{name}' has {counted(count, 'group')}" for name, count in few.items()), NAMES_SHOWN)
        add = listed((f"{counted(splits - n, 'more group')} of '{name}'" for name, n in few.items()), NAMES_SHOWN)
        raise Uncovered(
            f"Class {has}, and {splits} splits that share no group need at least {splits}.",
            remedy=f"Ingest {add} (other actors, films or scenes), or choose classes with --classes."
            " One long video can be cut into groups with `curate videos set --block`.",
        )


def _uncovered(tally: Tally, deal: Deal, places: Places) -> Uncovered:
    gaps = [(SPLITS[part], tally.classes[column]) for part, column in np.argwhere(deal.missing(places))]
    lacks = listed((f"'{name}' has no group for {split}" for split, name in gaps), NAMES_SHOWN)
    needs = Counter(name for _, name in gaps)
    add = listed((f"{counted(count, 'new group')} of '{name}'" for name, count in needs.items()), NAMES_SHOWN)
    if (deal.allowed.sum(axis=1) < deal.needed[:, 0].sum()).any():
        why = "its groups are pinned, or keep the split that an earlier version gave them"
        way_out = ", or deal the unpinned groups afresh with --reshuffle"
    else:
        why, way_out = "other classes need the same groups elsewhere", ""
    return Uncovered(f"Class {lacks}: {why}.", remedy=f"Ingest {add}, or choose classes with --classes{way_out}.")
