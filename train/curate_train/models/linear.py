"""Linear heads on fixed features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate_schemas.progress import log, progress
from curate_schemas.run import Epoch
from curate_schemas.version import ManifestRow
from curate_train.models.arrays import read_arrays
from curate_train.models.beliefs import Targets
from curate_train.models.board import board
from curate_train.models.recipe import Recipe
from curate_train.models.recogniser import Course, Fitted

Floats = NDArray[np.float32]

SVM_RECIPE = Recipe("svm", "squared-hinge", epochs=5, calibrated=True)
# For features whose mean squared length is 1.
USUAL_SVM_PENALTY = 0.125
# An SVM holds all its samples in memory, and each can be 20,000 numbers.
MAX_SVM_SAMPLES = 5000
CHUNK = 32


def penalties(usual: float, epochs: int) -> Iterator[float]:
    """One for each epoch, from four times the usual to a quarter of it."""
    with progress("Fitting", epochs) as advance:
        for epoch in range(epochs):
            yield usual * 4 ** ((epochs - 1 - 2 * epoch) / max(1, epochs - 1))
            advance(1)


def as_epochs(figures: Sequence[Sequence[float]], curves: Path) -> tuple[list[Epoch], int]:
    """The history, from each penalty's figures in the order of an `Epoch`'s, and the epoch of the lowest val loss."""
    history = [Epoch(**dict(zip(Epoch.model_fields, each, strict=True))) for each in figures]
    with board(curves, history):
        return history, 1 + int(np.argmin([epoch.val_loss for epoch in history]))


def spread(rows: Sequence[ManifestRow], most: int) -> list[ManifestRow]:
    """At most so many rows, taken from each class in turn, and always the same ones."""
    if len(rows) <= most:
        return list(rows)
    by_label: dict[str, list[ManifestRow]] = {}
    for row in sorted(rows, key=lambda row: row["sha256"]):
        by_label.setdefault(row["label"], []).append(row)
    turns = [(turn, row) for members in by_label.values() for turn, row in enumerate(members)]
    return [row for _, row in sorted(turns, key=lambda pair: pair[0])[:most]]


@dataclass(frozen=True)
class Svm:
    """A linear SVM for each class against the rest."""

    kernel: Floats
    bias: Floats

    def margins(self, features: Floats) -> Floats:
        return features @ self.kernel + self.bias

    def save(self, path: Path) -> None:
        np.savez(path, kernel=self.kernel, bias=self.bias)

    @classmethod
    def read(cls, path: Path, width: int, classes: int) -> "Svm":
        return cls(*read_arrays(path, kernel=(width, classes), bias=(classes,)))


def fit_svm(describe: Callable[[Sequence[ManifestRow]], Floats], course: Course) -> tuple[Svm, Fitted]:
    """`describe` gives the features of a few of the version's rows."""
    from scipy.linalg import qr
    from sklearn.svm import LinearSVC

    version = course.version
    if len(version.rows("train")) > MAX_SVM_SAMPLES:
        log.warning("An SVM learns from at most %d train samples, shared evenly among the classes.", MAX_SVM_SAMPLES)
    rows = [spread(version.rows(split), MAX_SVM_SAMPLES) for split in ("train", "val")]
    targets = [Targets.of(each, version.record.classes) for each in rows]
    features = []
    with progress("Describing samples", sum(map(len, rows))) as advance:
        for each in rows:
            chunks = []
            for start in range(0, len(each), CHUNK):
                chunks.append(describe(each[start : start + CHUNK]))
                advance(len(chunks[-1]))
            features.append(np.concatenate(chunks))

    labels, weights, _ = targets[0]
    mean = features[0].mean(axis=0)
    scale = 1 / np.sqrt(max(features[0].var(axis=0).sum(), 1e-9))
    # The solution lies in the span of the samples, which are often far fewer than the features.
    basis, reduced = qr(((features[0] - mean) * scale).T, mode="economic", overwrite_a=True)

    def solve(penalty: float) -> tuple[Svm, list[float]]:
        # A class with nothing on one side in train keeps these: always, or never.
        kernel, bias = np.zeros((basis.shape[1], labels.shape[1]), np.float32), 2 * labels.max(axis=0) - 1
        for index in np.flatnonzero(labels.std(axis=0)):
            found = LinearSVC(C=1 / penalty, dual=False).fit(reduced.T, labels[:, index], sample_weight=weights)
            kernel[:, index], bias[index] = found.coef_[0], found.intercept_[0]
        kernel = (basis @ kernel * scale).astype(np.float32)
        svm = Svm(kernel, bias - mean @ kernel)
        figures = []
        for wanted, margins in zip(targets, map(svm.margins, features), strict=True):
            figures += [wanted.squared_hinge(margins), wanted.balanced_accuracy(margins)]
        return svm, figures

    svms, figures = zip(*map(solve, penalties(USUAL_SVM_PENALTY, course.recipe.epochs)), strict=True)
    history, best = as_epochs(figures, course.board)
    svm = svms[best - 1]
    return svm, Fitted(history, best, parameters=svm.kernel.size + svm.bias.size)
