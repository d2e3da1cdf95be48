"""Samples of different tracks that show the same thing: repeated footage, or one person followed twice."""

from collections import defaultdict

import numpy as np

from curate.assist.evidence import Evidence, Results, whereabouts
from curate.assist.findings import Finding
from curate.assist.space import is_labelled
from curate_schemas.progress import counted

# The cosine of whole embeddings. Half of each is motion, so one place and person alone do not reach it.
SAME = 0.9


def check(evidence: Evidence) -> Results:
    space = evidence.space
    if space is None or space.tracks.max() == 0:
        yield "needs embedded samples of two tracks."
        return
    nearest = evidence.nearest.rows
    likeness = np.einsum("ij,ij->i", space.directions, space.directions[nearest])
    pairs = defaultdict(set)
    for row in np.flatnonzero(likeness >= SAME).tolist():
        one, other = sorted((row, int(nearest[row])))
        pairs[space.tracks[one], space.tracks[other]].add((one, other))
    for found in pairs.values():
        ones, others = ([space.samples[row] for row in rows] for rows in zip(*sorted(found), strict=True))
        labels = sorted({sample.label for sample in ones + others if is_labelled(sample)})
        if len(labels) > 1:
            score, advice = 0.85, f"They are labelled {' and '.join(labels)}: correct one."
        elif ones[0].group != others[0].group:
            score, advice = 0.7, "They are in different groups: reject one, or merge the groups."
        else:
            score, advice = 0.3 if labels else 0.1, "Reject one of each pair."
        yield Finding(
            "duplicate",
            score,
            list(dict.fromkeys(space.ids(row for pair in sorted(found) for row in pair))),
            f"{whereabouts(ones)} and {whereabouts(others)} have {counted(len(found), 'pair')} of near copies."
            f" {advice}",
        )
