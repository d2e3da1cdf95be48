"""The light classifier: ridge regression, solved from sums, so that leaving out a fold costs one small solve."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.assist.space import Floats, Indices, members

SHARPNESSES = np.geomspace(1, 30, 16)
USUAL_SHARPNESS = 6.0
MOST_CALIBRATED = 4000


class Penalties(NamedTuple):
    # Against a vector's squared length, which is about 1.
    kernel: float
    intercept: float


USUAL = Penalties(0.5, 0.5)
# For labels that come a few at a time. A freer intercept follows the first, and overturns good guesses everywhere.
CAUTIOUS = Penalties(1.0, 20.0)


def softmax(logits: NDArray[np.floating]) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return (powers / powers.sum(axis=-1, keepdims=True)).astype(np.float32)


def tempered(tracks: Indices) -> Floats:
    """Weights under which a long track counts for little more than a short one."""
    return (1 / np.sqrt(np.bincount(tracks)[tracks])).astype(np.float32)


def fair_weights(labels: Indices, tracks: Indices) -> Floats:
    """Tempered weights under which every class counts alike."""
    weights = tempered(tracks)
    evened = weights / np.bincount(labels, weights)[labels]
    return (evened * weights.sum() / evened.sum()).astype(np.float32)


def dealt(groups: Indices, folds: int) -> Indices:
    """Each row's fold, from 0. A group's rows stay together."""
    return np.unique(groups, return_inverse=True)[1] % folds


class Ridge:
    def __init__(
        self, vectors: Floats, targets: Floats, weights: Floats, folds: Indices, penalties: Penalties = USUAL
    ) -> None:
        self._vectors, self._folds, self._penalties = vectors, members(folds), penalties
        sums = []
        for rows in self._folds:
            roots = np.sqrt(weights[rows, None])
            # The last column is the intercept.
            weighed = np.hstack([vectors[rows] * roots, roots])
            sums.append(np.hstack([weighed.T @ weighed, weighed.T @ (targets[rows] * roots)], dtype=np.float64))
        self._sums, self._size = sums, vectors.shape[1] + 1
        self._total = np.sum(sums, axis=0)

    def _scatter(self, sums: NDArray[np.float64]) -> NDArray[np.float64]:
        return sums[:, : self._size] + np.diag(np.repeat(self._penalties, (self._size - 1, 1)))

    def _outputs(self, sums: NDArray[np.float64], vectors: Floats) -> Floats:
        kernel = np.linalg.solve(self._scatter(sums), sums[:, self._size :]).astype(np.float32)
        return vectors @ kernel[:-1] + kernel[-1]

    def outputs(self, vectors: Floats) -> Floats:
        return self._outputs(self._total, vectors)

    def held_out(self) -> Floats:
        """The outputs for the fitted rows, each from a fit that never saw its fold."""
        outputs = np.empty((len(self._vectors), self._total.shape[1] - self._size), np.float32)
        for rows, sums in zip(self._folds, self._sums, strict=True):
            outputs[rows] = self._outputs(self._total - sums, self._vectors[rows])
        return outputs

    def doubt(self) -> Floats:
        """The matrix M for which x M y is how the errors at x and y go together, given the fitted rows."""
        return (self._penalties.kernel * np.linalg.inv(self._scatter(self._total))[:-1, :-1]).astype(np.float32)


def fitting_sharpness(outputs: Floats, labels: Indices, weights: Floats) -> float:
    """The factor that makes logits of held-out outputs. Few labels leave it near the usual one."""
    rows = np.arange(0, len(labels), len(labels) // MOST_CALIBRATED + 1)
    likelihoods = softmax(SHARPNESSES[:, None, None] * outputs[rows])[:, np.arange(len(rows)), labels[rows]]
    # The floor keeps one wrong label from flattening every answer.
    losses = -np.log(likelihoods + 0.01) @ weights[rows] + 2 * np.log(SHARPNESSES / USUAL_SHARPNESS) ** 2
    return float(SHARPNESSES[losses.argmin()])
