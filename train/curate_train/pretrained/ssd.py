"""SSD MobileNet, the original study's detector, from a .tflite file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_train.pretrained.detr import Detector
from curate_train.pretrained.tflite import LiteNetwork

SSD_SIZE = 300
PERSON = 0


def load_ssd(path: Path) -> Detector:
    """A detector for 300x300 frames, which any number of threads can call at once, on a core each."""
    remedy = f"Name the .tflite file of a quantised COCO SSD MobileNet for {SSD_SIZE}x{SSD_SIZE} pictures."
    network = LiteNetwork(path, "the detector", remedy)
    # Boxes, classes, scores and their count, in that order.
    ranks = list(map(len, network.output_shapes))
    if network.inputs != [((1, SSD_SIZE, SSD_SIZE, 3), np.uint8)] or ranks != [3, 2, 2, 1]:
        raise CurateError(f"{path} is a .tflite model, but not an SSD detector.", remedy)

    def detect_one(frame: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        boxes, classes, scores, count = network(frame)
        people = (classes == PERSON) & (np.arange(len(classes)) < count)
        return np.where(people, scores, 0), np.where(people[:, None], boxes[:, [1, 0, 3, 2]].clip(0, 1), 0)

    def detect(frames: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        scores, boxes = zip(*map(detect_one, frames), strict=True)
        return np.stack(scores), np.stack(boxes)

    return detect
