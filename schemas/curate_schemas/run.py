"""A run on disk: one model trained on one version, with its scores and predictions."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from curate_schemas.errors import CurateError
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.tables import read_table
from curate_schemas.words import Split

RUN_FORMAT = 1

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


class RunRecord(BaseModel):
    """run.json."""

    format: int = RUN_FORMAT
    model: str
    recipe: str
    # The recipe's figures as they were used, after any option changed them.
    settings: dict[str, float | int | str | bool | None]
    seed: int
    version: str
    version_hash: str
    classes: list[str]
    class_ids: dict[str, int]
    sampling: Sampling
    crop: Crop
    leaky: bool
    # Which of the version's folds it was trained on, from 1.
    fold: int | None = None
    # What train and val held: the videos' content hashes, and their groups. A score on these flatters the run.
    fitted_videos: list[str]
    stopped_videos: list[str]
    fitted_groups: list[str]
    stopped_groups: list[str]
    device: str
    backend: str
    finished: datetime
    duration_s: float
    # Counted from 1: the epoch whose weights were kept.
    best_epoch: int
    history: list[Epoch]


class ClassScores(BaseModel):
    precision: float
    recall: float
    f1: float
    samples: int


class Scores(BaseModel):
    """How a model did on one split."""

    samples: int
    accuracy: float
    # The mean recall of the classes that the split holds.
    balanced_accuracy: float
    per_class: dict[str, ClassScores]
    # A row for each label and a column for each prediction, both in the order of the classes.
    confusion: list[list[int]]


class Metrics(BaseModel):
    """metrics.json."""

    classes: list[str]
    train: Scores
    val: Scores
    test: Scores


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
    def predictions(self) -> list[Prediction]:
        """Every sample of train, val and test, the reserve included."""
        path = self.folder / "predictions.csv"
        rows = (
            row | {"probabilities": {name: row.get(f"p_{name}") for name in self.record.classes}}
            for row in read_table(path)
        )
        try:
            return TypeAdapter(list[Prediction]).validate_python(rows)
        except (OSError, ValidationError) as error:
            raise damaged_run(path) from error


def damaged_run(path: Path) -> CurateError:
    return CurateError(
        f"{path} is missing or damaged.",
        remedy="Restore it from a backup, or make a new run with `curate train`.",
    )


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


class _Format(BaseModel):
    format: int


def open_run(folder: Path) -> Run:
    """The run in a folder, wherever that is."""
    if _read(_Format, folder / "run.json").format > RUN_FORMAT:
        raise CurateError(f"Run '{folder.name}' was made by a newer curate.", "Upgrade curate to read it.")
    return Run(folder, _read(RunRecord, folder / "run.json"), _read(Metrics, folder / "metrics.json"))


def _read(shape: type[Record], path: Path) -> Record:
    try:
        return shape.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise damaged_run(path) from error
