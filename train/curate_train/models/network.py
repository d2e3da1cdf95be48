"""A recogniser that is one Keras network. A model's own file gives only its layers and its inputs."""

from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from curate_schemas.run import damaged_run
from curate_schemas.version import Version
from curate_train.models.recogniser import Course, Fitted, Judgement, Recogniser

MODEL_FILE = "model.keras"


def find_layer(network: Any, name: str) -> Any | None:
    return next((layer for layer in network.layers if layer.name == name), None)


class NetworkRecogniser(Recogniser):
    # Small networks are no faster in half precision.
    mixed_precision = True
    network: Any
    _judge: Any

    @abstractmethod
    def build(self) -> Any:
        """New layers, from a batch of what `prepare` gives to probabilities. It needs no pretrained weights.

        The last dense layer is named "logits". A layer named "maps", whose output is (frames, rows, columns,
        channels) for each sample, is where Grad-CAM looks. Whatever reaches the logits another way passes one
        named "beside". A network may instead end in `voting_head`, whose voters are each taught on their own.
        """

    def initialise(self, version: Version) -> None:
        """Set the weights that do not start at random."""

    def jitter(self, inputs: NDArray[Any], version: Version, rng: np.random.Generator) -> NDArray[Any]:
        """A train batch, changed anew at each epoch."""
        return inputs

    def shown(self, inputs: NDArray[Any]) -> Any:
        """A batch as the network takes it."""
        return inputs

    @cached_property
    def precision(self) -> str:
        from curate_train.models.placement import fastest_precision

        return fastest_precision() if self.mixed_precision else "float32"

    def start(self, course: Course) -> None:
        self._new_network(course.seed)
        self.initialise(course.version)

    def fit(self, course: Course) -> Fitted:
        from curate_train.models.fitting import fit_network

        return fit_network(self, course)

    def judge(self, inputs: NDArray[Any]) -> Judgement:
        logits, read = (np.asarray(each, np.float32) for each in self._judge.predict_on_batch(self.shown(inputs)))
        return Judgement(logits, read.mean(axis=1) if read.ndim == 3 else read)

    def heat(self, frames: NDArray[np.uint8], class_index: int) -> NDArray[np.float32] | None:
        from curate_train.backend import keras
        from curate_train.models.grad_cam import grad_cam

        if not find_layer(self.network, "maps"):
            return None
        cut = [layer.output for name in ("maps", "beside") if (layer := find_layer(self.network, name))]
        trunk, head = keras.Model(self.network.input, cut), keras.Model(cut, self.network.get_layer("logits").output)
        maps, *beside = keras.tree.flatten(trunk(self.shown(np.stack([self.prepare(frames)]))))
        return grad_cam(lambda maps: head([maps, *beside]), maps, class_index)[0]

    def save(self, folder: Path) -> None:
        self.network.save(folder / MODEL_FILE)

    def load(self, folder: Path) -> None:
        # The layers come from this code. The file's own description of them, which could name any, is not read.
        self._new_network(seed=0)
        try:
            self.network.load_weights(folder / MODEL_FILE)
        except (OSError, ValueError, KeyError, BadZipFile) as error:
            raise damaged_run(folder / MODEL_FILE) from error

    def _new_network(self, seed: int) -> None:
        from curate_train.backend import keras
        from curate_train.models.placement import building

        with building(self.precision, seed):
            self.network = self.build()
        logits = self.network.get_layer("logits")
        last = find_layer(self.network, "voters") or logits
        self._judge = keras.Model(self.network.input, [logits.output, last.input])
