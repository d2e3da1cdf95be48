"""What every model can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.run import Choices, Epoch, Figure, Pretraining
from curate_schemas.version import ManifestRow, Version
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES
from curate_train.features.cache import Extractor, FeatureCache
from curate_train.models import ExtraJoints
from curate_train.models.beliefs import softmax
from curate_train.models.recipe import Cost, Recipe

SAMPLE_SHAPE = (SAMPLE_FRAMES, CROP_HEIGHT, CROP_WIDTH, 3)
PREDICTION_BATCH = 8


@dataclass(frozen=True)
class Course:
    """One fitting."""

    version: Version
    recipe: Recipe
    seed: int
    # A file in which to keep its state. If the file exists, fitting goes on from there.
    checkpoint: Path
    # Where TensorBoard follows it.
    board: Path
    extra_joints: ExtraJoints = field(default_factory=dict)


class Fitted(NamedTuple):
    history: list[Epoch]
    # Counted from 1.
    best_epoch: int
    parameters: int
    # The recipe's, unless memory was short.
    batch: int = 0
    precision: str = "float32"
    backend: str = "numpy"
    samples_per_s: float | None = None
    pretraining: Pretraining | None = None


class Judgement(NamedTuple):
    """A row for each sample."""

    logits: NDArray[np.float32]
    # What the last layer reads. Samples that lie close here are alike to the model.
    embeddings: NDArray[np.float32]


def as_records(parts: Mapping[str, NDArray[Any]]) -> NDArray[np.void]:
    """Several batches of the same samples as one, with a field for each."""
    fields = [(name, part.dtype, part.shape[1:]) for name, part in parts.items()]
    return np.rec.fromarrays(list(parts.values()), dtype=np.dtype(fields)).view(np.dtype(fields), np.ndarray)


class Recogniser(ABC):
    """One model for these classes. It predicts after `fit` or `load`, with a column for each class in order."""

    RECIPES: ClassVar[Mapping[str, Recipe]]
    COSTS: ClassVar[Mapping[str, Cost]]
    # Which of the options that only some models have apply to this one: "movenet", "joints" and "fusion".
    TAKES: ClassVar[tuple[str, ...]] = ()
    # How many of a project's samples are judged at once.
    STORED_BATCH: ClassVar[int] = PREDICTION_BATCH

    # The frozen part, if there is one. What it makes of a stored sample is cached, and is the model's input.
    extractor: Extractor | None = None
    # Or several, the costliest first. The input is then a record with a field for each.
    views: Mapping[str, Extractor] = {}

    def __init__(self, classes: Sequence[str], recipe: str) -> None:
        """`recipe` is the name of one of RECIPES, which may also decide the layers. Nothing heavy is loaded yet."""
        self.classes = list(classes)
        self.recipe = recipe
        self.temperature = 1.0
        self.choices = Choices()

    def choose(self, choices: Choices) -> None:
        """Comes before `fit` or `load`."""
        self.choices = choices

    @property
    def extractors(self) -> list[Extractor]:
        return [self.extractor] if self.extractor else list(self.views.values())

    @abstractmethod
    def fit(self, course: Course) -> Fitted:
        """Learn from train, and keep the epoch that does best on val."""

    @abstractmethod
    def judge(self, inputs: NDArray[Any]) -> Judgement:
        """Of a batch of what `prepare` gives."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learned, as .keras, .npz or JSON."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Read it back. A run may come from a stranger, so this reads numbers and executes nothing."""

    def heat(self, frames: NDArray[np.uint8], class_index: int) -> NDArray[np.float32] | None:
        """How much each cell of some evenly spaced frames speaks for the class, if the model can tell."""
        return None

    def figures(self, version: Version) -> list[Figure]:
        """Pictures for the report, drawn straight after `fit`."""
        return []

    def prepare(self, frames: NDArray[np.uint8]) -> NDArray[Any]:
        """One sample's input."""
        if self.views:
            return as_records({name: view(frames)[None] for name, view in self.views.items()})[0]
        return self.extractor(frames) if self.extractor else frames

    def predict(self, frames: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Class probabilities for RGB samples shaped (N, 10, 200, 145, 3)."""
        frames = np.asarray(frames)
        if frames.shape[1:] != SAMPLE_SHAPE or frames.dtype != np.uint8:
            raise CurateError(
                f"A model cannot read {frames.dtype} frames shaped {frames.shape}.",
                remedy=f"Give it uint8 RGB shaped (N, {', '.join(map(str, SAMPLE_SHAPE))}).",
            )
        logits = np.empty((len(frames), len(self.classes)), np.float32)
        for start in range(0, len(frames), PREDICTION_BATCH):
            batch = slice(start, start + PREDICTION_BATCH)
            logits[batch] = self.judge(np.stack([self.prepare(sample) for sample in frames[batch]])).logits
        return self.probabilities(logits)

    def probabilities(self, logits: NDArray[np.float32]) -> NDArray[np.float32]:
        return softmax(logits / self.temperature)

    def cache_features(self, project: Path, rows: Sequence[ManifestRow]) -> None:
        for extractor in self.extractors:
            FeatureCache(project, extractor).fill(rows)

    def stored_inputs(self, project: Path, rows: Sequence[ManifestRow]) -> NDArray[Any]:
        """The inputs of a batch of a project's samples."""
        if self.views:
            return as_records({name: FeatureCache(project, view).read(rows) for name, view in self.views.items()})
        if self.extractor:
            return FeatureCache(project, self.extractor).read(rows)
        return np.stack([self.prepare(read_frames(project / row["path"], row["sha256"])) for row in rows])

    def judge_stored(self, project: Path, rows: Sequence[ManifestRow], batch: int) -> Iterator[Judgement]:
        """Any number of a project's samples, a batch at a time."""
        for start in range(0, len(rows), batch):
            yield self.judge(self.stored_inputs(project, rows[start : start + batch]))
