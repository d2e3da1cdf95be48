"""Intervals from drawing groups again. Samples of one group are near copies, so drawing samples would mislead."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from curate_schemas.run import Interval

DRAWS = 1000


def redrawn_shares(groups: Sequence[str], labels: NDArray[np.intp], hits: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each draw and each label up to the largest, the share of its samples that are hits, or NaN for none.

    The draws depend on the groups alone, so two calls on the same samples are paired. One group gives no draws.
    """
    names, members = np.unique(groups, return_inverse=True)
    samples, found = np.zeros((2, len(names), labels.max() + 1))
    np.add.at(samples, (members, labels), 1)
    np.add.at(found, (members, labels), hits)
    rng = np.random.default_rng(0)
    shares = np.empty((DRAWS if len(names) > 1 else 0, samples.shape[1]))
    with np.errstate(invalid="ignore"):
        for draw in shares:
            times = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
            draw[:] = (times @ found) / (times @ samples)
    return shares


def balanced(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each draw's mean over the labels that it holds."""
    return np.nansum(shares, axis=1) / np.isfinite(shares).sum(axis=1)


def interval(draws: NDArray[np.float64], figure: float, units: int, lowest: float = 0.0) -> Interval | None:
    """Around a figure that can lie from `lowest` to 1, and that rests on so many pairs of a class and a group.

    Draws cannot show a kind of group that was never met: six groups all got right would give 100% to 100%. So the
    interval leaves room for the share that could have been missed, which is Wilson's bound for none in `units`.
    """
    draws = draws[np.isfinite(draws)]
    if not len(draws) or units < 2:
        return None
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    unmet = 1.96**2 / (units + 1.96**2)
    return min(low, figure - unmet * (figure - lowest)), max(high, figure + unmet * (1 - figure))
