"""The study's head, an LSTM under two dense layers, and the ways that it reads a trunk's maps."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from curate_train.backend import keras
from curate_train.models.trunks import named_maps
from curate_train.models.wide_lstm import WideLstm
from curate_train.pretrained.published import Tensor

BANDS = 4
CUES = 3
# Thousands of inputs at full strength would saturate the LSTM's gates within a few updates.
CUE_DEVIATION = 0.1


def _classify(x: Tensor, classes: int, dropout: float, units: int = 512) -> Tensor:
    x = keras.layers.Dense(units, "tanh")(keras.layers.Dropout(dropout)(x))
    logits = keras.layers.Dense(classes, name="logits", dtype="float32")(keras.layers.Dropout(dropout)(x))
    return keras.layers.Softmax(dtype="float32")(logits)


def study_head(maps: Tensor, classes: int, lstm_units: int = 100, dense_units: int = 512) -> Tensor:
    """Each frame's whole map, flattened, as published."""
    states = WideLstm(lstm_units)(keras.layers.Reshape((maps.shape[1], -1))(named_maps(maps)))
    return _classify(states[:, -1], classes, dropout=0.5, units=dense_units)


def _by_band(maps: Tensor) -> Tensor:
    """The mean of each horizontal band of each frame."""
    steps, height, width, channels = maps.shape[1:]
    banded = keras.ops.reshape(maps, (-1, steps, BANDS, height // BANDS * width, channels))
    return keras.ops.reshape(keras.ops.mean(banded, axis=3), (-1, steps, BANDS * channels))


def _over_time(x: Tensor, classes: int) -> Tensor:
    states = WideLstm(100)(keras.layers.Dropout(0.3)(x))
    return _classify(keras.layers.GlobalAveragePooling1D()(states), classes, dropout=0.3)


def band_head(maps: Tensor, classes: int) -> Tensor:
    """For a trunk that already sees motion."""
    return _over_time(_by_band(named_maps(maps)), classes)


def _cues(maps: Tensor) -> Tensor:
    """For each frame and band of the crop: its look, how much that just changed, and which way it drifts."""
    ops = keras.ops
    # The root keeps a few very strong responses from drowning the rest. At zero it has no gradient.
    maps = named_maps(ops.sqrt(maps + 0.01))
    look = _by_band(maps)
    change = ops.abs(maps[:, 1:] - maps[:, :-1])
    change = _by_band(ops.concatenate([change[:, :1], change], axis=1))
    # Signed by time, so that sitting down and standing up are opposites.
    time = np.linspace(-1, 1, maps.shape[1], dtype=np.float32)[:, None]
    drift = (look - ops.mean(look, axis=1, keepdims=True)) * time
    return ops.concatenate([ops.cast(each, "float32") for each in (look, change, drift)], axis=-1)


def motion_head(maps: Tensor, classes: int) -> Tensor:
    """A few hundred samples cannot teach an LSTM to compare frames, so it is handed the comparisons."""
    # Frozen, this only applies the mean and variance that `scale_cues` gives it.
    scaling = keras.layers.BatchNormalization(
        center=False, scale=False, trainable=False, dtype="float32", name="scaling"
    )
    return _over_time(scaling(_cues(maps)), classes)


def scale_cues(network: keras.Model, batches: Iterable[NDArray[np.float16]]) -> None:
    """Centre a motion head's inputs on these batches, and give its three cues the same strength."""
    scaling = network.get_layer("scaling")
    measure = keras.Model(network.input, scaling.input)
    cues = np.concatenate([measure.predict_on_batch(batch) for batch in batches])
    by_cue = cues.var(axis=(0, 1)).reshape(CUES, -1)
    variance = np.repeat(by_cue.mean(axis=1), by_cue.shape[1]) / CUE_DEVIATION**2
    # A cue that never varies in train, as in still pictures, must not be magnified without end.
    scaling.set_weights([cues.mean(axis=(0, 1)), np.maximum(variance, 0.01)])
