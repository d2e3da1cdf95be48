"""Small projects to review."""

from datetime import UTC, datetime
from itertools import cycle, product

import numpy as np

from curate.catalog.groups import regroup
from curate_schemas.run import Metrics, RunRecord, Scores, write_predictions
from curate_schemas.version import read_version
from curate_schemas.words import SPLITS
from tests.catalogs import add_clip, drawn_filmstrip, new_folder

CLASSES = ("fight", "shoot", "run", "sit")
FILMSTRIP = drawn_filmstrip(0)


def add_clips(folder, name, label, clips, samples=5, **options):
    """Returns the new samples' ids."""
    with folder.db.transaction():
        options |= {"samples": samples, "filmstrip": lambda _: FILMSTRIP, "regrouped": False}
        ids = [add_clip(folder, f"{name}{index}.mp4", label, **options) for index in range(clips)]
        regroup(folder)
    return [sample_id for clip in ids for sample_id in clip]


def labelled_project(root, clips=8, unlabelled=12):
    """Five samples a clip, `clips` clips a class. The shoot clips are of the kind `game`."""
    folder = new_folder(root)
    for label in CLASSES:
        add_clips(folder, label, label, clips, kind="game" if label == "shoot" else "recorded")
    add_clips(folder, "street", None, unlabelled)
    return folder


def add_guessing_run(folder, name="first", shift=0):
    """The files of a run on the latest version that guesses each class in turn. Returns its predictions."""
    version = read_version(folder.root)
    classes, random = version.record.classes, np.random.default_rng(0)
    predictions = []
    for split, label in product(SPLITS, classes):
        rows = [row for row in version.rows(split) if row["label"] == label]
        for row, guess in zip(rows, cycle(classes[shift:] + classes[:shift])):
            confidence = round(random.uniform(0.3, 1), 3)
            probabilities = dict.fromkeys(classes, (1 - confidence) / (len(classes) - 1)) | {guess: confidence}
            verdict = {"predicted": guess, "confidence": confidence, "probabilities": probabilities}
            predictions.append({"sample_id": row["sample_id"], "split": split, "label": label} | verdict)
    scores = Scores.model_construct(samples=0, accuracy=0, balanced_accuracy=0, per_class={}, confusion=[])
    record = RunRecord(
        **version.record.model_dump(include={"classes", "class_ids", "sampling", "crop", "leaky"}),
        **dict.fromkeys(("fitted_videos", "stopped_videos", "fitted_groups", "stopped_groups", "history"), ()),
        **dict.fromkeys(("model", "recipe", "device", "backend"), "guess"),
        **dict.fromkeys(("seed", "duration_s", "best_epoch"), 0),
        settings={},
        version=version.record.name,
        version_hash=version.record.content_hash,
        finished=datetime.now(UTC),
    )
    run = folder.root / "runs" / name
    run.mkdir(parents=True)
    (run / "run.json").write_text(record.model_dump_json())
    (run / "metrics.json").write_text(Metrics(classes=classes, train=scores, val=scores, test=scores).model_dump_json())
    write_predictions(run, classes, predictions, version.manifest + version.reserve)
    return predictions
