"""Shifting and mirroring train samples anew at each epoch, after their features are cached."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate_schemas.versioning import Augmentation

# A shift is up to so many steps each way, of which this many make a crop's height.
MAX_STEPS, STEPS_HIGH = 5, 64


class Moves(NamedTuple):
    """For each sample of a batch: its steps up and left, and whether it is mirrored."""

    shifts: NDArray[np.intp]
    flips: NDArray[np.bool_]


def draw_moves(allowed: Augmentation, samples: int, rng: np.random.Generator) -> Moves:
    # An effect that one class may not have would become a cue against that class, so none has it.
    barred = {effect for effects in allowed.skip.values() for effect in effects}
    moves = Moves(np.zeros((samples, 2), np.intp), np.zeros(samples, bool))
    for index in range(samples):
        if allowed.shift and "shift" not in barred:
            moves.shifts[index] = rng.integers(2 * MAX_STEPS + 1, size=2) - MAX_STEPS
        moves.flips[index] = "flip" not in barred and rng.random() < allowed.flip
    return moves


def moved(batch: NDArray[Any], moves: Moves) -> NDArray[Any]:
    """Of a batch shaped (samples, frames, rows, columns, channels). What a shift uncovers is a reflection."""
    height, width = batch.shape[2:4]
    shifts = (moves.shifts * height / STEPS_HIGH).round().astype(int)
    result = np.empty_like(batch)
    for index, ((up, left), flip) in enumerate(zip(shifts, moves.flips, strict=True)):
        columns = _reflected(left, width)
        result[index] = batch[index].take(_reflected(up, height), 1).take(columns[::-1] if flip else columns, 2)
    return result


def _reflected(start: int, size: int) -> NDArray[np.intp]:
    return size - 1 - abs(size - 1 - abs(np.arange(start, start + size)))
