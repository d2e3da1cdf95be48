"""Which frames stand for evenly spaced instants."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# At 30 frames a second every other tick lies exactly between two frames. Leaning to the earlier one by more
# than a container's rounding makes the choice the same in every container.
LEAN_S = 1.5e-3


def is_sampled(before_s: ArrayLike, time_s: ArrayLike, after_s: ArrayLike, frames_per_s: float) -> NDArray[np.bool_]:
    """Whether a frame is the nearest to some tick, given the times of its neighbours.

    Ticks count from the start of the video, so nothing drifts, and a slow source never repeats a frame.
    """
    first, last = (np.add(time_s, side) / 2 + LEAN_S for side in (before_s, after_s))
    return np.floor(last * frames_per_s) > np.floor(first * frames_per_s)


def sampled_times(frame_times_s: NDArray[np.float64], frames_per_s: float) -> NDArray[np.float64]:
    """The times of the frames that `is_sampled` picks from a whole video."""
    if len(frame_times_s) < 2:
        return frame_times_s
    padded = np.concatenate([[-1.0], frame_times_s, [2 * frame_times_s[-1] - frame_times_s[-2]]])
    return frame_times_s[is_sampled(padded[:-2], frame_times_s, padded[2:], frames_per_s)]
