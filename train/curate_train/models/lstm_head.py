"""The study's head, an LSTM under two dense layers, and the two ways that it reads a trunk's maps."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from curate_train.backend import keras
from curate_train.pretrained.published import Tensor

BANDS = 4
CUES = 3
# Thousands of inputs at full strength would saturate the LSTM's gates within a few updates.
CUE_DEVIATION = 0.1


def _classify(x: Tensor, classes: int, dropout: float) -> Tensor:
    x = keras.layers.Dense(512, "tanh")(keras.layers.Dropout(dropout)(x))
    return keras.layers.Dense(classes, "softmax")(keras.layers.Dropout(dropout)(x))


def study_head(shape: tuple[int, ...], classes: int) -> keras.Model:
    """Each frame's whole map, flattened, as published."""
    maps = keras.Input(shape, name="maps")
    last = keras.layers.LSTM(100)(keras.layers.Reshape((shape[0], -1))(maps))
    return keras.Model(maps, _classify(last, classes, dropout=0.5))


def _cues(maps: Tensor) -> Tensor:
    """For each frame and band of the crop: its look, how much that just changed, and which way it drifts."""
    ops = keras.ops
    steps, height, width, channels = maps.shape[1:]

    def by_band(x: Tensor) -> Tensor:
        x = ops.reshape(x, (-1, steps, BANDS, height // BANDS * width, channels))
        return ops.reshape(ops.mean(x, axis=3), (-1, steps, BANDS * channels))

    # The root keeps a few very strong responses from drowning the rest.
    maps = ops.sqrt(maps)
    look = by_band(maps)
    change = ops.abs(maps[:, 1:] - maps[:, :-1])
    change = by_band(ops.concatenate([change[:, :1], change], axis=1))
    # Signed by time, so that sitting down and standing up are opposites.
    time = np.linspace(-1, 1, steps, dtype=np.float32)[:, None]
    drift = (look - ops.mean(look, axis=1, keepdims=True)) * time
    return ops.concatenate([look, change, drift], axis=-1)


def motion_head(shape: tuple[int, ...], classes: int) -> keras.Model:
    """A few hundred samples cannot teach an LSTM to compare frames, so it is handed the comparisons."""
    maps = keras.Input(shape, name="maps")
    cues = keras.layers.Normalization(name="scaling")(_cues(maps))
    states = keras.layers.LSTM(100, return_sequences=True, unroll=True)(keras.layers.Dropout(0.3)(cues))
    return keras.Model(maps, _classify(keras.layers.GlobalAveragePooling1D()(states), classes, dropout=0.3))


def scale_cues(head: keras.Model, batches: Iterable[NDArray[np.float16]]) -> None:
    """Centre a motion head's inputs on these maps, and give its three cues the same strength."""
    scaling = head.get_layer("scaling")
    measure = keras.Model(head.input, scaling.input)
    cues = np.concatenate([measure.predict_on_batch(batch) for batch in batches])
    by_cue = cues.var(axis=(0, 1)).reshape(CUES, -1)
    variance = np.repeat(by_cue.mean(axis=1), by_cue.shape[1]) / CUE_DEVIATION**2
    # A cue that never varies in train, as in still pictures, must not be magnified without end.
    scaling.set_weights([cues.mean(axis=(0, 1)), np.maximum(variance, 0.01), np.array(len(cues))])
    scaling.finalize_state()
