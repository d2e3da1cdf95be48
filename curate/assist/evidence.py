"""What the audit's checks are given."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from curate.assist.findings import Finding
from curate.assist.neighbours import Nearest, nearest_outside
from curate.assist.sentences import Describe
from curate.assist.space import Space, is_labelled, unit
from curate.catalog.classes import ActionClass
from curate.catalog.samples import Sample
from curate.catalog.videos import Video
from curate_train.analysis.comparing import HardSample

NEIGHBOUR_AXES = 96


def whereabouts(samples: Sequence[Sample]) -> str:
    """Of samples of one video: 'a.mp4, 1.0 to 4.5 s'."""
    start_s, end_s = min(each.start_s for each in samples), max(each.end_s for each in samples)
    return f"{PurePath(samples[0].video).name}, {start_s:.1f} to {end_s:.1f} s"


@dataclass(frozen=True)
class Evidence:
    # Live and not rejected, in the order of video, track and time.
    samples: Sequence[Sample]
    # Those of them that are embedded, if any is.
    space: Space | None
    classes: Sequence[ActionClass]
    videos: Mapping[str, Video]
    version: str
    # The version's split of each of its samples.
    splits: Mapping[str, str]
    read_frames: Callable[[Sample], NDArray[np.uint8]]
    describe: Describe
    # The samples that most runs get wrong, by today's labels.
    hard: Mapping[str, HardSample]
    # Those whose label a person has decided with a doubt of it in view.
    settled: Set[str]

    @cached_property
    def labelled(self) -> list[Sample]:
        return list(filter(is_labelled, self.samples))

    @cached_property
    def nearest(self) -> Nearest:
        """For each embedded sample, the most alike of another track."""
        assert self.space
        return nearest_outside(unit(self.space.vectors.action[:, :NEIGHBOUR_AXES]), self.space.tracks)


# A check gives findings, and in a sentence anything that it lacks.
Results = Iterator[Finding | str]
