"""What every model can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate_schemas.run import Epoch
from curate_schemas.version import ManifestRow, Version
from curate_train.models.recipe import Recipe


class Fitted(NamedTuple):
    history: list[Epoch]
    # Counted from 1.
    best_epoch: int


class Recogniser(ABC):
    """One model for these classes. It predicts after `fit` or `load`, with a column for each class in order."""

    RECIPES: ClassVar[Mapping[str, Recipe]]

    def __init__(self, classes: Sequence[str], recipe: str) -> None:
        """`recipe` is the name of one of RECIPES, which may also decide the layers."""
        self.classes = list(classes)

    @abstractmethod
    def expected_core_s(self, version: Version, recipe: Recipe) -> float:
        """Roughly how long one core would take to fit. It answers at once, without Keras."""

    @abstractmethod
    def fit(self, version: Version, recipe: Recipe, seed: int) -> Fitted:
        """Learn from train, and keep the epoch that does best on val."""

    @abstractmethod
    def predict(self, frames: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Class probabilities for RGB samples shaped (N, 10, 200, 145, 3)."""

    @abstractmethod
    def predict_stored(self, project: Path, rows: Sequence[ManifestRow]) -> NDArray[np.float32]:
        """The same for any number of a project's samples, with whatever its cache holds."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learned, as .keras, .npz or JSON."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Read it back. A run may come from a stranger, so this reads numbers and executes nothing."""
