"""Several devices under TensorFlow, for which Keras has no distribution of its own. JAX never imports this."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray


class Mirrored:
    def __init__(self, devices: Sequence[str]) -> None:
        self._strategy = tf.distribute.MirroredStrategy(list(devices))
        self.scope = self._strategy.scope

    def shared_out(self, batch: NDArray[Any]) -> Any:
        """An equal part for each device."""
        parts = np.split(batch, self._strategy.num_replicas_in_sync)
        return self._strategy.experimental_distribute_values_from_function(
            lambda replica: tf.constant(parts[replica.replica_id_in_sync_group])
        )
