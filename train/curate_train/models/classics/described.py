"""What the classics that end in a linear SVM share."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_train.models.linear import SVM_RECIPE, Floats, Svm, fit_svm
from curate_train.models.recogniser import Course, Fitted, Judgement, Recogniser

MODEL_FILE = "model.npz"


def rooted(features: Floats) -> Floats:
    """The signed root, and then a length of 1 along the last axis (Perronnin et al., 2010)."""
    roots = np.sign(features) * np.sqrt(np.abs(features))
    return roots / np.linalg.norm(roots, axis=-1, keepdims=True).clip(1e-9)


class Described(Recogniser):
    RECIPES: ClassVar = {"tuned": SVM_RECIPE}

    @abstractmethod
    def describe(self, inputs: NDArray[Any]) -> Floats:
        """A row of features for each sample."""

    def fit(self, course: Course) -> Fitted:
        self._svm, fitted = fit_svm(
            lambda rows: self.describe(self.stored_inputs(course.version.project, rows)), course
        )
        return fitted

    def judge(self, inputs: NDArray[Any]) -> Judgement:
        features = self.describe(inputs)
        return Judgement(self._svm.margins(features), features)

    def save(self, folder: Path) -> None:
        self._svm.save(folder / MODEL_FILE)

    def load(self, folder: Path) -> None:
        width = self.describe(np.zeros((1, *self.extractors[0].shape), np.float16)).shape[1]
        self._svm = Svm.read(folder / MODEL_FILE, width, len(self.classes))
