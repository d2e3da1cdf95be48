"""How well the models do on groups that they have never seen.

    python -m benchmarks.accuracy FOOTAGE PROJECTS [folds] [leak] [recipes]

PROJECTS keeps a project for each set of footage, so that ingest and features are paid for once.
"""

import argparse
import csv
from pathlib import Path

from curate import Project
from curate_train.analysis.wording import points, span

TABLES = ("four", "film", "street")
# Every labelled sample is used once, with no augmented copies. The models weigh their classes alike.
WHOLE = {"balance": "none", "augment": 0}
# Two cores can afford the published recipes on half of film.csv's classes, and two of them only for a few epochs.
RECIPE_CLASSES = ("run", "shoot", "sit", "walk")
PAPER_EPOCHS = {"scratch": 4, "vgg16-features": 10, "vgg16": 1}


def ingested(footage, projects, name):
    root = projects / name
    if root.exists():
        return Project(root)
    if name == "weizmann":
        project = Project.init(root, like="weizmann")
        project.ingest(footage / name, group=r"([a-z]+)_[^/]*$")
        return project
    with (footage / f"{name}.csv").open(encoding="utf-8") as file:
        project = Project.init(root, classes=sorted({row["label"] for row in csv.DictReader(file)}))
    project.ingest(table=footage / f"{name}.csv")
    return project


def told(scores):
    return f"{scores.balanced_accuracy:.1%} ({span(scores.interval)}) of {scores.samples} in {scores.groups} groups"


def folds(footage, projects):
    for name in (*TABLES, "weizmann"):
        project = ingested(footage, projects, name)
        project.split(folds="groups" if name == "weizmann" else 5, **WHOLE)
        (run,) = project.train("xclip", explain=0)
        test, mean = run.metrics.test, run.metrics.folds["test"].mean
        print(
            f"{name}, xclip, {run.record.folds} folds: mean {mean:.1%}, calibration error {test.calibration_error:.1%}"
        )
        print(f"  joined, by sample: {told(test)}\n  joined, by video:  {told(test.per_video)}", flush=True)


def leak(footage, projects):
    for name in TABLES:
        project = ingested(footage, projects, name)
        for leaky in (False, True):
            project.split(leaky=leaky, **WHOLE)
            metrics = project.train("xclip", explain=0)[0].metrics
            way = "by sample (leaky)" if leaky else "by group"
            print(f"{name}, xclip, split {way}: val {told(metrics.val)}; test {told(metrics.test)}", flush=True)


def recipes(footage, projects):
    # A project keeps its groups' splits, so other ratios need one of its own.
    project = ingested(footage, projects / "recipes", "film")
    project.split(classes=RECIPE_CLASSES, ratios=(50, 15, 35), **WHOLE)
    for model, epochs in PAPER_EPOCHS.items():
        (paper,) = project.train(model, recipe="paper", epochs=epochs, explain=0)
        (tuned,) = project.train(model, explain=0)
        for run in (paper, tuned):
            record, metrics = run.record, run.metrics
            print(
                f"{model}, {record.recipe}, {len(record.history)} epochs of {metrics.train.samples}:",
                f"train {metrics.train.balanced_accuracy:.1%}, val {metrics.val.balanced_accuracy:.1%},",
                f"test {told(metrics.test)}",
            )
        (pairing,) = project.compare(paper.name, tuned.name).pairings
        gain = points(pairing.balanced_accuracy - pairing.baseline_balanced_accuracy)
        print(f"  tuned less paper: {gain} points ({' to '.join(map(points, pairing.interval))})", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (folds, leak, recipes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("projects", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    asked = parser.parse_args()
    for name in asked.parts or parts:
        parts[name](asked.footage.resolve(), asked.projects)
