"""A run on disk: one model trained on one version, with its scores and predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, TypeAdapter
from typing_extensions import TypedDict

from curate_schemas.errors import CurateError, damaged, undamaged
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.tables import read_table, write_table
from curate_schemas.version import FOLDS_FOLDER, MANIFEST_COLUMNS, ManifestRow
from curate_schemas.words import Split

RUN_FORMAT = 1
FIGURES_FILE = "figures.json"

LEAKY_RUN = "Leaky: this run's train and val were split by sample, so val flatters it. Only test is unseen groups."

# Holds 95% of the figures that come from drawing the groups again, with replacement.
Interval = tuple[float, float]

_UNREADABLE = (OSError, ValueError)

Record = TypeVar("Record", bound=BaseModel)

# In predictions.csv, `p_CLASS` for each class follows these.
PREDICTION_COLUMNS = ("sample_id", "split", "label", "predicted", "confidence")


class Prediction(TypedDict):
    """A row of predictions.csv. `label` is the version's frozen label."""

    sample_id: str
    split: Split
    label: str
    predicted: str
    confidence: float
    probabilities: dict[str, float]


class Epoch(BaseModel):
    """One pass over train. The losses are the recipe's own, and the accuracies are balanced."""

    loss: float
    accuracy: float
    val_loss: float
    val_accuracy: float


Fusion = Literal["average", "svm"]


class Choices(BaseModel):
    """What only some models ask for."""

    # How `two-stream` joins its streams.
    fusion: Fusion | None = None
    # Where the pose network was, and what tells it from any other file.
    movenet: str | None = None
    movenet_sha256: str | None = None
    # The names of the joints that a file added to MoveNet's.
    extra_joints: list[str] = []


class Pretraining(BaseModel):
    """Learning without labels, before the fitting."""

    samples: int
    # How many of them are not in train.
    unlabelled: int
    # The mean of each epoch.
    losses: list[float]
    # How it then did at its task on val, by what each figure is.
    val: dict[str, float]


class Strip(BaseModel):
    label: str
    png_base64: str


class Figure(BaseModel):
    """Pictures of a model's own, for its report."""

    title: str
    caption: str
    strips: list[Strip]


class Figures(BaseModel):
    """figures.json."""

    figures: list[Figure]


class RunRecord(BaseModel):
    """run.json."""

    format: int = RUN_FORMAT
    model: str
    recipe: str
    # The recipe's figures as they were used, after any option changed them.
    settings: dict[str, float | int | str | bool | None]
    choices: Choices = Choices()
    seed: int
    version: str
    version_hash: str
    classes: list[str]
    class_ids: dict[str, int]
    sampling: Sampling
    crop: Crop
    leaky: bool
    # The version's groups, and those of them that nobody stated, which may share a person or a place.
    groups: int = 0
    assumed_groups: int = 0
    # How many folds the version has. A run on all of them keeps a run for each, and the rest of this record
    # describes the first, whose model it predicts with.
    folds: int = 0
    # In a fold's own record: which one it is, from 1.
    fold: int | None = None
    # Equal for two runs that were asked for in the same way on the same data.
    order_hash: str = ""
    # What train and val held: the videos' content hashes, and their groups. A score on these flatters the run.
    # What pretraining saw counts as fitted.
    fitted_videos: list[str]
    stopped_videos: list[str]
    fitted_groups: list[str]
    stopped_groups: list[str]
    device: str
    backend: str
    precision: str = "float32"
    parameters: int = 0
    # Train samples fitted in a second, once the network is compiled.
    samples_per_s: float | None = None
    # Logits are divided by this, so that a confidence is the chance of being right.
    temperature: float = Field(default=1.0, gt=0, allow_inf_nan=False)
    finished: datetime
    duration_s: float
    # Counted from 1: the epoch whose weights were kept.
    best_epoch: int
    history: list[Epoch]
    pretraining: Pretraining | None = None


class ClassScores(BaseModel):
    precision: float
    recall: float
    f1: float
    samples: int
    groups: int = 0
    recall_interval: Interval | None = None


class Slice(BaseModel):
    """How a model did on a part of a split."""

    samples: int
    accuracy: float
    balanced_accuracy: float


class Scores(BaseModel):
    """How a model did on one split."""

    samples: int
    accuracy: float
    # The mean recall of the classes that the split holds.
    balanced_accuracy: float
    per_class: dict[str, ClassScores]
    # A row for each label and a column for each prediction, both in the order of the classes.
    confusion: list[list[int]]
    groups: int = 0
    # Of the balanced accuracy. One group has none.
    interval: Interval | None = None
    # Each video counts once for each label that it holds, by its samples' mean probabilities.
    per_video: "Scores | None" = None
    by_kind: dict[str, Slice] = {}
    by_group: dict[str, Slice] = {}
    by_quality: dict[str, Slice] = {}
    # The mean gap between confidence and the share that is right, over ten bands of confidence.
    calibration_error: float | None = None
    # The share of labels that a person set while looking at a model's answer.
    influenced: float = 0.0


class FoldScores(BaseModel):
    """Each fold's balanced accuracy."""

    each: list[float]
    mean: float
    deviation: float


class Metrics(BaseModel):
    """metrics.json. On folds, each split joins the predictions of all of them."""

    classes: list[str]
    train: Scores
    val: Scores
    test: Scores
    folds: dict[Split, FoldScores] = {}


class Evaluation(BaseModel):
    """A run's scores on a version: `evaluations/VERSION/metrics.json` in its folder, if not its own version."""

    run: str
    version: str
    version_hash: str
    classes: list[str]
    # None where the run has seen every group of the split.
    val: Scores | None
    test: Scores
    # The groups that were left out of each split because the run has seen them.
    refused_groups: dict[Split, list[str]] = {}
    notes: list[str] = []


@dataclass(frozen=True)
class Run:
    """The folder `runs/NAME` of a project."""

    folder: Path
    record: RunRecord
    metrics: Metrics

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @cached_property
    def folds(self) -> list["Run"]:
        """The run of each fold of a cross-validation, or nothing."""
        numbers = range(1, self.record.folds + 1) if self.record.fold is None else ()
        return [open_run(self.folder / FOLDS_FOLDER / str(number)) for number in numbers]

    @cached_property
    def figures(self) -> list[Figure]:
        """Most models draw none. On folds, they are the first fold's."""
        path = (self.folds[0] if self.folds else self).folder / FIGURES_FILE
        return _read(Figures, path).figures if path.exists() else []

    @cached_property
    def samples(self) -> dict[str, ManifestRow]:
        """What the version says of each predicted sample. On folds, `split` is the last that the sample was in."""
        path = self.folder / "samples.csv"
        try:
            rows = TypeAdapter(list[ManifestRow]).validate_python(read_table(path))
        except _UNREADABLE as error:
            raise damaged_run(path, error) from error
        samples = {row["sample_id"]: row for row in rows}
        predicted = {row["sample_id"] for row in self.predictions}
        if predicted != samples.keys():
            raise damaged_run(path if predicted - samples.keys() else self.folder / "predictions.csv")
        return samples

    @cached_property
    def predictions(self) -> list[Prediction]:
        """Every sample of train, val and test, the reserve included, in the order of the splits."""
        path = self.folder / "predictions.csv"
        rows = (
            row | {"probabilities": {name: row.get(f"p_{name}") for name in self.record.classes}}
            for row in read_table(path)
        )
        try:
            predictions = TypeAdapter(list[Prediction]).validate_python(rows)
        except _UNREADABLE as error:
            raise damaged_run(path, error) from error
        if {name for row in predictions for name in (row["label"], row["predicted"])} - set(self.record.classes):
            raise damaged_run(path)
        return predictions


def write_predictions(
    folder: Path, classes: Sequence[str], predictions: Iterable[Prediction], samples: Iterable[ManifestRow]
) -> None:
    with (folder / "predictions.csv").open("w", encoding="utf-8", newline="") as file:
        write_table(
            file,
            [*PREDICTION_COLUMNS, *(f"p_{name}" for name in classes)],
            ([*map(row.get, PREDICTION_COLUMNS), *map(row["probabilities"].get, classes)] for row in predictions),
        )
    with (folder / "samples.csv").open("w", encoding="utf-8", newline="") as file:
        write_table(file, MANIFEST_COLUMNS, (map(row.get, MANIFEST_COLUMNS) for row in samples))


def damaged_run(path: Path, error: BaseException | None = None) -> CurateError:
    return damaged(path, "Restore it from a backup, or make a new run with `curate train`.", error)


def run_names(project: Path) -> list[str]:
    """A project's runs, in the order of their names."""
    names = (path.parent.name for path in (project / "runs").glob("*/run.json"))
    return sorted(name for name in names if not name.startswith("."))


def read_run(project: Path, name: str) -> Run:
    """The named run of a project."""
    names = run_names(project)
    if name not in names:
        remedy = f"Choose from {', '.join(names)}." if names else "Make one with `curate train`."
        raise CurateError(f"There is no run '{name}'.", remedy)
    return open_run(project / "runs" / name)


def read_runs(project: Path) -> dict[str, Run]:
    """Every run of a project that can be read."""
    return undamaged(lambda name: open_run(project / "runs" / name), run_names(project))


class _Format(BaseModel):
    format: int


def open_run(folder: Path) -> Run:
    """The run in a folder, wherever that is."""
    if _read(_Format, folder / "run.json").format > RUN_FORMAT:
        raise CurateError(f"Run '{folder.name}' was made by a newer curate.", "Upgrade curate to read it.")
    record, metrics = _read(RunRecord, folder / "run.json"), _read(Metrics, folder / "metrics.json")
    if set(record.classes) != record.class_ids.keys() or not 0 <= record.best_epoch <= len(record.history):
        raise damaged_run(folder / "run.json", ValueError("it contradicts itself"))
    return Run(folder, record, metrics)


def _read(shape: type[Record], path: Path) -> Record:
    try:
        return shape.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except _UNREADABLE as error:
        raise damaged_run(path, error) from error
