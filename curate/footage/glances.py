"""The sampled instants of a video, each with the small pictures that cuts and motion are judged on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.clock import is_sampled
from curate.footage.picture import Picture, resized, size_with_area
from curate_schemas.words import SAMPLE_FRAMES

GRAY_PIXELS = 480 * 270
THUMB_SIZE = (64, 48)
# A picture whose brightest cells are this dark, or that is this even, shows nothing.
BLANK_BRIGHTNESS = 14
BLANK_CONTRAST = 2.0


@dataclass(eq=False)
class Glance:
    picture: Picture
    frame: int
    gray: NDArray[np.uint8]
    thumb: NDArray[np.uint8]
    contrast: float
    # The first of its shot.
    after_cut: bool = False

    @property
    def time_s(self) -> float:
        return self.picture.time_s

    @property
    def usable(self) -> bool:
        blank = self.contrast < BLANK_CONTRAST or self.thumb.max() < BLANK_BRIGHTNESS
        return not (self.picture.damaged or blank)


def glance_at(picture: Picture, frame: int) -> Glance:
    width, height = picture.geometry[:2]
    gray = picture.gray(size_with_area(width, height, min(GRAY_PIXELS, width * height)))
    thumb = resized(gray, THUMB_SIZE)
    return Glance(picture, frame, gray, thumb, float(cv2.meanStdDev(thumb)[1][0, 0]))


def sampled_glances(
    pictures: Iterable[Picture], frames_per_s: float, first_frame: int = 0, before_s: float = -1.0
) -> Iterator[Glance]:
    """A glance at each picture that stands for an instant.

    `first_frame` and `before_s`, the time of the frame before it, let a reading go on from the middle.
    """
    held, frame, instants = None, first_frame, 0
    for picture in pictures:
        if held is not None:
            # Damage between two instants must still end the tracks.
            if is_sampled(before_s, held.time_s, picture.time_s, frames_per_s) or held.damaged:
                instants += 1
                yield glance_at(held, frame)
            before_s, frame = held.time_s, frame + 1
        held = picture
    # A clip shorter than a sample needs every frame that it has.
    if held and (
        instants < SAMPLE_FRAMES or is_sampled(before_s, held.time_s, 2 * held.time_s - before_s, frames_per_s)
    ):
        yield glance_at(held, frame)
