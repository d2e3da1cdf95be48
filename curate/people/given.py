"""People whose boxes are given rather than detected."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.footage.glances import Glance
from curate.people.boxes import Boxes, clipped
from curate.people.flow import Stir, stir_between
from curate.people.following import motion_in
from curate.people.phantoms import Followed
from curate_schemas.track import INSTANT
from curate_schemas.words import WHOLE


class GivenBoxes(NamedTuple):
    """One person in view without a break, from the first mark to the last. Boxes in between are interpolated."""

    # Rising frame numbers, counted from 0, or seconds.
    marks: NDArray[np.float64]
    boxes: Boxes
    in_seconds: bool = False


# For footage that is already cropped.
WHOLE_PICTURE = {"": GivenBoxes(np.array([0, np.inf]), np.array([WHOLE, WHOLE]))}


class GivenFollower:
    """Stands in for a `Follower`."""

    anyone_in_view = True

    def __init__(self, people: Mapping[str, GivenBoxes]) -> None:
        self._people = people
        self._last: Glance | None = None
        self._seen: list[tuple[float, int]] = []
        self._stirs: list[Stir] = []

    def add(self, glance: Glance) -> None:
        self._stirs.append(stir_between((self._last or glance).gray, glance.gray))
        self._seen.append((glance.time_s, glance.frame))
        self._last = glance

    def finish(self) -> list[Followed]:
        times_s, frames = np.array(self._seen).T
        followed = []
        for name, (marks, boxes, in_seconds) in self._people.items():
            now = times_s if in_seconds else frames
            chosen = np.flatnonzero((marks[0] <= now) & (now <= marks[-1]))
            if len(chosen) > 1:
                instants = np.zeros(len(chosen), INSTANT)
                instants["time_s"], instants["frame"], instants["confidence"] = times_s[chosen], frames[chosen], 1
                sides = [np.interp(now[chosen], marks, side) for side in boxes.T]
                instants["box"] = clipped(np.stack(sides, axis=1), WHOLE)
                stirs = [self._stirs[index] for index in chosen]
                instants["motion"] = list(map(motion_in, stirs, instants["box"].tolist()))
                followed.append(Followed(instants, name=name))
        return followed
