"""What is kept of a video's pictures to recognise its copies and its scene."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.picture import pixel_box
from curate_schemas.words import Box

PRINT_SIZE = (24, 18)


class Fingerprint(NamedTuple):
    times_s: NDArray[np.float64]
    # A tiny gray picture without its bars for each time, flattened.
    prints: NDArray[np.uint8]
    # The colours of the most prominent people.
    looks: NDArray[np.float16]

    def to_bytes(self) -> bytes:
        stored = io.BytesIO()
        for array in self:
            np.save(stored, array)
        return stored.getvalue()

    @classmethod
    def from_parts(cls, parts: Sequence[bytes]) -> "Fingerprint":
        files = [io.BytesIO(part) for part in parts]
        return cls(*(np.concatenate([np.load(file) for file in files]) for _ in cls._fields))


def tiny_print(thumb: NDArray[np.uint8], content: Box) -> NDArray[np.uint8]:
    left, top, right, bottom = pixel_box(content, thumb.shape)
    return cv2.resize(thumb[top:bottom, left:right], PRINT_SIZE, interpolation=cv2.INTER_AREA).ravel()
