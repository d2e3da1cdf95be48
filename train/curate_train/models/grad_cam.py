"""Where a network looked (Selvaraju et al., 2017)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from curate_train.backend import keras
from curate_train.pretrained.published import Tensor


def grad_cam(head: Callable[[Tensor], Tensor], maps: Tensor, class_index: int) -> NDArray[np.float32]:
    """How much each cell of the maps raises one class's logit above the others. `head` gives logits (1, classes).

    Each cell is weighed by its own gradient. That equals the original's mean over a map where a head averages
    the map, and unlike it stays true where a head reads each cell differently, as these do.
    """

    def lead(maps: Tensor) -> Tensor:
        logits = head(maps)[0]
        return logits[class_index] - keras.ops.mean(logits)

    maps = keras.ops.cast(keras.ops.convert_to_tensor(maps), "float32")
    return keras.ops.convert_to_numpy(keras.ops.relu(keras.ops.sum(keras.ops.grad(lead)(maps) * maps, axis=-1)))
