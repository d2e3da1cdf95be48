"""How fast the study's models train, beside the study's code as it would be written.

The baseline holds float32 arrays in memory, wraps the trunk in TimeDistributed and calls Keras's `fit`, at the
published batch size. Ours is `train --recipe paper`: the same layers, optimiser and batch, read from filmstrips.
Each side runs in a process of its own, on generated samples, and its first batch is not timed.

Run it from the repository's root: python -m benchmarks.training [scratch] [vgg16] [vgg16-features]
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from curate_schemas.filmstrip import read_frames
from curate_schemas.version import read_version
from curate_train.models import MODELS
from curate_train.pretrained.runtime import load_frozen
from curate_train.pretrained.vgg16 import VGG16_BLOCK4
from curate_train.runs import train
from tests.train.toys import CLASSES, write_version

# Samples of each of two classes in train.
SIZES = {"scratch": 15, "vgg16": 10, "vgg16-features": 100}
BASELINE_SAMPLES = {"scratch": 20, "vgg16": 10, "vgg16-features": 20}


def study_network(model: str) -> Any:
    from curate_train.backend import keras
    from curate_train.pretrained.vgg16_network import build_vgg16

    layers = keras.layers
    if model == "scratch":
        trunk = keras.Sequential([keras.Input((200, 145, 1))])
        for maps, activation in ((32, "tanh"), (64, "relu"), (128, "relu")):
            trunk.add(layers.Conv2D(maps, 3, padding="same", activation=activation))
            trunk.add(layers.MaxPooling2D(2))
            trunk.add(layers.Dropout(0.25))
    else:
        trunk = keras.applications.VGG16(include_top=False, weights=None, input_shape=(200, 145, 3))
        trunk.set_weights(build_vgg16(VGG16_BLOCK4.weights.file()).get_weights())
        if model == "vgg16-features":
            trunk = keras.Model(trunk.input, trunk.get_layer("block4_pool").output)
            trunk.trainable = False
    lstm_units, dense_units = (272, 256) if model == "scratch" else (100, 512)
    return keras.Sequential(
        [
            keras.Input((10, *trunk.input_shape[1:])),
            layers.TimeDistributed(trunk),
            layers.TimeDistributed(layers.Flatten()),
            layers.LSTM(lstm_units),
            layers.Dropout(0.5),
            layers.Dense(dense_units, "tanh"),
            layers.Dropout(0.5),
            layers.Dense(len(CLASSES), "softmax"),
        ]
    )


def baseline(project: Path, model: str) -> tuple[float, int]:
    """Samples a second, and the parameters trained."""
    from curate_train.backend import keras

    recipe, network = MODELS[model].recogniser().RECIPES["paper"], study_network(model)
    rows = read_version(project).rows("train")[: recipe.batch + BASELINE_SAMPLES[model]]
    x = np.stack([read_frames(project / row["path"]) for row in rows]).astype(np.float32) / 255
    x = x.mean(axis=-1, keepdims=True) if model == "scratch" else x
    y = np.eye(len(CLASSES), dtype=np.float32)[[CLASSES.index(row["label"]) for row in rows]]
    network.compile(keras.optimizers.SGD(recipe.rate, momentum=0.9, nesterov=True), "mse", metrics=["accuracy"])
    ends = []
    clock = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: ends.append(time.monotonic()))
    network.fit(x, y, recipe.batch, verbose=0, callbacks=[clock])
    return BASELINE_SAMPLES[model] / (ends[-1] - ends[0]), sum(
        np.prod(each.shape) for each in network.trainable_weights
    )


def ours(project: Path, model: str) -> Any:
    epochs = 10 if model == "vgg16-features" else 1
    return train(read_version(project), [model], recipe="paper", epochs=epochs, explain=0)[0].record


def export_vgg16() -> None:
    load_frozen(VGG16_BLOCK4)


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    for model in sys.argv[1:] or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            samples = len(write_version(Path(scratch), train=SIZES[model], val=1, test=1, reserve=0).rows("train"))
            if model == "vgg16-features":
                # Once for a machine, like the download.
                apart(export_vgg16)
            theirs, parameters = apart(baseline, Path(scratch), model)
            record = apart(ours, Path(scratch), model)
        assert parameters == record.parameters
        print(f"{model}: {parameters:,} parameters trained, on {record.device}, ours in {record.precision}")
        if model == "vgg16-features":
            # The baseline's ten epochs are reckoned from its rate, and leave out its start. Ours are the whole run.
            theirs_s, ours_s = 10 * samples / theirs, record.duration_s
            print(
                f"  ten epochs of {samples}: baseline {theirs_s:.0f} s, ours {ours_s:.0f} s: {theirs_s / ours_s:.1f}x"
            )
        else:
            speed = record.samples_per_s
            print(f"  samples a second: baseline {theirs:.2f}, ours {speed:.2f}: {speed / theirs:.1f}x")


if __name__ == "__main__":
    main()
