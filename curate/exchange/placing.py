"""From a file's own units to a video's: seconds of true frames, and fractions of the picture."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curate.catalog.videos import Video
from curate.exchange.annotations import Annotated, Person, Span
from curate.exchange.wording import Wording
from curate.ingest.statements import Claim
from curate.people.boxes import Boxes, clipped
from curate_schemas.errors import CurateError
from curate_schemas.words import WHOLE

# Cutting a stretch out of a video adds or loses about this much.
EXCERPT_TOLERANCE_S = 1.0


@dataclass
class Placed:
    """A person of a file, in a video."""

    times_s: NDArray[np.float64]
    boxes: Boxes
    # The first and last box hold for a while in a format with a reach.
    start_s: float
    end_s: float
    reach_s: float
    claims: list[Claim]

    def boxes_at(self, times_s: NDArray[np.float64]) -> Boxes:
        return np.stack([np.interp(times_s, self.times_s, side) for side in self.boxes.T], axis=1)


class Placer:
    def __init__(self, annotated: Annotated, video: Video, frames_s: NDArray[np.float64], wording: Wording) -> None:
        self._annotated, self._video, self._frames_s, self._wording = annotated, video, frames_s, wording
        self._offset_s = 0.0
        starts = [span.start for span in annotated.spans] + [person.marks[0].at for person in annotated.people]
        if annotated.excerpt_s and starts:
            first_s, last_s = annotated.excerpt_s
            if first_s <= min(starts) and video.duration_s <= last_s - first_s + EXCERPT_TOLERANCE_S:
                self._offset_s = first_s
        if starts and not self._is_in_video(min(starts)):
            raise CurateError(
                f"All that {annotated.file.name} says of {video.path} lies after its end, at {video.duration_s:.1f} s.",
                remedy="Name the video that was annotated with --videos.",
            )
        self.beyond_the_end = sum(not self._is_in_video(start) for start in starts)

    def _is_in_video(self, at: float) -> bool:
        rate = self._annotated.rate
        return at < len(self._frames_s) if rate == "frames" else at / rate - self._offset_s < self._video.duration_s

    def _seconds(self, at: ArrayLike) -> NDArray[np.float64]:
        if self._annotated.rate == "frames":
            return np.interp(np.asarray(at, float), np.arange(len(self._frames_s)), self._frames_s)
        return np.minimum(np.divide(at, self._annotated.rate) - self._offset_s, self._video.duration_s)

    def _stretch(self, start: float, end: float) -> tuple[float, float]:
        """From frame to frame, with the reach on either side."""
        reach_s, frames_s = self._annotated.reach_s, self._frames_s
        ends_s = self._seconds([start, end]) + np.array([-reach_s, reach_s])
        # The last keyframe that a video has room for speaks for the rest of it.
        if ends_s[1] + reach_s >= self._video.duration_s:
            ends_s[1] = frames_s[-1]
        first, last = np.interp(ends_s, frames_s, np.arange(len(frames_s))).round().astype(int)
        return float(frames_s[first]), float(frames_s[last])

    def claims(self, spans: Iterable[Span]) -> list[Claim]:
        claims = []
        for label, start, end, _ in spans:
            if (class_id := self._wording.class_id(label)) is not None and self._is_in_video(start):
                whole_video = (start, end) == (0, math.inf)
                claims.append(Claim(class_id, *((start, end) if whole_video else self._stretch(start, end))))
        return claims

    def people(self) -> list[Placed]:
        """Tracks with the same boxes are one person under several labels."""
        placed: dict[bytes, Placed] = {}
        for person in self._annotated.people:
            if self._wording.is_person(person) and self._is_in_video(person.marks[0].at):
                times_s, first = np.unique(self._seconds([mark.at for mark in person.marks]), return_index=True)
                boxes = self._boxes(person)[first]
                start_s, end_s = self._stretch(person.marks[0].at, person.marks[-1].at)
                new = Placed(times_s, boxes, start_s, end_s, self._annotated.reach_s, [])
                same = placed.setdefault(times_s.tobytes() + boxes.tobytes(), new)
                same.claims += self.claims(self._wording.spans_of(person))
        return list(placed.values())

    def _boxes(self, person: Person) -> Boxes:
        """The upright box around each mark's corners, which are turned in pixels so that they keep their shape."""
        annotated, shown = self._annotated, np.array([self._video.width, self._video.height])
        if annotated.size != "pixels" and min(annotated.size) < 1:
            raise CurateError(f"{annotated.file} gives its picture no size.", remedy="Export it again.")
        scale = 1 if annotated.size == "pixels" else shown / annotated.size
        corners = np.array([mark.box for mark in person.marks])[:, [[0, 1], [2, 1], [2, 3], [0, 3]]] * scale
        points = corners[..., 0] + 1j * corners[..., 1]
        pivots = points[:, :1] + annotated.pivot * (points[:, 2:3] - points[:, :1])
        turns = np.exp(1j * np.radians([[mark.degrees] for mark in person.marks]))
        turned = pivots + (points - pivots) * turns
        sides = [turned.real.min(axis=1), turned.imag.min(axis=1), turned.real.max(axis=1), turned.imag.max(axis=1)]
        return clipped(np.stack(sides, axis=1) / np.tile(shown, 2), WHOLE)
