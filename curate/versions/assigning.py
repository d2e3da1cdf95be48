"""Dealing whole groups to splits, so that every class, and as far as possible every kind, meets the ratios.

A seeded local search does it, and a solver corrects that where groups are few and large. Both are bounded by counts
of steps, since a time limit would give different answers on different machines.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Places = NDArray[np.intp]

# Beside the worst class's deviation, which weighs 1: the spread of all classes, of their groups, and of kinds.
_WEIGHTS = np.array([0.25, 0.1, 0.1])
_FAULT_COST = 10.0
_GOOD_ENOUGH = 2e-4
_MAX_STEPS = 600
_MAX_FRUITLESS_KICKS = 40
_MAX_CANDIDATES = 1200
# Candidates times columns, over the whole search. It bounds the time for any number of groups and classes.
_MAX_WORK = 8_000_000
# Within a point of the ratios, an even spread of groups and kinds is worth more than a last decimal.
_WORTH_SOLVING = 0.01
# Free groups times the parts open to them times classes. The solver takes about two seconds at this size.
_MAX_SOLVED_CELLS = 5000
_MAX_SOLVER_NODES = 500


@dataclass(frozen=True)
class Deal:
    """What is to be dealt. A part is a split or a fold."""

    # Samples by group and class, and by group and kind. No column is empty.
    classes: NDArray[np.float64]
    kinds: NDArray[np.float64]
    # Each part's share, summing to 1.
    shares: NDArray[np.float64]
    # By group and part: where a group may go.
    allowed: NDArray[np.bool_]
    # By part and class: where a class must have a group.
    needed: NDArray[np.bool_]

    def held(self, places: Places) -> NDArray[np.float64]:
        """Samples by part and class."""
        return np.eye(len(self.shares))[places].T @ self.classes

    def missing(self, places: Places) -> NDArray[np.bool_]:
        """By part and class: needed and not there."""
        return self.needed & (self.held(places) == 0)

    def worst_deviation(self, places: Places) -> float:
        """The furthest that any class's share of any part is from the ratio."""
        return float(np.abs(self.held(places) / self.classes.sum(axis=0) - self.shares[:, None]).max())


def assign_groups(deal: Deal, rng: np.random.Generator) -> Places:
    """Each group's part. A class is missing from a part that needs it only if no assignment avoids that."""
    search = _Search(deal, rng)
    places = search.improved(search.greedy())
    if deal.missing(places).any():
        if (covering := _solved(deal, nearest=False)) is None:
            return places
        places = _Search(deal, rng).improved(covering)
    worst = deal.worst_deviation(places)
    if worst <= _WORTH_SOLVING or deal.allowed[search.free].sum() * search.class_count > _MAX_SOLVED_CELLS:
        return places
    nearest = _solved(deal, nearest=True)
    if nearest is None or (least := deal.worst_deviation(nearest)) >= worst - _GOOD_ENOUGH:
        return places
    # The solver minds the worst class alone, so the search evens out the rest as far as that allows.
    return _Search(deal, rng, ceiling=least).improved(nearest)


class _Search:
    def __init__(self, deal: Deal, rng: np.random.Generator, ceiling: float = 1.0) -> None:
        """A deviation above `ceiling` is as bad as a missing class."""
        self.deal, self.rng, self.ceiling = deal, rng, ceiling
        blocks = [deal.classes, deal.classes > 0, deal.kinds]
        # Each group's share of each class, of each class's groups, and of each kind.
        self.columns = np.hstack([block / block.sum(axis=0) for block in blocks])
        widths = [block.shape[1] for block in blocks]
        self.block_means = np.repeat(np.diag(1 / np.array(widths)), widths, axis=0) / len(deal.shares)
        self.class_count = widths[0]
        self.free = np.flatnonzero(deal.allowed.sum(axis=1) > 1)
        self.steps = self.work = 0

    def greedy(self) -> Places:
        """Roughly the largest first, each to the part that lacks its classes most."""
        places = self.deal.allowed.argmax(axis=1)
        shares = self.columns[:, : self.class_count]
        lacking = np.outer(self.deal.shares, np.ones(self.class_count))
        fixed = np.setdiff1d(np.arange(len(places)), self.free)
        np.subtract.at(lacking, places[fixed], shares[fixed])
        # Lack relative to a part's size deals small and large groups to every part alike.
        scale = 1 / np.maximum(self.deal.shares, 1e-9)
        barred = np.where(self.deal.allowed, 0, -np.inf)
        sizes = shares[self.free].max(axis=1) * self.rng.uniform(0.3, 1, len(self.free))
        for group in self.free[np.argsort(-sizes, kind="stable")]:
            share = shares[group]
            places[group] = part = (((lacking - share / 2) @ share) * scale + barred[group]).argmax()
            lacking[part] -= share
        return places

    def improved(self, places: Places) -> Places:
        """Descend, then kick a few groups elsewhere and descend again, for as long as that pays."""
        if not len(self.free):
            return places
        best, best_cost = self._descended(places)
        fruitless = 0
        while fruitless < _MAX_FRUITLESS_KICKS and best_cost > _GOOD_ENOUGH and not self._spent():
            kicked = best.copy()
            for group in self.rng.choice(self.free, self.rng.integers(2, 7)):
                kicked[group] = self.rng.choice(np.flatnonzero(self.deal.allowed[group]))
            found, cost = self._descended(kicked)
            fruitless += 1
            if cost < best_cost:
                best, best_cost, fruitless = found, cost, 0
        return best

    def _spent(self) -> bool:
        return self.steps >= _MAX_STEPS or self.work >= _MAX_WORK

    def _descended(self, places: Places) -> tuple[Places, float]:
        parts = np.arange(len(self.deal.shares))
        totals = np.eye(len(parts))[places].T @ self.columns
        while True:
            terms = self._terms(totals, parts)
            cost = float(_cost(terms[None])[0])
            if cost <= _GOOD_ENOUGH or self._spent():
                return places, cost
            groups, partners, targets = self._candidates(places)
            sources, each = places[groups], np.arange(len(groups))
            moved = self.columns[groups] - self.columns[partners] * (partners != groups)[:, None]
            tried = np.repeat(terms[None], len(groups), axis=0)
            tried[each, sources] = self._terms(totals[sources] - moved, sources)
            tried[each, targets] = self._terms(totals[targets] + moved, targets)
            self.steps, self.work = self.steps + 1, self.work + moved.size
            costs = _cost(tried)
            if not len(costs) or costs[pick := costs.argmin()] >= cost:
                return places, cost
            totals[sources[pick]] -= moved[pick]
            totals[targets[pick]] += moved[pick]
            places[partners[pick]] = sources[pick]
            places[groups[pick]] = targets[pick]

    def _candidates(self, places: Places) -> tuple[Places, Places, Places]:
        """Moves and swaps: a group, its partner (itself, in a move) and the part that it goes to."""
        movers, targets = self._pairs(np.arange(len(self.deal.shares)))
        swappers, partners = self._pairs(self.free)
        groups, targets = np.concatenate([movers, swappers]), np.concatenate([targets, places[partners]])
        partners = np.concatenate([movers, partners])
        allowed = self.deal.allowed
        legal = (targets != places[groups]) & allowed[groups, targets] & allowed[partners, places[groups]]
        return groups[legal], partners[legal], targets[legal]

    def _pairs(self, others: Places) -> tuple[Places, Places]:
        """Each free group with each of the others, or a draw of those pairs if they are many."""
        count = len(self.free) * len(others)
        picks = self.rng.permutation(count) if count <= _MAX_CANDIDATES else self.rng.choice(count, _MAX_CANDIDATES)
        return self.free[picks // len(others)], others[picks % len(others)]

    def _terms(self, totals: NDArray[np.float64], parts: Places) -> NDArray[np.float64]:
        """For each part's totals: its worst class, its faults, and each block's squared deviation."""
        count = self.class_count
        deviations = totals - self.deal.shares[parts, None]
        missing = self.deal.needed[parts] & (totals[:, count : 2 * count] < 1e-9)
        worst = np.abs(deviations[:, :count]).max(axis=1)
        faults = missing.sum(axis=1) + (worst > self.ceiling + 1e-9)
        return np.column_stack([worst, faults, deviations**2 @ self.block_means])


def _cost(terms: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each candidate, from its terms by part. Rounding keeps a processor's last digit from breaking ties."""
    summed = terms.sum(axis=1)
    return np.round(terms[:, :, 0].max(axis=1) + _FAULT_COST * summed[:, 1] + np.sqrt(summed[:, 2:]) @ _WEIGHTS, 9)


def _solved(deal: Deal, *, nearest: bool) -> Places | None:
    """An assignment that puts every class where it is needed: any, or the `nearest` to the ratios that is found."""
    import wurlitzer
    from scipy import optimize, sparse

    # The unknowns: whether each group is in each part, and last the worst deviation.
    def constraint(
        rows: sparse.sparray, deviation: float, lowest: ArrayLike, highest: ArrayLike
    ) -> optimize.LinearConstraint:
        return optimize.LinearConstraint(sparse.hstack([rows, np.full((rows.shape[0], 1), deviation)]), lowest, highest)

    groups, parts = deal.allowed.shape
    one_part_each = sparse.kron(sparse.eye(groups), np.ones((1, parts)))
    shares = sparse.kron((deal.classes / deal.classes.sum(axis=0)).T, sparse.eye(parts), "csr")
    aims = np.tile(deal.shares, deal.classes.shape[1])
    constraints = [constraint(one_part_each, 0, 1, 1), constraint(shares.sign(), 0, deal.needed.T.ravel(), np.inf)]
    if nearest:
        constraints += [constraint(shares, -1, -np.inf, aims), constraint(shares, 1, aims, np.inf)]
    is_choice = np.append(np.ones(groups * parts), 0)
    # HiGHS 1.12 prints a stray line on some problems, which would end up in the output of --json.
    with wurlitzer.pipes(stderr=None):
        found = optimize.milp(
            1 - is_choice,
            integrality=is_choice,
            bounds=optimize.Bounds(0, np.append(deal.allowed, 1)),
            constraints=constraints,
            options={"node_limit": _MAX_SOLVER_NODES} if nearest else {},
        )
    return None if found.x is None else found.x[:-1].reshape(groups, parts).argmax(axis=1)
