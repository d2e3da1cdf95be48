"""X-CLIP's embedding and optical flow under a linear head."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_train.features.embedding import Embedder, balancing_scale, shown_to_xclip
from curate_train.models.arrays import read_arrays
from curate_train.models.beliefs import Targets
from curate_train.models.linear import as_epochs, penalties
from curate_train.models.recipe import Cost, Recipe
from curate_train.models.recogniser import Course, Fitted, Judgement, Recogniser
from curate_train.pretrained.xclip import FRAMES, GRID, WEIGHTS

MODEL_FILE = "model.npz"
CHUNK = 512
USUAL_PENALTY = 1.0
# Regression's outputs lie about 0 to 1. This makes rough logits of them, which calibration then refines.
LOGIT_SCALE = 8


class Xclip(Recogniser):
    """The head is ridge regression onto the labels, with every class weighed alike.

    It is solved from sums over train, so it needs no Keras, no seed, and no more memory for more samples.
    """

    RECIPES: ClassVar = {"tuned": Recipe("ridge", "squared-error", epochs=5, calibrated=True)}
    COSTS: ClassVar = {"tuned": Cost(0.28, 0.0002, 0.0005, start_s=3)}
    STORED_BATCH = CHUNK
    extractor: Embedder

    def __init__(self, classes: Sequence[str], recipe: str) -> None:
        super().__init__(classes, recipe)
        self.extractor = Embedder()

    def fit(self, course: Course) -> Fitted:
        from scipy.linalg import cho_factor, cho_solve

        rows = {split: course.version.rows(split) for split in ("train", "val")}
        targets = {split: Targets.of(rows[split], self.classes) for split in rows}

        def chunks(split: Any) -> Iterator[tuple[slice, NDArray[np.float64]]]:
            for start in range(0, len(rows[split]), CHUNK):
                part = slice(start, start + CHUNK)
                yield part, self.stored_inputs(course.version.project, rows[split][part]).astype(np.float64)

        labels, weights, _ = targets["train"]
        self._mean = np.sum([weights[part] @ x for part, x in chunks("train")], axis=0) / len(weights)
        self._prior = weights @ labels / len(weights)
        scatter, pull = np.zeros((len(self._mean),) * 2), np.zeros((len(self._mean), len(self.classes)))
        for part, x in chunks("train"):
            roots = np.sqrt(weights[part, None])
            x = (x - self._mean) * roots
            scatter += x.T @ x
            pull += x.T @ (labels[part] * roots)
        self._scale = balancing_scale(scatter.diagonal() / len(weights))
        scatter *= np.outer(self._scale, self._scale)

        def solve(penalty: float) -> NDArray[np.float64]:
            factors = cho_factor(scatter + penalty * np.eye(len(scatter)), overwrite_a=True)
            return cho_solve(factors, pull * self._scale[:, None])

        kernels = list(map(solve, penalties(USUAL_PENALTY, course.recipe.epochs)))
        # Reading the samples costs more than all the rest, so one pass scores every kernel.
        together = np.hstack(kernels) * self._scale[:, None]
        figures: list[list[float]] = [[] for _ in kernels]
        for split, wanted in targets.items():
            every = np.concatenate([(x - self._mean) @ together for _, x in chunks(split)])
            for found, outputs in zip(figures, np.hsplit(every, len(kernels)), strict=True):
                outputs = (outputs + self._prior).astype(np.float32)
                found += [wanted.squared_error(outputs), wanted.balanced_accuracy(outputs)]
        history, best = as_epochs(figures, course.board)
        self._kernel = kernels[best - 1]
        return Fitted(history, best, parameters=self._kernel.size + self._prior.size)

    def judge(self, inputs: NDArray[Any]) -> Judgement:
        evened = (inputs - self._mean) * self._scale
        logits = LOGIT_SCALE * (evened @ self._kernel + self._prior)
        return Judgement(logits.astype(np.float32), evened.astype(np.float32))

    @cached_property
    def _last_layer(self) -> Any:
        from curate_train.pretrained.xclip_network import build_last_layer

        return build_last_layer(WEIGHTS.file())

    def heat(self, frames: NDArray[np.uint8], class_index: int) -> NDArray[np.float32]:
        """Over X-CLIP's patches, each against the sample's average one. The flow's share is not drawn."""
        from curate_train.backend import keras
        from curate_train.models.grad_cam import grad_cam

        summary, first, heard = self.extractor.forward(shown_to_xclip(frames))
        kernel = (self._scale[:, None] * self._kernel)[: summary.shape[1]].astype(np.float32)
        usual = heard[:, 1:-1].mean(axis=(0, 1))

        def head(maps: Any) -> Any:
            return keras.ops.matmul(self._last_layer([keras.ops.convert_to_tensor(first), maps + usual]), kernel)

        return grad_cam(head, heard - usual, class_index)[:, 1:-1].reshape(FRAMES, GRID, -1)

    def save(self, folder: Path) -> None:
        np.savez(folder / MODEL_FILE, mean=self._mean, scale=self._scale, kernel=self._kernel, prior=self._prior)

    def load(self, folder: Path) -> None:
        width, classes = self.extractor.shape, (len(self.classes),)
        self._mean, self._scale, self._kernel, self._prior = read_arrays(
            folder / MODEL_FILE, mean=width, scale=width, kernel=width + classes, prior=classes
        )
