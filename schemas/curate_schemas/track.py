"""A track: one person followed through one shot."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from curate_schemas.words import WHOLE, Box

# Stored as these bytes in the catalog, so a change here is a change of format.
INSTANT = np.dtype(
    [
        ("time_s", "<f8"),
        ("frame", "<i4"),
        # x1, y1, x2, y2 as fractions of the picture as a player shows it.
        ("box", "<f4", (4,)),
        ("confidence", "<f4"),
        # How much the person's pixels changed since the instant before, from 0 to 1. Exactly 0: a repeated frame.
        ("motion", "<f4"),
        # How unsure the tracker is that this is still the same person, from 0 to 1.
        ("doubt", "<f4"),
    ]
)


@dataclass(frozen=True, eq=False)
class Track:
    video_id: str
    shot: int
    instants: NDArray[np.void]
    # The shot's picture without its black bars.
    content_box: Box = WHOLE

    @cached_property
    def id(self) -> str:
        seen = self.video_id.encode() + self.times_s.tobytes() + self.boxes.tobytes()
        return hashlib.sha256(seen).hexdigest()[:20]

    @property
    def times_s(self) -> NDArray[np.float64]:
        return self.instants["time_s"]

    @property
    def boxes(self) -> NDArray[np.float32]:
        return self.instants["box"]

    @property
    def start_s(self) -> float:
        return float(self.times_s[0])

    @property
    def end_s(self) -> float:
        return float(self.times_s[-1])

    def boxes_at(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """The box at each time, interpolated between instants and held beyond the ends."""
        return np.stack([np.interp(times_s, self.times_s, side) for side in self.boxes.T], axis=1)
