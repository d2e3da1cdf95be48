"""Small projects to review."""

from datetime import UTC, datetime
from itertools import cycle

import numpy as np

from curate.catalog.groups import regroup
from curate.versions.making import make_version
from curate_schemas.run import PREDICTION_COLUMNS, Metrics, RunRecord, Scores
from curate_schemas.tables import write_table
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


def add_guessing_run(folder, name="first"):
    """A version, and the files of a run that guesses each class in turn. Returns its rows of predictions.csv."""
    make_version(folder, {"augment": 1})
    version = read_version(folder.root)
    classes, random = version.record.classes, np.random.default_rng(0)
    rows = [
        (row["sample_id"], split, label, guess, round(random.uniform(0.3, 1), 3))
        for split in SPLITS
        for label in classes
        for row, guess in zip([row for row in version.rows(split) if row["label"] == label], cycle(classes))
    ]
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
    with (run / "predictions.csv").open("w") as file:
        columns = [*PREDICTION_COLUMNS, *(f"p_{each}" for each in classes)]
        write_table(file, columns, [(*row, *[1 / len(classes)] * len(classes)) for row in rows])
    return [dict(zip(PREDICTION_COLUMNS, row, strict=True)) for row in rows]
