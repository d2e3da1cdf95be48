"""Telling from fingerprints that two videos may be copies, or show the same people in the same place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.footage.fingerprint import PRINT_SIZE, Fingerprint

Vectors = NDArray[np.float32]

# Prints are compared at this rate, whatever each video was sampled at.
TICKS_PER_S = 12
CHANGE_TICKS = 4
SIMILAR_CHANGE = 0.7
SAME_MOTION = 0.86
SAME_PICTURE = 0.9
SAME_PLACE = 0.5
# People in a group hide each other, so their colours vary from clip to clip. Those of someone alone do not.
SAME_LOOK, SAME_LOOK_ALONE = 0.8, 0.92
# Among the many actors who pass through a studio, some dress alike.
SAME_LOOK_IN_STUDIO = 0.95
# Copies share at least this many seconds, or nearly all of the shorter one.
SHARED_S = 5
MOST_SCENES = 24


def _unit(vectors: Vectors) -> Vectors:
    vectors = vectors - vectors.mean(axis=-1, keepdims=True)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def ticked(fingerprint: Fingerprint) -> NDArray[np.uint8]:
    """The print nearest to each tick."""
    times_s = fingerprint.times_s
    if len(times_s) == 0:
        return fingerprint.prints
    ticks_s = np.arange(times_s[0], times_s[-1] + 0.02, 1 / TICKS_PER_S)
    return fingerprint.prints[np.searchsorted((times_s[1:] + times_s[:-1]) / 2, ticks_s)]


def changes(prints: NDArray[np.uint8], stride: int = 1) -> Vectors:
    """What changes from each tick to a little later. Takes from one fixed camera share a picture, but not this."""
    change = prints[CHANGE_TICKS::stride].astype(np.float32) - prints[:-CHANGE_TICKS:stride]
    width, height = PRINT_SIZE
    pooled = change.reshape(-1, height // 2, 2, width // 2, 2).mean(axis=(2, 4)).reshape(-1, width * height // 4)
    return _unit(pooled) * (np.abs(pooled).max(axis=1, keepdims=True, initial=0) > 0.9)


def key_stride(ticks: int) -> int:
    """One side of a search needs only every few ticks, since the other has them all."""
    return min(TICKS_PER_S, max(2, ticks // 24))


class Shared(NamedTuple):
    """A stretch of two videos, in seconds from the first tick of each."""

    start_s: float
    other_start_s: float
    length_s: float


def shared_stretch(one: NDArray[np.uint8], other: NDArray[np.uint8], tick: int, other_tick: int) -> Shared | None:
    """Where two videos go on alike around a pair of ticks that looked alike, if they do."""
    reach = SHARED_S * TICKS_PER_S
    before = min(tick, other_tick, reach)
    after = min(len(one) - tick, len(other) - other_tick, reach)
    if before + after < min(2 * TICKS_PER_S, 0.7 * min(len(one), len(other))):
        return None
    first, second = (
        prints[at - before : at + after].astype(np.float32) for prints, at in ((one, tick), (other, other_tick))
    )
    if np.median((_unit(first) * _unit(second)).sum(axis=1)) < SAME_PICTURE:
        return None
    # A trim shifts the instants by up to half a tick, which a neighbour's print makes up for.
    shifted = [second[1:-1], (second[1:-1] + second[:-2]) / 2, (second[1:-1] + second[2:]) / 2]
    motions = [_unit((each - each.mean(axis=0)).ravel()) for each in (first[1:-1], *shifted)]
    if max(motions[0] @ each for each in motions[1:]) < SAME_MOTION:
        return None
    # Something moves at the ticks themselves, so the stretch begins shortly before them.
    before = min(before, 2 * TICKS_PER_S - min(after, TICKS_PER_S))
    return Shared(*(ticks / TICKS_PER_S for ticks in (tick - before, other_tick - before, before + after - 1)))


class Scene(NamedTuple):
    # The background at a few moments, without its broad shading, which unrelated places share.
    places: Vectors
    looks: Vectors


def scene_of(fingerprint: Fingerprint) -> Scene:
    prints = fingerprint.prints
    moments = np.array_split(prints, min(MOST_SCENES, len(prints) // (5 * TICKS_PER_S) + 1)) if len(prints) else []
    places = np.array([np.median(each, axis=0) for each in moments], np.float32).reshape(-1, *PRINT_SIZE[::-1])
    edges = [
        np.diff(places, axis=axis).reshape(len(places), np.prod(PRINT_SIZE) - PRINT_SIZE[axis - 1]) for axis in (1, 2)
    ]
    return Scene(_unit(np.concatenate(edges, axis=1)), fingerprint.looks.astype(np.float32))


def same_people(one: Scene, other: Scene, *, studio: bool) -> bool:
    alone = min(len(one.looks), len(other.looks)) == 1
    least = SAME_LOOK_IN_STUDIO if studio else SAME_LOOK_ALONE if alone else SAME_LOOK
    return bool((one.looks @ other.looks.T).max(initial=0) >= least)
