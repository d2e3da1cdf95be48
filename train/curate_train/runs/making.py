"""Fitting one model on a version or on each of its folds, scoring it, and writing its folder."""

import shlex
import shutil
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean, stdev

import numpy as np
from filelock import FileLock, Timeout

from curate_schemas.errors import CurateError
from curate_schemas.files import whole_folder
from curate_schemas.progress import log
from curate_schemas.run import (
    FIGURES_FILE,
    Figures,
    FoldScores,
    Metrics,
    Prediction,
    Run,
    RunRecord,
    open_run,
    write_predictions,
)
from curate_schemas.version import FOLDS_FOLDER, ManifestRow, Version
from curate_schemas.words import SPLITS
from curate_train.analysis.report import write_report
from curate_train.analysis.scoring import score_split
from curate_train.device import device_name
from curate_train.models.beliefs import Targets
from curate_train.models.recogniser import Course
from curate_train.models.unlabelled import unlabelled_rows
from curate_train.runs.naming import free_name
from curate_train.runs.order import Order
from curate_train.runs.predicting import EMBEDDINGS_FILE, judge_rows, predictions


def make_run(order: Order, name: str, influenced: Collection[str] = ()) -> Run:
    project, folds = order.version.project, order.version.folds
    board, draft = project / "cache" / "tensorboard" / name, order.workshop / "run"
    log.info("Run %s. To follow it: tensorboard --logdir %s", name, shlex.quote(str(board.parent)))
    with _workshop(order):
        for number, fold in enumerate(folds, start=1):
            log.info("Fold %d of %d.", number, len(folds))
            _fit(order, fold, draft / FOLDS_FOLDER / str(number), board / f"fold-{number}", influenced)
        if folds:
            _join_folds(draft, len(folds), influenced)
        else:
            _fit(order, order.version, draft, board, influenced)

        # Another process may have taken the name meanwhile. Both runs are kept.
        with FileLock(project / "cache" / "runs.lock"):
            free = free_name(project, name)
            if free != name:
                log.warning("The name '%s' was taken during training, so this run is '%s'.", name, free)
            with whole_folder(project / "runs" / free) as folder:
                shutil.copytree(draft, folder, dirs_exist_ok=True)
                write_report(project, open_run(folder), free)
    return open_run(project / "runs" / free)


@contextmanager
def _workshop(order: Order) -> Iterator[None]:
    """Keeps other processes out of the order's workshop, and clears it if the block ends well."""
    lock = FileLock(f"{order.workshop}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise CurateError(
            f"Another process is training {order.model} on {order.version.record.name} with the same settings.",
            remedy="Wait for it, or give another --seed.",
        ) from error
    try:
        order.workshop.mkdir(exist_ok=True)
        yield
        shutil.rmtree(order.workshop, ignore_errors=True)
    except KeyboardInterrupt:
        log.warning("Interrupted. The same command goes on from the last checkpoint.")
        raise
    finally:
        lock.release()


def _fit(order: Order, version: Version, folder: Path, board: Path, influenced: Collection[str]) -> None:
    """Make `folder` a run without a report, unless it is one already."""
    if folder.exists():
        return
    started, recogniser, classes = time.monotonic(), order.new_recogniser(), version.record.classes
    rows = [row for split in SPLITS for row in version.rows(split)]
    # Test's are computed now too, so that a full disk or a damaged filmstrip shows before the fitting.
    recogniser.cache_features(version.project, rows)
    checkpoint = order.workshop / f"checkpoint-{version.record.fold or 0}.npz"
    fitted = recogniser.fit(Course(version, order.settings, order.seed, checkpoint, board, order.extra_joints))
    logits, embeddings = judge_rows(recogniser, version.project, rows)
    if order.settings.calibrated:
        on_val = [row["split"] == "val" for row in rows]
        recogniser.temperature = Targets.of(version.rows("val"), classes).temperature(logits[on_val])

    learned_from = version.rows("train") + (unlabelled_rows(version) if fitted.pretraining else [])
    copied = {"classes", "class_ids", "sampling", "crop", "leaky", "groups", "assumed_groups", "folds", "fold"}
    record = RunRecord(
        **version.record.model_dump(include=copied),
        **{name: value for name, value in fitted._asdict().items() if name != "batch"},
        model=order.model,
        recipe=order.recipe,
        settings=asdict(order.settings) | {"batch": fitted.batch},
        choices=order.choices,
        seed=order.seed,
        order_hash=order.hash,
        version=version.record.name,
        version_hash=order.version.record.content_hash,
        fitted_videos=sorted({row["video_hash"] for row in learned_from}),
        stopped_videos=sorted({row["video_hash"] for row in version.rows("val")}),
        fitted_groups=sorted({row["group"] for row in learned_from}),
        stopped_groups=sorted({row["group"] for row in version.rows("val")}),
        device=device_name(),
        temperature=recogniser.temperature,
        finished=datetime.now(UTC).replace(microsecond=0),
        duration_s=round(time.monotonic() - started, 1),
    )
    with whole_folder(folder) as partial:
        recogniser.save(partial)
        if figures := recogniser.figures(version):
            (partial / FIGURES_FILE).write_text(Figures(figures=figures).model_dump_json(), encoding="utf-8")
        np.savez(partial / EMBEDDINGS_FILE, embeddings=embeddings)
        predicted = predictions(classes, rows, recogniser.probabilities(logits))
        _write(partial, record, predicted, {row["sample_id"]: row for row in rows}, influenced)
    checkpoint.unlink(missing_ok=True)


def _join_folds(folder: Path, count: int, influenced: Collection[str]) -> None:
    folds = [open_run(folder / FOLDS_FOLDER / str(number)) for number in range(1, count + 1)]
    record = folds[0].record.model_copy(
        update={
            "folds": count,
            "fold": None,
            "finished": folds[-1].record.finished,
            "duration_s": round(sum(fold.record.duration_s for fold in folds), 1),
        }
    )
    joined = [
        (row, fold.samples[row["sample_id"]])
        for split in SPLITS
        for fold in folds
        for row in fold.predictions
        if row["split"] == split
    ]
    samples = {sample["sample_id"]: sample for _, sample in joined}
    _write(folder, record, [row for row, _ in joined], samples, influenced, folds)


def _write(
    folder: Path,
    record: RunRecord,
    rows: Sequence[Prediction],
    samples: Mapping[str, ManifestRow],
    influenced: Collection[str],
    folds: Sequence[Run] = (),
) -> None:
    scores = {
        split: score_split(record.classes, [row for row in rows if row["split"] == split], samples, influenced)
        for split in SPLITS
    }
    metrics = Metrics.model_validate(scores | {"classes": record.classes})
    for split in SPLITS if folds else ():
        each = [getattr(fold.metrics, split).balanced_accuracy for fold in folds]
        metrics.folds[split] = FoldScores(each=each, mean=mean(each), deviation=stdev(each))
    for name, document in {"run.json": record, "metrics.json": metrics}.items():
        (folder / name).write_text(f"{document.model_dump_json(indent=2)}\n", encoding="utf-8")
    write_predictions(folder, record.classes, rows, samples.values())
