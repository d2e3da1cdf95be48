"""Prediction on a video file or a folder of frames, whose people are followed as in ingest."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate.catalog.videos import Video
from curate.footage.encoding import write_mp4
from curate.footage.picture import Picture
from curate.footage.reader import open_reader
from curate.predict.drawing import annotated
from curate.predict.judging import Judge
from curate.predict.options import Segment
from curate.predict.verdicts import Verdict
from curate.samples.slicing import Clock, Times, Window, slice_track
from curate_schemas.progress import progress
from curate_schemas.track import Track

MOST_ANNOTATED_FPS = 30.0


@dataclass(frozen=True)
class Followed:
    """A video and the people in it, by their numbers."""

    video: Video
    frames_s: Times
    tracks: dict[int, Track]

    @cached_property
    def name(self) -> str:
        return Path(self.video.path).name


Judged = dict[int, list[tuple[Window, Verdict]]]


def judge_recording(followed: Followed, judge: Judge) -> Judged:
    """Every window of every track."""
    every = judge.sampling.model_copy(update={"max_per_track": sys.maxsize})
    clock = Clock.of(followed.frames_s, every)
    windows = {number: slice_track(track, clock, every) for number, track in followed.tracks.items()}
    wanted, beliefs = [window for each in windows.values() for window in each], defaultdict(list)
    with (
        open_reader(Path(followed.video.path), followed.video.fps) as reader,
        progress(f"Predicting in {followed.name}", len(wanted)) as advance,
    ):
        for track, belief in judge.beliefs(wanted, list(followed.tracks.values()), reader.geometry, reader.pictures_at):
            beliefs[track].append(belief)
            advance(1)
    return {
        number: list(zip(windows[number], judge.verdicts(beliefs[track]), strict=True))
        for number, track in followed.tracks.items()
    }


def write_annotated(path: Path, followed: Followed, timeline: Sequence[Segment], judge: Judge) -> None:
    """At an even rate, so that a time in the timeline is the same time in a player."""
    frames_s = followed.frames_s
    fps = min(MOST_ANNOTATED_FPS, (len(frames_s) - 1) / frames_s[-1] if frames_s[-1] else 1)
    ticks_s = np.arange(round(frames_s[-1] * fps) + 1) / fps
    shown_s = frames_s[np.searchsorted((frames_s[1:] + frames_s[:-1]) / 2, ticks_s)].tolist()
    numbers = np.array(list(followed.tracks), int)
    starts_s, ends_s = np.reshape([(each.start_s, each.end_s) for each in followed.tracks.values()], (-1, 2)).T
    by_track = defaultdict(list)
    for segment in timeline:
        by_track[segment.track].append(segment)

    def drawn(pictures: Iterator[Picture], advance: Callable[[float], None]) -> Iterator[NDArray[np.uint8]]:
        for picture in pictures:
            time_s, marks = picture.time_s, []
            for number in numbers[(starts_s <= time_s) & (time_s <= ends_s)].tolist():
                # The last few instants of a track fill no window, and keep the label before them.
                said = next((each for each in reversed(by_track[number]) if each.start_s <= time_s), None)
                said = said if said and time_s <= said.end_s + 5 / judge.sampling.frames_per_s else None
                marks.append(judge.mark(number, followed.tracks[number].boxes_at(np.array([time_s]))[0], said))
            yield annotated(picture, marks)
            advance(1)

    with (
        open_reader(Path(followed.video.path), followed.video.fps) as reader,
        progress(f"Annotating {followed.name}", len(shown_s)) as advance,
    ):
        write_mp4(path, drawn(reader.pictures_at(shown_s), advance), fps)
