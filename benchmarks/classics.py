"""The classic recognisers on groups that they have never seen, and the random-dropout experiment.

    python -m benchmarks.classics FOOTAGE PROJECTS MOVENET [MODEL... | dropout]

PROJECTS keeps the projects, the runs and classics.json. What is already in that file is not measured again.
Times are processor seconds with one thread, so other work on the machine changes them little.
"""

import os

# Each library reads its own as it is imported. Threads that wait for each other would count as work.
os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1", OMP_NUM_THREADS="1")
os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

from benchmarks.accuracy import WHOLE, ingested
from curate_schemas.files import write_whole
from curate_schemas.filmstrip import read_frames
from curate_schemas.version import Version, read_version, version_names
from curate_schemas.versioning import Augmentation
from curate_train.analysis.wording import points, span
from curate_train.models import MODELS
from curate_train.models.classics.lenet_dropout import LenetDropout
from curate_train.models.linear import spread
from curate_train.models.recogniser import Course
from curate_train.models.unlabelled import pretraining_rows
from curate_train.runs import load_recogniser
from curate_train.runs.order import checked_orders

# Each row's model and options.
ROWS = {name: (name, {}) for name, model in MODELS.items() if model.location.startswith("classics.")}
ROWS["two-stream --fusion svm"] = ("two-stream", {"fusion": "svm"})
# Weizmann's nine actors become five, one and three.
RATIOS = {"weizmann": (56, 11, 33), "film": (60, 15, 25)}
OVERFITTED, OVERFITTING_EPOCHS = 20, 60
TIMED = 24


def split_once(footage, projects, name):
    project = ingested(footage, projects, name)
    if not version_names(project.root):
        project.split(ratios=RATIOS[name], **WHOLE)
    return project, read_version(project.root, "v1")


def processor_s(work):
    started = time.process_time()
    return work(), time.process_time() - started


def held_out(project, version, model, options):
    (order,) = checked_orders(version, [model], options)
    rows = version.manifest + version.reserve + (pretraining_rows(version) if order.settings.pretraining else [])
    order.new_recogniser().cache_features(project.root, rows)
    (run,), training_s = processor_s(lambda: project.train(model, version="v1", explain=0, **options))
    recogniser = load_recogniser(run.folder)
    frames = np.stack([read_frames(project.root / row["path"]) for row in spread(version.rows("val"), TIMED)])
    recogniser.predict(frames[:8])
    _, predicting_s = processor_s(lambda: recogniser.predict(frames))
    test, pretraining = run.metrics.test, run.record.pretraining
    return {
        "run": run.name,
        "test": f"{test.balanced_accuracy:.0%} ({100 * test.interval[0]:.0f} to {100 * test.interval[1]:.0f})",
        "training_s": training_s,
        "samples_per_s": len(frames) / predicting_s,
        "pretraining": pretraining and pretraining.val,
    }


def overfit(version, model, options):
    """How many of 20 samples it gets right after learning them, unshifted and unmirrored."""
    rows = spread(version.rows("train"), OVERFITTED)
    (order,) = checked_orders(version, [model], options)
    few = Version(version.folder, version.record.model_copy(update={"augmentation": Augmentation(flip=0, shift=0)}))
    vars(few).update(manifest=rows, reserve=[row | {"split": "val"} for row in rows])
    recipe = replace(order.settings, pretraining=0)
    if recipe.batch:
        recipe = replace(recipe, epochs=OVERFITTING_EPOCHS, batch=OVERFITTED // 2, patience=None)
    recogniser = order.new_recogniser()
    with TemporaryDirectory() as scratch:
        recogniser.fit(Course(few, recipe, 0, Path(scratch, "checkpoint.npz"), Path(scratch, "board")))
    guesses = recogniser.judge(recogniser.stored_inputs(version.project, rows)).logits.argmax(axis=1)
    return sum(recogniser.classes[guess] == row["label"] for guess, row in zip(guesses, rows, strict=True))


class LenetWithout(LenetDropout):
    RATES = (0.0, 0.0)


def dropout(footage, projects):
    project = ingested(footage, projects / "dropout", "weizmann")
    if not version_names(project.root):
        nine = [each.name for each in project.status().classes if each.name not in ("skip", "other")]
        project.split(classes=nine, folds="groups", **WHOLE)
    MODELS["lenet-without"] = SimpleNamespace(recogniser=lambda: LenetWithout)
    runs = project.train("lenet-without", "lenet-dropout", explain=0)
    lines = ["| dropout | train | test, by sample | test, by video |", "| --- | --- | --- | --- |"]
    for name, run in zip(("none", "at a random rate"), runs, strict=True):
        test = (
            f"{each.balanced_accuracy:.1%} ({span(each.interval)})"
            for each in (run.metrics.test, run.metrics.test.per_video)
        )
        lines.append(f"| {name} | {run.metrics.train.balanced_accuracy:.1%} | {' | '.join(test)} |")
    (pairing,) = project.compare(*(run.name for run in runs)).pairings
    gain = points(pairing.balanced_accuracy - pairing.baseline_balanced_accuracy)
    return [*lines, "", f"With less without, by sample: {gain} points ({' to '.join(map(points, pairing.interval))})."]


def table(results):
    yield "| model | Weizmann | film | training, s | samples a second | of 20, overfitted |"
    yield "| --- | --- | --- | --- | --- | --- |"
    for row in ROWS:
        if f"{row}: overfit" in results:
            weizmann, film = (results[f"{row}: {name}"] for name in RATIOS)
            times = f"{film['training_s']:.0f} | {film['samples_per_s']:.{0 if film['samples_per_s'] > 10 else 1}f}"
            yield f"| `{row}` | {weizmann['test']} | {film['test']} | {times} | {results[f'{row}: overfit']} |"
    for key, result in results.items():
        if isinstance(result, dict) and result["pretraining"]:
            yield f"{key}, on val: {result['pretraining']}"
    yield from results.get("dropout", ())


def main(footage, projects, movenet, asked):
    os.environ["CURATE_MOVENET"] = str(movenet)
    path = projects / "classics.json"
    results = json.loads(path.read_text()) if path.exists() else {}

    def keep(key, measure, *arguments):
        if key not in results:
            results[key] = measure(*arguments)
            write_whole(path, json.dumps(results, indent=1).encode())

    sets = {name: split_once(footage, projects, name) for name in RATIOS}
    # Keras's start is paid once here, and not by whichever model comes first.
    import curate_train.models.fitting  # noqa: F401

    for row in asked or [*ROWS, "dropout"]:
        if row == "dropout":
            keep(row, dropout, footage, projects)
            continue
        for name, (project, version) in sets.items():
            keep(f"{row}: {name}", held_out, project, version, *ROWS[row])
        keep(f"{row}: overfit", overfit, sets["film"][1], *ROWS[row])
    for name, (_, version) in sets.items():
        for split in ("train", "val", "test"):
            rows = version.rows(split)
            print(f"{name}, {split}: {len(rows)} samples of {len({row['group'] for row in rows})} groups")
    print("\n".join(table(results)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("footage", "projects", "movenet"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("rows", nargs="*", metavar="MODEL")
    main(*vars(parser.parse_args()).values())
