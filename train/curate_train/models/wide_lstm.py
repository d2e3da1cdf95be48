"""An LSTM for very wide inputs."""

from typing import Any

from curate_train.backend import keras
from curate_train.pretrained.published import Tensor


@keras.saving.register_keras_serializable("curate")
class WideLstm(keras.layers.Layer):
    """Keras's LSTM, with its weights and results, that gives the state at every step.

    Keras's own reads its input kernel, and writes a gradient as large, once for each step. Here that kernel is
    up to 250 MB, so all steps are multiplied by it at once. Unlike cuDNN's LSTM, XLA can also compile this.
    """

    def __init__(self, units: int, **settings: Any) -> None:
        super().__init__(**settings)
        self.units = units

    def build(self, shape: tuple[int, ...]) -> None:
        gates = 4 * self.units
        self.kernel = self.add_weight(shape=(shape[-1], gates), initializer="glorot_uniform", name="kernel")
        self.recurrent = self.add_weight(shape=(self.units, gates), initializer="orthogonal", name="recurrent")
        self.bias = self.add_weight(shape=(gates,), initializer="zeros", name="bias")
        # The forget gate starts open.
        self.bias.assign(keras.ops.repeat(keras.ops.convert_to_tensor([0.0, 1.0, 0.0, 0.0]), self.units))

    def call(self, x: Tensor) -> Tensor:
        ops = keras.ops
        steps, width = x.shape[1:]
        heard = ops.matmul(ops.reshape(x, (-1, width)), self.kernel) + self.bias
        recurrent = ops.convert_to_tensor(self.recurrent, self.compute_dtype)
        states: list[Tensor] = []
        cell = 0.0
        for gates in ops.unstack(ops.reshape(heard, (-1, steps, 4 * self.units)), axis=1):
            if states:
                gates = gates + ops.matmul(states[-1], recurrent)
            admit, keep, news, show = ops.split(gates, 4, axis=1)
            cell = ops.sigmoid(keep) * cell + ops.sigmoid(admit) * ops.tanh(news)
            states.append(ops.sigmoid(show) * ops.tanh(cell))
        return ops.stack(states, axis=1)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*shape[:2], self.units)
