"""Fitting one model, scoring it, and writing its folder."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from curate_schemas.files import whole_folder
from curate_schemas.progress import counted, log, spoken_duration
from curate_schemas.run import PREDICTION_COLUMNS, Metrics, Prediction, Run, RunRecord
from curate_schemas.tables import write_table
from curate_schemas.version import Version
from curate_schemas.words import SPLITS, Split
from curate_train.device import cores, device_name, has_gpu
from curate_train.models import find_model
from curate_train.models.recipe import Recipe
from curate_train.models.recogniser import Recogniser
from curate_train.runs.naming import free_name
from curate_train.runs.report import render_report
from curate_train.runs.scoring import score

# Small networks gain little from more cores than this.
USEFUL_CORES = 8


@dataclass(frozen=True)
class Order:
    """A run that is asked for."""

    name: str
    model: str
    recipe: str
    settings: Recipe
    seed: int


def make_run(version: Version, order: Order) -> Run:
    started = time.monotonic()
    recogniser = find_model(order.model).recogniser()(version.record.classes, order.recipe)
    _announce(version, order, recogniser)
    fitted = recogniser.fit(version, order.settings, order.seed)
    predictions = {split: _predict(recogniser, version, split) for split in SPLITS}
    from curate_train.backend import keras

    record = RunRecord(
        **version.record.model_dump(include={"classes", "class_ids", "sampling", "crop", "leaky"}),
        model=order.model,
        recipe=order.recipe,
        settings=asdict(order.settings),
        seed=order.seed,
        version=version.record.name,
        version_hash=version.record.content_hash,
        # A version with folds keeps the first one's tables as its own.
        fold=version.record.fold or (1 if version.record.folds else None),
        fitted_videos=sorted({row["video_hash"] for row in version.rows("train")}),
        stopped_videos=sorted({row["video_hash"] for row in version.rows("val")}),
        fitted_groups=sorted({row["group"] for row in version.rows("train")}),
        stopped_groups=sorted({row["group"] for row in version.rows("val")}),
        device=device_name(),
        backend=keras.backend.backend(),
        finished=datetime.now(UTC).replace(microsecond=0),
        duration_s=round(time.monotonic() - started, 1),
        best_epoch=fitted.best_epoch,
        history=fitted.history,
    )
    scores = {
        split: score(record.classes, [row["label"] for row in rows], [row["predicted"] for row in rows])
        for split, rows in predictions.items()
    }
    metrics = Metrics.model_validate(scores | {"classes": record.classes})

    # Another process may have taken the name meanwhile. Both runs are kept.
    with FileLock(version.project / "cache" / "runs.lock"):
        run = Run(version.project / "runs" / free_name(version.project, order.name), record, metrics)
        if run.name != order.name:
            log.warning("The name '%s' was taken during training, so this run is '%s'.", order.name, run.name)
        with whole_folder(run.folder) as folder:
            recogniser.save(folder)
            _write(folder, run, [row for rows in predictions.values() for row in rows])
    return run


def _announce(version: Version, order: Order, recogniser: Recogniser) -> None:
    expected_s = recogniser.expected_core_s(version, order.settings) / min(cores(), USEFUL_CORES)
    log.info(
        "Training %s (%s) on %s, %s. Device: %s. Expect %s %s.",
        order.model,
        order.recipe,
        version.record.name,
        counted(len(version.rows("train")), "train sample"),
        device_name(),
        "less than" if has_gpu() else "about",
        spoken_duration(expected_s),
    )
    if version.record.folds:
        log.info("This run uses fold %d of %d alone.", version.record.fold or 1, version.record.folds)


def _predict(recogniser: Recogniser, version: Version, split: Split) -> list[Prediction]:
    rows = version.rows(split)
    return [
        Prediction(
            sample_id=row["sample_id"],
            split=split,
            label=row["label"],
            predicted=recogniser.classes[beliefs.argmax()],
            confidence=float(beliefs.max()),
            probabilities=dict(zip(recogniser.classes, beliefs.tolist(), strict=True)),
        )
        for row, beliefs in zip(rows, recogniser.predict_stored(version.project, rows), strict=True)
    ]


def _write(folder: Path, run: Run, predictions: Sequence[Prediction]) -> None:
    for name, text in {
        "run.json": run.record.model_dump_json(indent=2),
        "metrics.json": run.metrics.model_dump_json(indent=2),
        run.report.name: render_report(run),
    }.items():
        (folder / name).write_text(f"{text}\n", encoding="utf-8")
    with (folder / "predictions.csv").open("w", encoding="utf-8", newline="") as file:
        write_table(
            file,
            [*PREDICTION_COLUMNS, *(f"p_{name}" for name in run.record.classes)],
            ([*map(row.get, PREDICTION_COLUMNS), *row["probabilities"].values()] for row in predictions),
        )
