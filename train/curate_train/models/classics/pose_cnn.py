"""P-CNN: a network's features of the body's parts, in colour and in flow (Cheron et al., 2015)."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_schemas.run import Choices
from curate_train.features.body_parts import BodyParts
from curate_train.models.classics.described import Described, rooted
from curate_train.models.linear import Floats
from curate_train.models.recipe import Cost
from curate_train.pretrained.movenet import same_movenet


class PoseCnn(Described):
    """Every other frame, with patches of 48x48 in colour and 32x32 in flow, where the paper has 224x224.

    ImageNet's VGG16 at block4_pool reads both; the paper's flow network was trained on actions. Each part's features
    are normalised by their own length, and not by the mean length in train.
    """

    COSTS: ClassVar = {"tuned": Cost(0.26, 0.0005, 0.0005, start_s=3)}
    TAKES: ClassVar = ("movenet",)

    def choose(self, choices: Choices) -> None:
        super().choose(choices)
        self.extractor = BodyParts(same_movenet(choices))

    def describe(self, inputs: NDArray[Any]) -> Floats:
        return rooted(inputs.astype(np.float32)).reshape(len(inputs), -1)
