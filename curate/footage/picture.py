"""One decoded frame as a player shows it: upright, with square pixels, progressive, in ordinary colours."""

import math
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from curate.footage.tone import HLG, PQ, tone_map
from curate_schemas.words import WHOLE, Box

_thread = threading.local()


class Geometry(NamedTuple):
    """The size as shown, and the steps that lead there from the stored pixels, in this order."""

    width: int
    height: int
    transposed: bool = False
    flip_across: bool = False
    flip_down: bool = False

    def upright(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if self.transposed:
            pixels = cv2.transpose(pixels)
        if self.flip_across:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.flip_down else pixels


def geometry_of(frame: VideoFrame, pixel_aspect: float) -> Geometry:
    width, height = round(frame.width * pixel_aspect), frame.height
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Geometry(width, height)
    # A stored point (x, y) is shown at (ax + cy, bx + dy).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return Geometry(height, width, True, c < 0, b < 0)
    return Geometry(width, height, False, a < 0, d < 0)


def size_with_area(width: float, height: float, pixels: float) -> tuple[int, int]:
    """The size of the same shape that has about this many pixels."""
    scale = math.sqrt(pixels / (width * height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def pixel_box(box: Sequence[float], shape: tuple[int, ...]) -> tuple[int, int, int, int]:
    """A box as left, top, right and bottom in an array's pixels: inside it, and never empty."""
    height, width = shape[:2]
    left, top = min(max(round(box[0] * width), 0), width - 1), min(max(round(box[1] * height), 0), height - 1)
    return left, top, max(round(box[2] * width), left + 1), max(round(box[3] * height), top + 1)


def resized(pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """Halving first avoids aliasing at a fraction of the cost of averaging over any other ratio."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
        pixels = cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


class Picture:
    """Pixels are converted only when asked for, since most frames are never looked at."""

    def __init__(self, frame: VideoFrame, time_s: float, geometry: Geometry, damaged: bool = False) -> None:
        self.time_s = time_s
        self.geometry = geometry
        # It follows a decoding error, and no keyframe has repaired the picture yet.
        self.damaged = damaged
        self._frame = frame
        self._rgb: NDArray[np.uint8] | None = None

    @property
    def stored_bytes(self) -> int:
        return sum(plane.buffer_size for plane in self._frame.planes)

    def gray(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        """The whole picture's brightness at a width and height, from 0 for black to 255."""
        frame = self._frame
        stored_size = size[::-1] if self.geometry.transposed else size
        if frame.format.name != "yuv420p" or frame.color_range == 2:
            return self.geometry.upright(resized(self._converted("gray"), stored_size))
        # Nearly all footage has this format, whose first plane is the brightness from 16 to 235.
        plane: Any = frame.planes[0]
        luma = np.frombuffer(plane, np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
        small = resized(self._progressive(luma), stored_size)
        return self.geometry.upright(cv2.addWeighted(small, 255 / 219, small, 0, -16 * 255 / 219))

    def rgb(self, size: tuple[int, int], box: Box = WHOLE) -> NDArray[np.uint8]:
        """A box inside the picture, scaled to a width and height."""
        whole = self._rgb
        if whole is None:
            whole = self._rgb = self.geometry.upright(self._converted("rgb24"))
        left, top, right, bottom = pixel_box(box, whole.shape)
        pixels = resized(whole[top:bottom, left:right], size)
        transfer = self._frame.color_trc
        return tone_map(pixels, transfer) if transfer in (PQ, HLG) else pixels

    def forget_rgb(self) -> None:
        """Free the converted pixels, which take twice the memory of the frame."""
        self._rgb = None

    def _converted(self, pixel_format: str) -> NDArray[np.uint8]:
        # Setting up a converter costs more than using it, and one cannot be shared between threads.
        converters: dict[str, Any] = _thread.__dict__
        if pixel_format not in converters:
            converters[pixel_format] = VideoReformatter()
        frame = converters[pixel_format].reformat(self._frame, format=pixel_format, threads=1)
        return self._progressive(frame.to_ndarray())

    def _progressive(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        # One field alone shows a single moment, so it has no comb.
        return pixels[::2] if self._frame.interlaced_frame else pixels
