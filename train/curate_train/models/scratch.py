"""A small network on each gray frame under an LSTM, learned from nothing (Tatbak, 2020)."""

from typing import Any, ClassVar

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_schemas.version import Version
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES
from curate_train.features.jitter import draw_moves, moved
from curate_train.models.network import NetworkRecogniser
from curate_train.models.recipe import Cost, Recipe, tuned

SIZES = {"tuned": (64, 48), "paper": (CROP_HEIGHT, CROP_WIDTH)}


class Scratch(NetworkRecogniser):
    """The study gives 63,115,636 parameters and no layer sizes. `paper` has three convolutions of 32, 64 and 128
    maps, an LSTM of 272 and a dense layer of 256, which come within 0.1% of that.

    `tuned` has under a hundredth of the parameters. It sees the crops at 64x48, each with its difference from
    the one before, normalises its batches, and is shown each sample shifted and perhaps mirrored.
    """

    RECIPES: ClassVar = {
        "tuned": tuned(epochs=30, rate=2e-3, batch=16, patience=15),
        "paper": Recipe("sgd", "squared-error", epochs=40, rate=1e-3, batch=5),
    }
    COSTS: ClassVar = {"tuned": Cost(0, 0.01, 0.005, megabytes=10), "paper": Cost(0, 0.22, 0.06, megabytes=200)}

    def prepare(self, frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
        size = SIZES[self.recipe][::-1]
        grays = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames)
        return np.stack([cv2.resize(gray, size, interpolation=cv2.INTER_AREA) for gray in grays])[..., None]

    def jitter(self, inputs: NDArray[np.uint8], version: Version, rng: np.random.Generator) -> NDArray[np.uint8]:
        if self.recipe == "paper":
            return inputs
        return moved(inputs, draw_moves(version.record.augmentation, len(inputs), rng))

    def build(self) -> Any:
        from curate_train.backend import keras
        from curate_train.models.lstm_head import band_head, study_head
        from curate_train.models.trunks import convolved_frames, on_each_frame

        layers, ops = keras.layers, keras.ops

        def study_trunk(x: Any) -> Any:
            for maps, activation in ((32, "tanh"), (64, "relu"), (128, "relu")):
                x = layers.Conv2D(maps, 3, padding="same", activation=activation)(x)
                x = layers.Dropout(0.25)(layers.MaxPooling2D(2)(x))
            return x

        pixels = keras.Input((SAMPLE_FRAMES, *SIZES[self.recipe], 1), dtype="uint8")
        x = layers.Rescaling(1 / 255)(pixels)
        if self.recipe == "paper":
            return keras.Model(pixels, study_head(on_each_frame(study_trunk, x), len(self.classes), 272, 256))
        change = x[:, 1:] - x[:, :-1]
        # Changes are small beside the picture itself, and say more about an action.
        x = ops.concatenate([x - 0.5, ops.tanh(ops.concatenate([change[:, :1], change], axis=1) * 8)], axis=-1)
        maps = convolved_frames(x, (16, 5, 2), (32, 3, 2), (64, 3, 2), (64, 3, 1))
        return keras.Model(pixels, band_head(maps, len(self.classes)))
