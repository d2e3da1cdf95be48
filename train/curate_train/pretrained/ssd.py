"""SSD MobileNet, the original study's detector, from a .tflite file."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_train.device import native_messages_hidden
from curate_train.pretrained.detr import Detector

SSD_SIZE = 300
PERSON = 0


def _interpreter(path: Path) -> Any:
    from ai_edge_litert.interpreter import Interpreter

    remedy = f"Name the .tflite file of a quantised COCO SSD MobileNet for {SSD_SIZE}x{SSD_SIZE} pictures."
    try:
        interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        interpreter.allocate_tensors()
    except OSError as error:
        raise CurateError(f"Cannot read the detector {path}: {error.strerror}.", remedy) from error
    except (ValueError, RuntimeError) as error:
        raise CurateError(f"{path} is not a .tflite model.", remedy) from error
    inputs = [(tuple(each["shape"]), each["dtype"]) for each in interpreter.get_input_details()]
    # Boxes, classes, scores and their count, in that order.
    ranks = [len(each["shape"]) for each in interpreter.get_output_details()]
    if inputs != [((1, SSD_SIZE, SSD_SIZE, 3), np.uint8)] or ranks != [3, 2, 2, 1]:
        raise CurateError(f"{path} is a .tflite model, but not an SSD detector.", remedy)
    return interpreter


def load_ssd(path: Path) -> Detector:
    """A detector for 300x300 frames, which any number of threads can call at once, on a core each."""
    local = threading.local()
    with native_messages_hidden():
        local.interpreter = _interpreter(path)

    def detect_one(frame: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        if not hasattr(local, "interpreter"):
            local.interpreter = _interpreter(path)
        interpreter = local.interpreter
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], frame[None])
        interpreter.invoke()
        boxes, classes, scores, count = (
            interpreter.get_tensor(each["index"])[0] for each in interpreter.get_output_details()
        )
        people = (classes == PERSON) & (np.arange(len(classes)) < count)
        return np.where(people, scores, 0), np.where(people[:, None], boxes[:, [1, 0, 3, 2]].clip(0, 1), 0)

    def detect(frames: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        scores, boxes = zip(*map(detect_one, frames), strict=True)
        return np.stack(scores), np.stack(boxes)

    return detect
