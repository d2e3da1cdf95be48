"""Tracks of nobody: furniture that looks like a person, and second tracks of someone who already has one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.people.boxes import overlap, sizes

STILL_MOTION = 0.02
SMALL_HEIGHT = 0.25


class Followed(NamedTuple):
    instants: NDArray[np.void]
    # The colours of a person who was detected, or the name of one whose boxes were given.
    look: NDArray[np.float32] | None = None
    name: str = ""


def without_phantoms(followed: Sequence[Followed], certain: float) -> list[Followed]:
    """Those of a shot's tracks that show a person of their own, in the same order."""
    kept: list[int] = []
    for index in sorted(range(len(followed)), key=lambda index: -followed[index].instants["confidence"].sum()):
        instants = followed[index].instants
        still = np.median(instants["motion"]) < STILL_MOTION and sizes(instants["box"])[:, 1].mean() < SMALL_HEIGHT
        if still and instants["confidence"].mean() < certain:
            continue
        if _shadowed(instants, [followed[other].instants for other in kept]) < 0.6:
            kept.append(index)
    return [followed[index] for index in sorted(kept)]


def _shadowed(instants: NDArray[np.void], others: Sequence[NDArray[np.void]]) -> float:
    """The share of its instants at which a track lies on one of the others."""
    shadowed = np.zeros(len(instants), bool)
    for other in others:
        if other["frame"][0] <= instants["frame"][-1] and instants["frame"][0] <= other["frame"][-1]:
            _, here, there = np.intersect1d(instants["frame"], other["frame"], return_indices=True)
            shadowed[here] |= overlap(instants["box"][here], other["box"][there]) > 0.5
    return float(shadowed.mean())
