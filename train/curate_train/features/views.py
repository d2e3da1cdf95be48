"""The small forms of a sample that several models read: its pixels, its flow and its pose."""

from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_schemas.words import SAMPLE_FRAMES
from curate_train.device import cores
from curate_train.features.cache import Extractor
from curate_train.features.flow import COLUMNS, ROWS, sample_flow
from curate_train.features.frozen import MAX_STREAMS
from curate_train.features.jitter import Moves, moved
from curate_train.pretrained.movenet import JOINTS, MoveNet

Halves = NDArray[np.float16]

# For each joint, the place of its mirror image.
_OTHER_SIDE = [
    JOINTS.index(name.replace("left", "right") if "left" in name else name.replace("right", "left")) for name in JOINTS
]


class View(Extractor, Protocol):
    def moved(self, batch: Halves, moves: Moves) -> Halves:
        """What it would have made of these samples, shifted and mirrored."""


class LightExtractor:
    """One with nothing slow to load."""

    streams = min(cores(), MAX_STREAMS)

    def load(self) -> None:
        pass


class SmallFrames(LightExtractor):
    """The frames from 0 to 1. To decode a filmstrip at each epoch would take as long as a small network does."""

    def __init__(self, height: int, width: int, gray: bool = False) -> None:
        self.key = f"frames-{height}x{width}-{'gray' if gray else 'rgb'}"
        self.shape: tuple[int, ...] = (SAMPLE_FRAMES, height, width, 1 if gray else 3)

    def __call__(self, frames: NDArray[np.uint8]) -> Halves:
        small = [cv2.resize(frame, self.shape[2:0:-1], interpolation=cv2.INTER_AREA) for frame in frames]
        if self.shape[-1] == 1:
            small = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[..., None] for frame in small]
        return (np.stack(small) / np.float32(255)).astype(np.float16)

    def moved(self, batch: Halves, moves: Moves) -> Halves:
        return moved(batch, moves)


class Flow(LightExtractor):
    key = "flow-1"
    shape: tuple[int, ...] = (SAMPLE_FRAMES - 1, ROWS, COLUMNS, 2)

    def __call__(self, frames: NDArray[np.uint8]) -> Halves:
        return sample_flow(frames).astype(np.float16)

    def moved(self, batch: Halves, moves: Moves) -> Halves:
        batch = moved(batch, moves)
        batch[moves.flips, ..., 0] = -batch[moves.flips, ..., 0]
        return batch


class Pose(LightExtractor):
    """MoveNet's joints in every `step`th frame."""

    def __init__(self, movenet: MoveNet, step: int) -> None:
        self._movenet, self._step = movenet, step
        self.key = f"movenet-{movenet.sha256[:16]}-step{step}"
        self.shape: tuple[int, ...] = (len(range(0, SAMPLE_FRAMES, step)), len(JOINTS), 3)

    def __call__(self, frames: NDArray[np.uint8]) -> Halves:
        return self._movenet(frames[:: self._step]).astype(np.float16)

    def moved(self, batch: Halves, moves: Moves) -> Halves:
        """Only mirrored, since no model reads where in the crop a pose is."""
        return mirrored_joints(np.where(moves.flips[:, None, None, None], batch[:, :, _OTHER_SIDE], batch), moves)


def mirrored_joints(batch: Halves, moves: Moves) -> Halves:
    batch = batch.copy()
    batch[moves.flips, ..., 0] = 1 - batch[moves.flips, ..., 0]
    return batch
