"""A model's verdicts on a project's samples, and the embeddings that a run keeps of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate_schemas.progress import progress
from curate_schemas.run import Prediction, Run
from curate_schemas.version import ManifestRow
from curate_train.models.arrays import read_arrays
from curate_train.models.recogniser import Judgement, Recogniser

EMBEDDINGS_FILE = "embeddings.npz"
EMBEDDING_WIDTH = 256


def judge_rows(recogniser: Recogniser, project: Path, rows: Sequence[ManifestRow]) -> Judgement:
    """The embeddings come narrowed, at length 1 and in half precision, so that a run can keep them all."""
    recogniser.cache_features(project, rows)
    logits, embeddings, projection = [], [], None
    with progress("Predicting", len(rows)) as advance:
        for batch in recogniser.judge_stored(project, rows, recogniser.STORED_BATCH):
            if projection is None:
                # A random projection keeps angles, near enough to rank neighbours.
                shape = (batch.embeddings.shape[1], EMBEDDING_WIDTH)
                projection = np.random.default_rng(0).standard_normal(shape, np.float32)
            narrow = batch.embeddings @ projection
            embeddings.append((narrow / np.linalg.norm(narrow, axis=1, keepdims=True).clip(1e-9)).astype(np.float16))
            logits.append(batch.logits)
            advance(len(narrow))
    return Judgement(np.concatenate(logits), np.concatenate(embeddings))


def predictions(classes: Sequence[str], rows: Sequence[ManifestRow], beliefs: NDArray[np.float32]) -> list[Prediction]:
    return [
        Prediction(
            sample_id=row["sample_id"],
            split=row["split"],
            label=row["label"],
            predicted=classes[belief.argmax()],
            confidence=float(belief.max()),
            probabilities=dict(zip(classes, belief.tolist(), strict=True)),
        )
        for row, belief in zip(rows, beliefs, strict=True)
    ]


def read_embeddings(run: Run) -> NDArray[np.float16]:
    """A row for each of the run's predictions."""
    return read_arrays(run.folder / EMBEDDINGS_FILE, embeddings=(len(run.predictions), EMBEDDING_WIDTH))[0]
