"""What the classic networks share: cached views of a sample in, shifted and mirrored while they learn."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_schemas.version import Version
from curate_train.features.flow import COLUMNS, ROWS
from curate_train.features.jitter import Moves, draw_moves
from curate_train.features.views import SmallFrames, View
from curate_train.models.network import NetworkRecogniser
from curate_train.models.recogniser import as_records

Batch = dict[str, NDArray[np.float32]]

COLOUR_FRAMES = SmallFrames(64, 48)
# On the grid of the flow.
GRAY_FRAMES = SmallFrames(ROWS, COLUMNS, gray=True)


def network_for(example: Batch, wire: Any) -> Any:
    """A network for batches like this one. `wire` takes a tensor for each of its parts, by name."""
    from curate_train.backend import keras

    inputs = {name: keras.Input(part.shape[1:], name=name) for name, part in example.items()}
    return keras.Model(inputs, wire(**inputs))


class SmallNetwork(NetworkRecogniser):
    mixed_precision = False
    views: Mapping[str, View]

    @abstractmethod
    def wire(self, *inputs: Any, **named: Any) -> Any:
        """The layers, from what `shown` gives to probabilities."""

    def blank(self) -> NDArray[Any]:
        """A batch of one sample of zeros."""
        return as_records({name: np.zeros((1, *view.shape), np.float16) for name, view in self.views.items()})

    def build(self) -> Any:
        return network_for(self.shown(self.blank()), self.wire)

    def shown(self, inputs: NDArray[Any]) -> Batch:
        return {name: inputs[name].astype(np.float32) for name in self.views}

    def jitter(self, inputs: NDArray[Any], version: Version, rng: np.random.Generator) -> NDArray[Any]:
        return self.moved(inputs, draw_moves(version.record.augmentation, len(inputs), rng))

    def moved(self, inputs: NDArray[Any], moves: Moves) -> NDArray[Any]:
        return as_records({name: view.moved(inputs[name], moves) for name, view in self.views.items()})
