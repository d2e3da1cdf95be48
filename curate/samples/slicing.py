"""Which windows of a track become samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.footage.clock import sampled_times
from curate.people.boxes import sizes
from curate_schemas.slicing import Sampling
from curate_schemas.track import Track
from curate_schemas.words import SAMPLE_FRAMES

Times = NDArray[np.float64]
Stretch = tuple[float, float]

STRIDE = SAMPLE_FRAMES // 2
# A track that lasts this share of a sample still gives one, from closer frames.
SHORTEST_SHARE = 0.6
# A step this many times the usual one is a gap in the footage.
GAP_STEPS = 2.6
# This many repeated frames in a row are a frozen picture.
FROZEN_INSTANTS = 5


class Clock(NamedTuple):
    """The times of all of a video's frames, and of those that stand for its instants."""

    frames_s: Times
    instants_s: Times

    @classmethod
    def of(cls, frames_s: Times, sampling: Sampling) -> "Clock":
        return cls(frames_s, sampled_times(frames_s, sampling.frames_per_s))


class Window(NamedTuple):
    track: Track
    times_s: Times
    # How much the person moves and changes shape in it.
    change: float


def _between(times_s: Times, start_s: float, end_s: float) -> Times:
    return times_s[np.searchsorted(times_s, start_s) : np.searchsorted(times_s, end_s, side="right")]


def slice_track(track: Track, clock: Clock, sampling: Sampling, labelled: Sequence[Stretch] = ()) -> list[Window]:
    """A track's samples, in order. Each has ten different frames of the track, and spans no gap or freeze.

    At most `max_per_track` are spread over the track. As many again may come from each `labelled` stretch,
    so that a short action in a long track is not passed over.
    """
    every = _windows(track, clock, sampling, track.start_s, track.end_s)
    chosen = spread(every, sampling.max_per_track)
    for start_s, end_s in labelled:
        if start_s <= track.start_s and track.end_s <= end_s:
            continue
        inside = [each for each in every if start_s <= each.times_s[0] and each.times_s[-1] <= end_s]
        inside = inside or _windows(track, clock, sampling, max(start_s, track.start_s), min(end_s, track.end_s))
        chosen += spread(inside, sampling.max_per_track)
    return list({each.times_s.tobytes(): each for each in sorted(chosen, key=lambda each: each.times_s[0])}.values())


def nearest_windows(track: Track, clock: Clock, sampling: Sampling, moments_s: Sequence[float]) -> list[Window]:
    """For each moment, the track's window whose middle is nearest."""
    every = _windows(track, clock, sampling, track.start_s, track.end_s) if moments_s else []
    middles_s = np.array([each.times_s.mean() for each in every])
    return [every[np.abs(middles_s - moment_s).argmin()] for moment_s in moments_s if every]


def _windows(track: Track, clock: Clock, sampling: Sampling, start_s: float, end_s: float) -> list[Window]:
    instants_s = _between(clock.instants_s, start_s, end_s)
    candidates = [instants_s[first:][:SAMPLE_FRAMES] for first in range(0, len(instants_s) - SAMPLE_FRAMES + 1, STRIDE)]
    frames_s = _between(clock.frames_s, start_s, end_s)
    if not candidates and len(frames_s) >= SAMPLE_FRAMES:
        long_enough = frames_s[-1] - frames_s[0] >= SHORTEST_SHARE * (SAMPLE_FRAMES - 1) / sampling.frames_per_s
        # A clip that someone has already cut to one sample is taken as it is.
        if long_enough or len(frames_s) == len(clock.frames_s):
            candidates = [frames_s[np.linspace(0, len(frames_s) - 1, SAMPLE_FRAMES).round().astype(int)]]

    windows = []
    for times_s in candidates:
        steps_s = np.diff(times_s)
        instants = instants_between(track, times_s[0], times_s[-1])
        repeats = (instants["motion"][1:] == 0).tobytes()
        frozen = b"\1" * min(FROZEN_INSTANTS, max(1, len(repeats))) in repeats
        if steps_s.max() <= GAP_STEPS * max(np.median(steps_s), 1 / sampling.frames_per_s) and not frozen:
            shape = np.log(np.maximum(sizes(instants["box"]), 1e-3))
            windows.append(Window(track, times_s, float(instants["motion"].mean() + 0.1 * np.ptp(shape, axis=0).sum())))
    return windows


def instants_between(track: Track, start_s: float, end_s: float) -> NDArray[np.void]:
    """The track's instants that cover a stretch of it."""
    first = max(0, int(np.searchsorted(track.times_s, start_s, side="right")) - 1)
    return track.instants[first : np.searchsorted(track.times_s, end_s) + 1]


def spread(windows: Sequence[Window], most: int) -> list[Window]:
    """At most this many of the windows, which are in order of time: from each equal run, the one that changes most."""
    if len(windows) <= most:
        return list(windows)
    runs = np.array_split(np.arange(len(windows)), most) if most else []
    return [max((windows[index] for index in run), key=lambda each: each.change) for run in runs]
