"""MoveNet, which finds one person's joints, from a .tflite file."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.run import Choices
from curate_train.pretrained.tflite import LiteNetwork

MOVENET_VARIABLE = "CURATE_MOVENET"
NAME_MOVENET = (
    f"Name the .tflite file of MoveNet SinglePose (Lightning or Thunder) with --movenet, or set {MOVENET_VARIABLE}."
    " Google publishes it at https://www.kaggle.com/models/google/movenet."
)

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
JOINTS = ("nose", *(f"{side} {joint}" for joint in _PAIRED for side in ("left", "right")))
_ON_EACH_SIDE = (
    ("eye", "ear"),
    ("shoulder", "elbow"),
    ("elbow", "wrist"),
    ("shoulder", "hip"),
    ("hip", "knee"),
    ("knee", "ankle"),
)
_LIMBS = (
    *((f"{side} {start}", f"{side} {end}") for start, end in _ON_EACH_SIDE for side in ("left", "right")),
    *((f"left {joint}", f"right {joint}") for joint in ("shoulder", "hip")),
    *(("nose", f"{side} eye") for side in ("left", "right")),
)
# The skeleton, as pairs of places in JOINTS.
EDGES = tuple((JOINTS.index(start), JOINTS.index(end)) for start, end in _LIMBS)
# Below this confidence a joint is a guess: hidden, or outside the picture.
SEEN = 0.2


def named_movenet(path: Path | str | None = None) -> Path | None:
    """The file that an option names, or else the environment."""
    named = path or os.environ.get(MOVENET_VARIABLE)
    return Path(named).expanduser().absolute() if named else None


class MoveNet:
    """Any number of threads can call it at once."""

    def __init__(self, path: Path) -> None:
        self._network = network = LiteNetwork(path, "the pose network", NAME_MOVENET)
        shape, self._dtype = network.inputs[0]
        if network.output_shapes != [(1, 1, len(JOINTS), 3)] or shape != (1, shape[-2], shape[-2], 3):
            raise CurateError(f"{path} is a .tflite model, but not MoveNet SinglePose.", NAME_MOVENET)
        self._side = shape[1]
        self.sha256 = hashlib.sha256(network.content).hexdigest()

    def __call__(self, frames: NDArray[np.uint8]) -> NDArray[np.float32]:
        """For each RGB frame and joint: x and y as fractions of the frame, and a confidence from 0 to 1."""
        size = np.array(frames.shape[2:0:-1])
        # The network takes a square, and was not trained on stretched people.
        width, height = shown = (size * self._side / size.max()).round().astype(int)
        left, top = corner = (self._side - shown) // 2
        square = np.zeros((self._side, self._side, 3), self._dtype)
        joints = np.empty((len(frames), len(JOINTS), 3), np.float32)
        for frame, found in zip(frames, joints, strict=True):
            square[top : top + height, left : left + width] = cv2.resize(frame, (width, height))
            found[:] = self._network(square)[0][0][:, [1, 0, 2]]
        joints[..., :2] = (joints[..., :2] * self._side - corner) / shown
        return joints


def same_movenet(choices: Choices) -> MoveNet:
    """The network that a run was trained with: where it was then, or where the environment says it is now."""
    for path in (Path(choices.movenet or ""), named_movenet()):
        with suppress(CurateError):
            if path and path.is_file() and (found := MoveNet(path)).sha256 == choices.movenet_sha256:
                return found
    raise CurateError(
        f"This run reads pose with the MoveNet file {choices.movenet}, which is gone or has changed.",
        remedy=f"Put it back, or set {MOVENET_VARIABLE} to a copy of it. Its SHA-256 is {choices.movenet_sha256}.",
    )
