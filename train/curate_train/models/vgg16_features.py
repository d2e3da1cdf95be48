"""VGG16, frozen at block4_pool, under an LSTM (Tatbak, 2020)."""

from collections.abc import Sequence
from typing import Any, ClassVar

from curate_schemas.version import Version
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH
from curate_train.features.vgg16_maps import Vgg16Maps
from curate_train.models.network import NetworkRecogniser
from curate_train.models.recipe import STUDY_VGG16, Cost, tuned

SCALING_SAMPLES = 128


def small_maps() -> Vgg16Maps:
    """Every other crop at 128x96, which is under a quarter of the work."""
    return Vgg16Maps(128, 96, step=2)


def scale_to_train(model: NetworkRecogniser, version: Version) -> None:
    from curate_train.models.lstm_head import scale_cues

    train = version.rows("train")
    spread = train[:: -(-len(train) // SCALING_SAMPLES)]
    scale_cues(model.network, (model.stored_inputs(version.project, [row]) for row in spread))


class Vgg16Features(NetworkRecogniser):
    """`paper` shows VGG16 all ten crops whole. The study gives no recipe for this model, so it takes that of
    `vgg16`, with dropout of a half and the best epoch judged by val loss.

    `tuned` reads small maps with the motion head.
    """

    RECIPES: ClassVar = {"tuned": tuned(epochs=15, rate=1e-3, batch=32, patience=5), "paper": STUDY_VGG16}
    COSTS: ClassVar = {"tuned": Cost(0.16, 0.006, 0.003, megabytes=8), "paper": Cost(0.75, 0.04, 0.01, megabytes=10)}
    extractor: Vgg16Maps

    def __init__(self, classes: Sequence[str], recipe: str) -> None:
        super().__init__(classes, recipe)
        self.extractor = small_maps() if recipe == "tuned" else Vgg16Maps(CROP_HEIGHT, CROP_WIDTH, step=1)
        self.mixed_precision = recipe == "paper"

    def build(self) -> Any:
        from curate_train.backend import keras
        from curate_train.models.lstm_head import motion_head, study_head

        maps = keras.Input(self.extractor.shape, dtype="float32")
        return keras.Model(maps, (motion_head if self.recipe == "tuned" else study_head)(maps, len(self.classes)))

    def initialise(self, version: Version) -> None:
        if self.recipe == "tuned":
            scale_to_train(self, version)
