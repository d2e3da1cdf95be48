"""Prediction on a camera or a stream: at each keyframe, every person's last ten instants are judged."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from curate.footage.capture import Capture
from curate.footage.glances import Glance
from curate.footage.shots import content_box, with_cuts
from curate.ingest.scanning import LONGEST_PART_S
from curate.people.detectors import Detector
from curate.people.following import Follower
from curate.predict.drawing import annotated
from curate.predict.judging import Judge
from curate.predict.options import LiveFigures, Segment
from curate.predict.verdicts import Belief, segments
from curate.samples.slicing import Window
from curate_schemas.track import Track
from curate_schemas.words import SAMPLE_FRAMES

# Enough of a person's beliefs to smooth the last.
RECENT_BELIEFS = 8
# The lag is reported over this many of the last instants, which bounds memory.
LAGS_KEPT = 100_000


class Watcher:
    """Iterating gives each instant, drawn, as soon as it is labelled."""

    def __init__(self, capture: Capture, detector: Detector, judge: Judge, pool: Executor) -> None:
        self._capture, self._detector, self._judge, self._pool = capture, detector, judge, pool
        self._beliefs: dict[int, list[Belief]] = defaultdict(list)
        self._next_number = count(1)
        self._lags_s: deque[float] = deque(maxlen=LAGS_KEPT)
        self._handled = 0

    def __iter__(self) -> Iterator[tuple[float, NDArray[np.uint8]]]:
        take = None
        for glance in with_cuts(self._capture):
            # A follower remembers its whole shot, so a shot without end is broken off now and then.
            if take and (glance.after_cut or not glance.usable or glance.time_s - take.start_s > LONGEST_PART_S):
                take.follower.finish()
                yield from self._labelled(take, ended=True)
                take = None
            if not glance.usable:
                yield self._done(glance, annotated(glance.picture, []))
                continue
            take = take or _Take(Follower(self._detector, self._pool, live=True), glance.time_s)
            take.follower.add(glance)
            take.unshown.append(glance)
            if take.follower.settled_s >= take.unshown[0].time_s:
                yield from self._labelled(take)
        if take:
            take.follower.finish()
            yield from self._labelled(take, ended=True)

    def _labelled(self, take: "_Take", *, ended: bool = False) -> Iterator[tuple[float, NDArray[np.uint8]]]:
        ready = [each for each in take.unshown if ended or each.time_s <= take.follower.settled_s]
        if not ready:
            return
        take.unshown = take.unshown[len(ready) :]
        pictures = {each.time_s: each.picture for each in (*take.shown, *ready)}
        take.shown.extend(ready)
        content, tracks = content_box(ready[-1].gray), {}
        for person, instants in take.follower.latest(max(SAMPLE_FRAMES, len(ready))):
            number = take.numbers[person] = take.numbers.get(person) or next(self._next_number)
            tracks[Track("", 0, instants, content)] = number
        windows = [
            Window(track, times_s, 0)
            for track, number in tracks.items()
            if len(times_s := track.times_s[-SAMPLE_FRAMES:]) == SAMPLE_FRAMES
            and times_s[0] in pictures
            and all(last.end_s < times_s[-1] for last in self._beliefs[number][-1:])
        ]
        geometry = ready[-1].picture.geometry
        for track, belief in self._judge.beliefs(windows, [*tracks], geometry, partial(map, pictures.__getitem__)):
            self._beliefs[tracks[track]].append(belief)
        recent = {number: self._beliefs[number][-RECENT_BELIEFS:] for number in tracks.values()}
        said = {number: self._judge.verdicts(beliefs)[-1] for number, beliefs in recent.items() if beliefs}
        for glance in ready:
            marks = [
                self._judge.mark(number, track.boxes_at(np.array([glance.time_s]))[0], said.get(number))
                for track, number in tracks.items()
                if track.start_s <= glance.time_s <= track.end_s
            ]
            yield self._done(glance, annotated(glance.picture, marks))

    def _done(self, glance: Glance, pixels: NDArray[np.uint8]) -> tuple[float, NDArray[np.uint8]]:
        glance.picture.forget_rgb()
        self._handled += 1
        self._lags_s.append(time.monotonic() - self._capture.started - glance.time_s)
        return glance.time_s, pixels

    def timeline(self, name: str) -> list[Segment]:
        judged = {number: self._judge.verdicts(beliefs) for number, beliefs in sorted(self._beliefs.items())}
        return [segment for number, each in judged.items() for segment in segments(name, number, each)]

    def figures(self) -> LiveFigures:
        lag_s = float(np.quantile(self._lags_s, 0.95)) if self._lags_s else 0.0
        return LiveFigures(self._capture.instants, self._handled, round(lag_s, 3))


class _Take:
    """An unbroken run of usable instants."""

    def __init__(self, follower: Follower, start_s: float) -> None:
        self.follower, self.start_s = follower, start_s
        self.numbers: dict[object, int] = {}
        self.unshown: list[Glance] = []
        # A window reaches back into what has been shown.
        self.shown: deque[Glance] = deque(maxlen=2 * SAMPLE_FRAMES)
