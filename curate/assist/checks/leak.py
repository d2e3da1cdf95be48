"""Groups that show the same scene or person, and so can flatter a model from two sides of a split."""

from collections import defaultdict

import numpy as np

from curate.assist.evidence import Evidence, Results, whereabouts
from curate.assist.findings import Finding
from curate.assist.neighbours import nearest_outside
from curate.assist.space import Space, means, members, numbered, unit
from curate_schemas.words import SPLITS

# Two tracks must look alike against the rest of the project, and to X-CLIP outright: in a small project, everything
# that is not a film looks alike against the films.
SAME_LOOK, SAME_TO_XCLIP = 0.5, 0.7
SHOWN_PER_TRACK, MOST_PAIRS_SHOWN = 2, 12


def _named(splits: set[str]) -> str:
    return " and ".join(split for split in SPLITS if split in splits)


def check(evidence: Evidence) -> Results:
    sides, frozen = defaultdict[str, set[str]](set), defaultdict[tuple[str, str], list[str]](list)
    for sample in evidence.samples:
        if split := evidence.splits.get(sample.sample_id):
            sides[sample.group].add(split)
            frozen[sample.group, split].append(sample.sample_id)
    for group, splits in sides.items():
        if len(splits) > 1:
            yield Finding(
                "leak",
                1.0,
                [sample_id for split in sorted(splits) for sample_id in frozen[group, split][:MOST_PAIRS_SHOWN]],
                f"What is now the group {group} is in {_named(splits)} of {evidence.version}."
                " Make a new version with `curate split`.",
            )
    if (
        evidence.space is None
        or len({evidence.videos[each.video_id].group_name for each in evidence.space.samples}) < 2
    ):
        yield "needs embedded samples of two groups."
    else:
        yield from _look_alikes(evidence, evidence.space, sides)


def _look_alikes(evidence: Evidence, space: Space, sides: dict[str, set[str]]) -> Results:
    tracks = [[space.samples[row] for row in rows] for rows in members(space.tracks)]
    # Blocks of time share their video's scene by design, so a video's whole group is one owner.
    groups = [evidence.videos[track[0].video_id].group_name for track in tracks]
    nearest, likeness = nearest_outside(unit(means(space.vectors.look, space.tracks)), numbered(groups))
    videos = unit(means(space.vectors.video, space.tracks))
    alike = (likeness >= SAME_LOOK) & (np.einsum("ij,ij->i", videos, videos[nearest]) >= SAME_TO_XCLIP)
    pairs = defaultdict(list)
    for one in sorted(np.flatnonzero(alike).tolist(), key=lambda track: -likeness[track]):
        pairs[tuple(sorted((groups[one], groups[nearest[one]])))].append((one, int(nearest[one])))
    for names, found in pairs.items():
        one, other = found[0]
        splits = sides[tracks[one][0].group] | sides[tracks[other][0].group]
        straddles = len(splits) > 1
        sureness = (likeness[one] - SAME_LOOK) / (1 - SAME_LOOK)
        shown = (
            each for pair in found[:MOST_PAIRS_SHOWN] for track in pair for each in tracks[track][:SHOWN_PER_TRACK]
        )
        yield Finding(
            "leak",
            (0.75 if straddles else 0.5) + 0.25 * min(sureness, 1),
            list(dict.fromkeys(sample.sample_id for sample in shown)),
            f"The groups {' and '.join(names)} seem to share a scene or a person"
            + (f", and are in {_named(splits)} of {evidence.version}" if straddles else "")
            + f": see {whereabouts(tracks[one])} and {whereabouts(tracks[other])}. If so, merge them.",
            groups=list(names),
        )
