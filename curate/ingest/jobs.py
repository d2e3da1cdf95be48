"""The work on one video. It never opens the catalog, so it runs alike in a thread and on another machine."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.catalog.imports import Labelled
from curate.catalog.samples import Cut, NewSample, filmstrip_path
from curate.catalog.videos import Part, Video
from curate.footage.picture import Geometry, Picture
from curate.footage.reader import Reader, open_reader
from curate.ingest.scanning import Position, Scanned, scan
from curate.people.detectors import NO_DETECTOR, load_detector
from curate.people.following import AHEAD, Follower
from curate.people.given import WHOLE_PICTURE, GivenBoxes, GivenFollower
from curate.samples.cutting import Plan, plan_samples, store_samples
from curate.samples.slicing import Clock, Stretch, Times, nearest_windows, slice_track, spread
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.track import Track


class Machine(NamedTuple):
    """What a job may use of the machine that it runs on."""

    detector_streams: int
    # 0 is one for each core.
    decoder_threads: int
    # Hears of each second of the video that is passed, and raises to stop the job.
    reached: Callable[[float], None]


class Found(NamedTuple):
    """A part of a video, ready for the catalog."""

    part: Part
    end: Position
    tracks: list[Track]
    names: dict[str, str]
    samples: list[NewSample]
    # What was lost to damage.
    losses: list[str]
    # Set on the last part.
    duration_s: float | None


class Recut(NamedTuple):
    samples: list[NewSample]
    retired: list[str]


@dataclass(frozen=True)
class Job:
    root: Path
    video: Video
    sampling: Sampling
    crop: Crop
    labelled: Sequence[Stretch]
    # Of what is still to be read, for progress.
    length_s: float

    def run(self, machine: Machine) -> Iterator[Found | Recut]:
        raise NotImplementedError

    def _plans(self, tracks: Sequence[Track], frames_s: Times, labelled: Mapping[str, Labelled]) -> list[Plan]:
        """The samples of one part. `labelled` adds stretches of single tracks to those of the whole video."""
        clock = Clock.of(frames_s, self.sampling)
        windows, decided = [], []
        for track in tracks:
            stretches, moments_s = labelled.get(track.id, Labelled([], []))
            windows += slice_track(track, clock, self.sampling, [*self.labelled, *stretches])
            decided += nearest_windows(track, clock, self.sampling, moments_s)
        if (rate := self.video.max_per_hour) is not None:
            allowed = math.ceil(rate * frames_s[-1] / 3600) - math.ceil(rate * frames_s[0] / 3600)
            windows = spread(sorted(windows, key=lambda window: window.times_s[0]), allowed)
        # A decision about an earlier sample has one to pass to, whatever the caps.
        distinct = {(each.track, each.times_s.tobytes()): each for each in windows + decided}
        return plan_samples(distinct.values(), tracks, Geometry(self.video.width, self.video.height), self.crop)

    def _open(self, machine: Machine) -> Reader:
        return open_reader(Path(self.video.path), self.video.fps, threads=machine.decoder_threads)

    @staticmethod
    def _pictures_at(
        machine: Machine, reader: Callable[[], Reader], held: Mapping[float, Picture], times_s: list[float]
    ) -> Iterator[Picture]:
        """Only those that are not `held` are decoded."""
        for time_s in times_s:
            machine.reached(time_s)
            yield held.get(time_s) or next(reader().pictures_at([time_s]))


@dataclass(frozen=True)
class ScanJob(Job):
    """Find the people in a video, from where an earlier job stopped, and cut their samples."""

    start: Position
    given: Mapping[str, GivenBoxes] | None = None

    def run(self, machine: Machine) -> Iterator[Found]:
        with ExitStack() as stack:
            reader = stack.enter_context(self._open(machine))
            pool = stack.enter_context(ThreadPoolExecutor(AHEAD + 1))
            second_reader = cache(lambda: stack.enter_context(self._open(machine)))

            def new_follower() -> Follower | GivenFollower:
                if self.given is not None or self.video.detector == NO_DETECTOR:
                    return GivenFollower(WHOLE_PICTURE if self.given is None else self.given)
                return Follower(load_detector(self.video.detector, machine.detector_streams), pool)

            rate, uncapped = self.sampling.frames_per_s, self.video.max_per_hour is None
            parts = scan(reader, self.video.id, self.start, rate, new_follower, machine.reached, cutting_all=uncapped)
            for part in parts:
                pictures_at = partial(self._pictures_at, machine, second_reader, part.held)
                frames_s = np.array(part.frame_times_s, "<f8")
                samples = store_samples(self.root, self._plans(part.tracks, frames_s, {}), pictures_at, reader.geometry)
                part.held.clear()
                stored = Part(float(frames_s[0]), frames_s.tobytes(), part.fingerprint().to_bytes())
                step_s = float(np.median(np.diff(frames_s[-10:]))) if len(frames_s) > 1 else 0.0
                duration_s = round(part.end.last_s + step_s, 6) if part.last else None
                yield Found(stored, part.end, part.tracks, part.names, samples, _losses(part, reader), duration_s)


def _losses(part: Scanned, reader: Reader) -> list[str]:
    damaged_s = np.array(part.damaged_s)
    stretches = np.split(damaged_s, np.flatnonzero(np.diff(damaged_s) > 1) + 1) if len(damaged_s) else []
    losses = [f"damaged from {each[0]:.1f} to {each[-1] + 0.1:.1f} s" for each in stretches]
    if part.last and reader.cut_short_s:
        losses.append(f"cut short at {part.end.last_s:.1f} s, with {reader.cut_short_s:.1f} s missing")
    elif part.last and reader.unmarked_loss:
        losses.append("some frames are missing or cannot be decoded")
    return losses


@dataclass(frozen=True)
class RecutJob(Job):
    """Bring a video's samples in line with the settings, from its stored tracks, and replace lost filmstrips."""

    tracks: Sequence[Track]
    parts_s: Sequence[Times]
    cuts: Sequence[Cut]
    decided: Mapping[str, Labelled]
    # False where the settings are as they were, so that samples are only added.
    replace: bool

    def run(self, machine: Machine) -> Iterator[Recut]:
        plans = [
            plan
            for frames_s in self.parts_s
            for plan in self._plans(
                [track for track in self.tracks if frames_s[0] <= track.start_s <= frames_s[-1]], frames_s, self.decided
            )
        ]
        # A crop that a person drew stays for as long as its frames are wanted.
        kept = {(cut.track_id, cut.times_s): cut for cut in self.cuts if cut.drawn or not self.replace}
        plans = [plan._replace(cut=kept.get((plan.cut.track_id, plan.cut.times_s), plan.cut)) for plan in plans]
        wanted = {plan.cut.sample_id for plan in plans}
        unwanted = [cut for cut in self.cuts if cut.sample_id not in wanted]
        if not self.replace:
            tracks = {track.id: track for track in self.tracks}
            plans += [Plan(cut, tracks[cut.track_id], 1) for cut in unwanted]
        whole = {cut.sample_id for cut in self.cuts if (self.root / filmstrip_path(cut.sample_id)).exists()}
        samples = []
        if plans := [plan for plan in plans if plan.cut.sample_id not in whole]:
            with self._open(machine) as reader:
                pictures_at = partial(self._pictures_at, machine, lambda: reader, {})
                samples = store_samples(self.root, plans, pictures_at, reader.geometry)
        yield Recut(samples, [cut.sample_id for cut in unwanted] if self.replace else [])
