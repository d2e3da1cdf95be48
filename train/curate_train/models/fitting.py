"""The one training loop. It holds a batch at a time, and runs on any Keras back end."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.progress import progress
from curate_schemas.run import Epoch
from curate_schemas.version import ManifestRow, Version
from curate_train.backend import keras
from curate_train.models.recipe import Recipe
from curate_train.models.recogniser import Fitted

# What a network takes for a batch of samples.
Inputs = Callable[[Sequence[ManifestRow]], NDArray[Any]]

PREDICTION_BATCH = 16


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Layers made and fitted in the block repeat with the seed."""
    # Keras can only seed its layers through the global generators, so the caller's are put back.
    python_state, numpy_state = random.getstate(), np.random.get_state()
    keras.utils.set_random_seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def predict_rows(network: keras.Model, inputs: Inputs, rows: Sequence[ManifestRow]) -> NDArray[np.float32]:
    batches = (rows[start : start + PREDICTION_BATCH] for start in range(0, len(rows), PREDICTION_BATCH))
    return np.concatenate([network.predict_on_batch(inputs(batch)) for batch in batches])


def _targets(rows: Sequence[ManifestRow], classes: list[str]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """One-hot labels, and weights of mean 1 that give every class the same say."""
    labels = [classes.index(row["label"]) for row in rows]
    counts = Counter(labels)
    weights = [len(labels) / (len(counts) * counts[label]) for label in labels]
    return np.eye(len(classes), dtype=np.float32)[labels], np.array(weights, np.float32)


def _optimiser(recipe: Recipe, steps_per_epoch: int) -> keras.Optimizer:
    if recipe.optimiser == "sgd":
        return keras.optimizers.SGD(recipe.rate, momentum=0.9, nesterov=True)
    rate = keras.optimizers.schedules.CosineDecay(
        recipe.rate / 10,
        decay_steps=steps_per_epoch * max(1, recipe.epochs - 1),
        warmup_target=recipe.rate,
        warmup_steps=steps_per_epoch,
    )
    return keras.optimizers.AdamW(rate, weight_decay=recipe.weight_decay)


def _loss(recipe: Recipe) -> keras.Loss:
    if recipe.loss == "squared-error":
        return keras.losses.MeanSquaredError()
    return keras.losses.CategoricalCrossentropy(label_smoothing=recipe.label_smoothing)


def fit_network(network: keras.Model, inputs: Inputs, version: Version, recipe: Recipe, seed: int) -> Fitted:
    """Fit on train, and leave the network with the weights of the epoch whose val loss was lowest."""
    train, val = version.rows("train"), version.rows("val")
    labels, weights = _targets(train, version.record.classes)
    val_labels, val_weights = _targets(val, version.record.classes)
    steps = math.ceil(len(train) / recipe.batch)
    shuffler = np.random.default_rng(seed)
    loss = _loss(recipe)
    # The optimiser's state stays with this twin, and so out of the saved network.
    learner = keras.Model(network.input, network.output)
    learner.compile(_optimiser(recipe, steps), loss, weighted_metrics=["categorical_accuracy"])

    history: list[Epoch] = []
    best_epoch, best_weights = 0, []
    with progress("Fitting", recipe.epochs * steps) as advance:
        for epoch in range(1, recipe.epochs + 1):
            sums = np.zeros(2)
            for batch in np.array_split(shuffler.permutation(len(train)), steps):
                learner.reset_metrics()
                seen = inputs([train[index] for index in batch])
                batch_loss, accuracy = learner.train_on_batch(seen, labels[batch], weights[batch])
                sums += batch_loss * len(batch), accuracy * weights[batch].sum()
                advance(1)
            beliefs = predict_rows(network, inputs, val)
            if not np.isfinite(beliefs).all():
                raise CurateError(
                    f"Training broke down in epoch {epoch}: the network's outputs are not numbers.",
                    remedy="Delete the project's cache/features, and train again with another --seed.",
                )
            right = beliefs.argmax(axis=1) == val_labels.argmax(axis=1)
            history.append(
                Epoch(
                    loss=sums[0] / len(train),
                    accuracy=sums[1] / len(train),
                    val_loss=float(loss(val_labels, beliefs, val_weights)),
                    val_accuracy=float(np.average(right, weights=val_weights)),
                )
            )
            if not best_epoch or history[-1].val_loss < history[best_epoch - 1].val_loss:
                best_epoch, best_weights = epoch, network.get_weights()
            if epoch - best_epoch == recipe.patience:
                break
    network.set_weights(best_weights)
    return Fitted(history, best_epoch)
