"""From a model's probabilities for one person's windows to steady labels, and to stretches of one label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.predict.options import UNSURE, Segment

# A window's weight in its neighbours' labels falls to nothing over this time.
SMOOTHING_S = 1.0


class Belief(NamedTuple):
    """What the model makes of one window."""

    start_s: float
    end_s: float
    probabilities: NDArray[np.float32]


class Verdict(NamedTuple):
    start_s: float
    end_s: float
    likeliest: str
    confidence: float
    # The likeliest class, or `unsure`.
    label: str


def verdicts(beliefs: Sequence[Belief], classes: Sequence[str], threshold: float) -> list[Verdict]:
    """A verdict for each of one person's windows, which are in order of time."""
    middles_s = np.array([(each.start_s + each.end_s) / 2 for each in beliefs])
    probabilities = np.array([each.probabilities for each in beliefs])
    found = []
    for belief, middle_s in zip(beliefs, middles_s, strict=True):
        near = slice(*np.searchsorted(middles_s, [middle_s - SMOOTHING_S, middle_s + SMOOTHING_S]))
        smoothed = np.average(probabilities[near], axis=0, weights=SMOOTHING_S - np.abs(middles_s[near] - middle_s))
        likeliest, confidence = classes[int(smoothed.argmax())], float(smoothed.max())
        label = likeliest if confidence >= threshold else UNSURE
        found.append(Verdict(belief.start_s, belief.end_s, likeliest, confidence, label))
    return found


def segments(video: str, track: int, judged: Sequence[Verdict]) -> list[Segment]:
    """One person's stretches of one label. They never overlap: two windows that differ share their overlap equally."""
    runs: list[list[Verdict]] = []
    for verdict in judged:
        if runs and runs[-1][-1].label == verdict.label and verdict.start_s <= runs[-1][-1].end_s:
            runs[-1].append(verdict)
        else:
            runs.append([verdict])
    found: list[Segment] = []
    for run in runs:
        start_s = run[0].start_s
        if found and start_s < found[-1].end_s:
            start_s = round(max((start_s + found[-1].end_s) / 2, found[-1].start_s), 6)
            found[-1] = found[-1]._replace(end_s=start_s)
        confidence = round(float(np.mean([each.confidence for each in run])), 4)
        found.append(Segment(video, track, start_s, run[-1].end_s, run[0].label, confidence))
    return found
