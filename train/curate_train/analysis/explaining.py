"""Why a run gave one sample its class."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.progress import progress
from curate_schemas.run import Run
from curate_schemas.words import SAMPLE_FRAMES, SPLITS
from curate_train.analysis.confusions import commonest_confusions, mistakes
from curate_train.analysis.wording import first_look
from curate_train.models.recogniser import Recogniser
from curate_train.runs import load_recogniser
from curate_train.runs.predicting import read_embeddings

NEIGHBOURS = 4


class Neighbour(NamedTuple):
    sample_id: str
    # The cosine of the two embeddings.
    similarity: float
    # The filmstrip that the run was trained on, from the project.
    video: str
    path: str


@dataclass(frozen=True)
class Explanation:
    label: str
    predicted: str
    probabilities: dict[str, float]
    # From 0 to 1, for each of the ten frames: a grid over the whole crop of what speaks for `predicted`.
    heat: NDArray[np.float32] | None
    # A row for each frame: the probabilities if the action had frozen there. The last is the whole sample's.
    belief: NDArray[np.float32]
    # For the label and the prediction: the train samples that the model finds most alike, each of another video.
    nearest: dict[str, list[Neighbour]]


def belief_by_frame(recogniser: Recogniser, frames: NDArray[np.uint8]) -> NDArray[np.float32]:
    steps = np.arange(SAMPLE_FRAMES)
    return recogniser.predict(frames[np.minimum.outer(steps, steps)])


def heat_by_frame(recogniser: Recogniser, frames: NDArray[np.uint8], class_index: int) -> NDArray[np.float32] | None:
    heat = recogniser.heat(frames, class_index)
    if heat is None:
        return None
    # A frame that the model skips takes the heat of a neighbour.
    heat = heat[np.linspace(0, len(heat) - 1, SAMPLE_FRAMES).round().astype(int)]
    return heat / max(heat.max(), 1e-12)


def nearest(run: Run, sample_id: str, classes: list[str]) -> dict[str, list[Neighbour]]:
    """This needs no network. An augmented copy stands for its parent."""
    embeddings = read_embeddings(run).astype(np.float32)
    rows = [run.samples[row["sample_id"]] for row in run.predictions]
    similarities = embeddings @ embeddings[[row["sample_id"] for row in rows].index(sample_id)]
    by_video: dict[str, dict[str, Neighbour]] = {name: {} for name in classes}
    for index in np.argsort(-similarities):
        row = rows[index]
        found, parent = by_video.get(row["label"]), row["parent_id"] or row["sample_id"]
        if found is not None and len(found) < NEIGHBOURS and row["split"] == "train" and parent != sample_id:
            found.setdefault(
                row["video_hash"], Neighbour(parent, float(similarities[index]), row["video"], row["path"])
            )
    return {name: list(found.values()) for name, found in by_video.items()}


class Explainer:
    """Keeps the last model that it loaded. Of a run on folds, the one that tested a sample explains it."""

    def __init__(self, project: Path, run: Run) -> None:
        self._project, self._run = project, run
        self._loaded: dict[Path, Recogniser] = {}

    def explain(self, sample_id: str, label: str | None = None) -> Explanation:
        """`label` replaces the version's, for a sample that was corrected since."""
        holding = [run for run in self._run.folds or [self._run] if sample_id in run.samples]
        if not holding:
            raise CurateError(
                f"Run '{self._run.name}' has no sample {sample_id}.", "Choose one from its predictions.csv."
            )
        run = max(holding, key=lambda run: SPLITS.index(run.samples[sample_id]["split"]))
        verdict = next(row for row in run.predictions if row["sample_id"] == sample_id)
        frames = read_frames(self._project / run.samples[sample_id]["path"])
        if run.folder not in self._loaded:
            self._loaded = {run.folder: load_recogniser(run.folder)}
        recogniser, label, predicted = self._loaded[run.folder], label or verdict["label"], verdict["predicted"]
        return Explanation(
            label,
            predicted,
            verdict["probabilities"],
            heat_by_frame(recogniser, frames, recogniser.classes.index(predicted)),
            belief_by_frame(recogniser, frames),
            nearest(run, sample_id, [label, predicted]),
        )


def explain_worst(project: Path, run: Run, count: int) -> dict[str, Explanation]:
    """Some mistakes by their ids: the most confident of each confusion, the commonest first, then the next."""
    split = first_look(run)
    queues = [
        [row["sample_id"] for row in mistakes(run.predictions, split, label, predicted)]
        for _, label, predicted in commonest_confusions(getattr(run.metrics, split))
    ]
    chosen = [sample_id for turn in zip_longest(*queues) for sample_id in turn if sample_id][:count]
    explainer, explained = Explainer(project, run), {}
    with progress("Explaining mistakes", len(chosen)) as advance:
        for sample_id in chosen:
            explained[sample_id] = explainer.explain(sample_id)
            advance(1)
    return explained
