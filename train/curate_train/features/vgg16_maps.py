"""VGG16's block4_pool maps of a sample's frames."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from curate_schemas.words import SAMPLE_FRAMES
from curate_train.features.frozen import FrozenExtractor
from curate_train.features.jitter import Moves, moved
from curate_train.pretrained.vgg16 import CELL_PIXELS, CHANNELS, VGG16_BLOCK4


class Vgg16Maps(FrozenExtractor):
    """The maps of every `step`th frame, shown to the network at `height` x `width`."""

    def __init__(self, height: int, width: int, step: int) -> None:
        super().__init__(VGG16_BLOCK4)
        self._size = (width, height)
        self._step = step
        self.key = f"{VGG16_BLOCK4.key}-{height}x{width}-step{step}"
        steps = len(range(0, SAMPLE_FRAMES, step))
        self.shape: tuple[int, ...] = (steps, height // CELL_PIXELS, width // CELL_PIXELS, CHANNELS)

    def __call__(self, frames: NDArray[np.uint8]) -> NDArray[np.float16]:
        shown = [
            Image.fromarray(frame).resize(self._size, Image.Resampling.BILINEAR) for frame in frames[:: self._step]
        ]
        (maps,) = self.forward(np.stack([np.asarray(frame) for frame in shown]))
        return maps.astype(np.float16)

    def moved(self, batch: NDArray[np.float16], moves: Moves) -> NDArray[np.float16]:
        """The cells change sides, which is only near to the maps of a mirror image. No shift reaches a cell."""
        return moved(batch, moves._replace(shifts=0 * moves.shifts))
