"""What binds a group to a split before any ratio counts: a table's pins, and earlier versions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from curate.catalog.assignments import Assignment
from curate.catalog.samples import Sample
from curate.catalog.videos import Video
from curate_schemas.words import SPLITS, Split


class Stretch(NamedTuple):
    video_id: str
    start_s: float = 0.0
    end_s: float = math.inf


class Ties(NamedTuple):
    """One group's stretches of video, and every split that any of them is pinned to or has been in."""

    stretches: set[Stretch]
    pinned: set[Split]
    kept: set[Split]


def most_exposed(splits: Iterable[Split]) -> Split:
    return min(splits, key=SPLITS.index)


def group_ties(samples: Iterable[Sample], videos: Sequence[Video], kept: Iterable[Assignment]) -> dict[str, Ties]:
    """The ties of each group that has one of the samples. `videos` includes removed ones, which runs have seen."""
    by_id = {video.id: video for video in videos}
    members, history = defaultdict(list), defaultdict(list)
    for video in videos:
        members[video.group_name].append(video)
    for assignment in kept:
        history[assignment.video_id].append(assignment)

    ties: dict[str, Ties] = defaultdict(lambda: Ties(set(), set(), set()))
    for (group, name), sample in {(s.group, by_id[s.video_id].group_name): s for s in samples}.items():
        for video in members[name]:
            stretch = Stretch(video.id)
            if video.block_s and video.id == sample.video_id:
                block = int(sample.start_s / video.block_s)
                stretch = Stretch(video.id, block * video.block_s, (block + 1) * video.block_s)
            # A removed copy has no blocks: all of it binds each block, and no block speaks for all of it.
            if not video.block_s or video.id == sample.video_id:
                ties[group].stretches.add(stretch)
            if video.pinned_split and video.status != "removed":
                ties[group].pinned.add(video.pinned_split)
            ties[group].kept.update(
                old.split for old in history[video.id] if old.start_s < stretch.end_s and stretch.start_s < old.end_s
            )
    return dict(ties)


def assignments_to_keep(ties: Mapping[str, Ties], splits: Mapping[str, Split]) -> list[Assignment]:
    return [Assignment(*stretch, split) for group, split in splits.items() for stretch in sorted(ties[group].stretches)]
