"""Whether two stretches of footage are the same frames, judged on the footage itself.

Fingerprints are too coarse to tell a copy from another actor who makes the same move before the same camera.
"""

from itertools import takewhile

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.picture import pixel_box, resized, size_with_area
from curate.footage.reader import Reader
from curate.footage.shots import content_box
from curate_schemas.errors import CurateError

SIZE = (96, 72)
LONGEST_S = 2.5
# How far fingerprints may be out of step.
SLACK_S = 0.15
# Brightness levels that compression alone can change.
NOISE = 1.5
SAME_FRAMES = 0.76

Stretch = tuple[NDArray[np.float64], NDArray[np.float32]]


def read_stretch(reader: Reader, start_s: float, length_s: float) -> Stretch:
    """Each frame's time from `start_s`, and the outlines in its picture, without bars."""
    end_s = start_s + min(length_s, LONGEST_S)
    size = size_with_area(reader.geometry.width, reader.geometry.height, 4 * SIZE[0] * SIZE[1])
    pictures = takewhile(lambda picture: picture.time_s <= end_s, reader.pictures(start_s))
    seen = [(picture.time_s - start_s, picture.gray(size)) for picture in pictures]
    if not seen:
        raise CurateError(f"{reader.path} no longer has frames at {start_s:.1f} s.", remedy="Ingest it again.")
    times_s, grays = zip(*seen, strict=True)
    left, top, right, bottom = pixel_box(content_box(np.max(grays, axis=0)), grays[0].shape)
    small = [resized(gray[top:bottom, left:right], SIZE).astype(np.float32) for gray in grays]
    # Two people in one spot darken it alike, and differ in their outlines.
    outlines = [(cv2.blur(each, (2, 2)) - cv2.blur(each, (7, 7))).ravel() for each in small]
    return np.array(times_s), np.array(outlines)


def same_frames(one: Stretch, other: Stretch) -> bool:
    """Whether what moves in each frame of one is also in a frame of the other, at about that time."""
    (times_s, frames), (other_times_s, other_frames) = sorted((one, other), key=lambda each: len(each[0]))
    near = np.abs(times_s[:, None] - other_times_s) <= SLACK_S
    other_frames = other_frames * frames.std() / max(other_frames.std(), 1e-6)
    moving, other_moving = (_above_noise(each - np.median(each, axis=0)) for each in (frames, other_frames))
    energy, other_energy = ((each**2).sum(axis=1) for each in (moving, other_moving))
    alike = 2 * (moving @ other_moving.T) / np.maximum(energy[:, None] + other_energy, 1e-6)
    return bool(np.average(np.where(near, alike, 0).max(axis=1), weights=energy + 1e-6) >= SAME_FRAMES)


def _above_noise(change: NDArray[np.float32]) -> NDArray[np.float32]:
    return change - np.clip(change, -NOISE, NOISE)
