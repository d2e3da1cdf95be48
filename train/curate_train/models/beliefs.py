"""From logits to probabilities, and how good those are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate_schemas.version import ManifestRow
from curate_train.models.recipe import Recipe

TEMPERATURES = np.geomspace(1 / 32, 32, 201)


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _cross_entropy(beliefs: NDArray[np.float32], labels: NDArray[np.float32], smoothing: float) -> NDArray[np.float32]:
    return -((labels * (1 - smoothing) + smoothing / labels.shape[1]) * np.log(beliefs.clip(1e-30))).sum(axis=1)


class Targets(NamedTuple):
    """One-hot labels, and weights of mean 1 that give every class the same say."""

    labels: NDArray[np.float32]
    weights: NDArray[np.float32]
    videos: int

    @classmethod
    def of(cls, rows: Sequence[ManifestRow], classes: list[str]) -> "Targets":
        numbers = np.array([classes.index(row["label"]) for row in rows])
        counts = np.bincount(numbers)
        weights = len(rows) / (np.count_nonzero(counts) * counts[numbers])
        videos = len({row["video_hash"] for row in rows})
        return cls(np.eye(len(classes), dtype=np.float32)[numbers], weights.astype(np.float32), videos)

    def loss(self, logits: NDArray[np.float32], recipe: Recipe) -> float:
        beliefs = softmax(logits / self.temperature(logits) if recipe.calibrated_each_epoch else logits)
        if recipe.loss == "squared-error":
            return self.squared_error(beliefs)
        return float(np.average(_cross_entropy(beliefs, self.labels, recipe.label_smoothing), weights=self.weights))

    def squared_error(self, outputs: NDArray[np.float32]) -> float:
        return float(np.average(np.square(outputs - self.labels).mean(axis=1), weights=self.weights))

    def squared_hinge(self, margins: NDArray[np.float32]) -> float:
        short = np.maximum(0, 1 - margins * (2 * self.labels - 1))
        return float(np.average(np.square(short).mean(axis=1), weights=self.weights))

    def balanced_accuracy(self, logits: NDArray[np.float32]) -> float:
        return float(np.average(logits.argmax(axis=1) == self.labels.argmax(axis=1), weights=self.weights))

    def temperature(self, logits: NDArray[np.float32]) -> float:
        """The divisor of the logits that makes these labels likeliest (Guo et al., 2017)."""
        # As Platt (1999) does, the labels are softened, so that a few videos all got right do not claim certainty.
        smoothing = 1 / (self.videos + 2)
        losses = [
            self.weights @ _cross_entropy(softmax(logits / each), self.labels, smoothing) for each in TEMPERATURES
        ]
        return float(TEMPERATURES[np.argmin(losses)])
