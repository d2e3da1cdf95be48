"""The layers that Keras lacks. They are apart so that reading the table of models does not start Keras."""

from typing import Any

from curate_train.backend import keras
from curate_train.pretrained.published import Tensor

registered = keras.saving.register_keras_serializable("curate")


@registered
class RandomRateDropout(keras.layers.Layer):
    """Dropout whose rate is drawn anew at every update."""

    def __init__(self, lowest: float, highest: float, **settings: Any) -> None:
        super().__init__(**settings)
        self.lowest, self.highest = lowest, highest
        self.seeds = keras.random.SeedGenerator()

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        if not training:
            return x
        rate = keras.random.uniform((), self.lowest, self.highest, seed=self.seeds)
        kept = keras.random.uniform(keras.ops.shape(x), seed=self.seeds) >= rate
        return keras.ops.where(kept, x / (1 - rate), 0.0)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape


@registered
class Auxiliary(keras.layers.Layer):
    """Passes `x` on, and adds to the loss how far a guess is from its target."""

    def __init__(self, say: float, **settings: Any) -> None:
        super().__init__(**settings)
        self.say = say

    def call(self, x: Tensor, guess: Tensor, target: Tensor) -> Tensor:
        self.add_loss(self.say * keras.ops.mean(keras.ops.square(guess - target)))
        return x
