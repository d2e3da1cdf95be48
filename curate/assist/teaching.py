"""Choosing the samples whose labels would teach the classifier most."""

import numpy as np

from curate.assist.learning import Beliefs
from curate.assist.ridge import CAUTIOUS
from curate.assist.space import Indices, Space, highest

CANDIDATES = 800
PER_TRACK = 2


def _worth(beliefs: Beliefs, rows: Indices) -> np.ndarray:
    """High where the two likeliest answers are close, and where the likely answers have few labels."""
    probabilities = beliefs.probabilities[rows]
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return (1.02 - first + second) * (probabilities @ (1 / np.sqrt(1 + beliefs.taught)))


def _places_in_track(tracks: Indices) -> Indices:
    order = np.argsort(tracks, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(tracks[order], tracks[order])
    return places


def most_teaching(space: Space, beliefs: Beliefs, open_rows: Indices, size: int) -> Indices:
    """Each is the one that settles most doubt about the unsure samples, once those before it are answered.

    A near copy of an earlier choice settles nothing more, which makes a page varied.
    """
    ranked = open_rows[highest(_worth(beliefs, open_rows), len(open_rows))]
    # One long track cannot fill the candidates, nor a page, while others are waiting.
    turns = _places_in_track(space.tracks[ranked]) // (2 * PER_TRACK)
    rows = ranked[np.argsort(turns, kind="stable")[: max(size, CANDIDATES)]]
    vectors, tracks = space.vectors.action[rows], space.tracks[rows]
    worth = _worth(beliefs, rows).astype(np.float32)
    shared = vectors @ beliefs.doubt @ vectors.T
    taken = np.zeros(len(rows))
    chosen = []
    for _ in range(min(size, len(rows))):
        gains = worth * (np.square(shared) @ worth) / (shared.diagonal() + CAUTIOUS.kernel)
        turn = np.floor(taken / PER_TRACK)
        best = int(np.argmax(np.where(turn == turn.min(), gains, -1)))
        shared -= np.outer(shared[best], shared[best] / (shared[best, best] + CAUTIOUS.kernel))
        taken[tracks == tracks[best]] += 1
        taken[best] = np.inf
        chosen.append(best)
    return rows[chosen]
