"""VGG16, fine-tuned, under an LSTM (Tatbak, 2020)."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from curate_schemas.version import Version
from curate_train.models.network import NetworkRecogniser
from curate_train.models.recipe import STUDY_VGG16, Cost, tuned
from curate_train.models.recogniser import SAMPLE_SHAPE
from curate_train.models.vgg16_features import scale_to_train, small_maps
from curate_train.pretrained.vgg16 import VGG16_BLOCK4


class Vgg16(NetworkRecogniser):
    """`paper` trains every layer. The study does not give the dropout, which is a half here.

    `tuned` trains block5 and the motion head, on the small maps that `vgg16-features` caches too. The four blocks
    below it are nine tenths of the work, and hold edges and textures that a few hundred clips cannot improve.
    """

    RECIPES: ClassVar = {"tuned": tuned(epochs=10, rate=2e-4, batch=16, patience=4), "paper": STUDY_VGG16}
    COSTS: ClassVar = {"tuned": Cost(0.16, 0.055, 0.018, megabytes=10), "paper": Cost(0, 2.8, 0.85, megabytes=500)}

    def __init__(self, classes: Sequence[str], recipe: str) -> None:
        super().__init__(classes, recipe)
        self.extractor = small_maps() if recipe == "tuned" else None

    def build(self) -> Any:
        from curate_train.backend import keras
        from curate_train.models.lstm_head import motion_head, study_head
        from curate_train.models.trunks import on_each_frame
        from curate_train.pretrained.published import normalised
        from curate_train.pretrained.vgg16_network import vgg16_blocks

        if self.extractor:
            maps = keras.Input(self.extractor.shape, dtype="float32")
            return keras.Model(
                maps, motion_head(on_each_frame(partial(vgg16_blocks, first=5), maps), len(self.classes))
            )
        pixels = keras.Input(SAMPLE_SHAPE, dtype="uint8")
        return keras.Model(pixels, study_head(on_each_frame(vgg16_blocks, normalised(pixels)), len(self.classes)))

    def initialise(self, version: Version) -> None:
        from curate_train.pretrained.vgg16_network import fill_vgg16

        fill_vgg16(self.network, VGG16_BLOCK4.weights.file())
        if self.recipe == "tuned":
            scale_to_train(self, version)
