"""Samples that are unlike every other track: a title, a poster, a false box, or just something rare."""

from collections import defaultdict

import numpy as np

from curate.assist.evidence import Evidence, Results, whereabouts
from curate.assist.findings import Finding
from curate.assist.space import is_labelled

FEWEST_TRACKS = 20
# Tukey's fence: this many times the spread of the middle half, above that half.
FENCE = 2.0


def check(evidence: Evidence) -> Results:
    space = evidence.space
    if space is None or space.tracks.max() + 1 < FEWEST_TRACKS:
        yield f"needs embedded samples of {FEWEST_TRACKS} tracks, to know what is usual."
        return
    nearest, (action, extent, *_) = evidence.nearest.rows, space.vectors
    # What is left of a sample once its neighbour has explained what it can.
    distances = np.sqrt((extent - np.einsum("ij,ij->i", action, space.directions[nearest]).clip(0) ** 2).clip(0))
    low, high = np.quantile(distances, [0.25, 0.75])
    beyond = (distances - high) / max(high - low, 0.1 * high, 1e-6)
    by_track = defaultdict(list)
    for row in np.flatnonzero(beyond > FENCE).tolist():
        by_track[space.tracks[row]].append(row)
    for rows in by_track.values():
        samples = [space.samples[row] for row in rows]
        yield Finding(
            "outlier",
            (0.6 - 0.7 / beyond[rows].max()) * (1 if any(map(is_labelled, samples)) else 0.4),
            space.ids(rows),
            f"{whereabouts(samples)} is unlike every other track. Reject it if it shows no person clearly.",
        )
