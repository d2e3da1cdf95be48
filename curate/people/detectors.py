"""The detectors that `--detector` names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError

DEFAULT_DETECTOR = "detr"
# Footage that is already cropped: the whole picture is the person.
NO_DETECTOR = "none"


@dataclass(frozen=True)
class Detector:
    # RGB frames in; scores and boxes out.
    network: Callable[[NDArray[np.uint8]], tuple[NDArray[np.float32], NDArray[np.float32]]]
    # A detection above `sure` can start a track, and one above `possible` can continue it.
    sure: float
    possible: float
    # Only above this is it believed of something small that never moves, or that overlaps a better detection.
    certain: float
    # The only side length that it takes, if it does not take any.
    side: int | None = None


def detector_name(typed: str) -> str:
    """`detr`, `none`, or the absolute path of an SSD file."""
    if typed.lower() in (DEFAULT_DETECTOR, NO_DETECTOR):
        return typed.lower()
    if not Path(typed).is_file():
        raise CurateError(
            f"There is no detector '{typed}'.",
            remedy="Choose detr, none, or the path of an SSD MobileNet .tflite file.",
        )
    return str(Path(typed).resolve())


@cache
def load_detector(name: str, streams: int) -> Detector:
    """A detector that `streams` threads can call at once."""
    if name == DEFAULT_DETECTOR:
        from curate_train.pretrained.detr import load_detr

        return Detector(load_detr(streams), sure=0.8, possible=0.25, certain=0.95)
    from curate_train.pretrained.ssd import SSD_SIZE, load_ssd

    return Detector(load_ssd(Path(name)), sure=0.5, possible=0.3, certain=0.6, side=SSD_SIZE)
