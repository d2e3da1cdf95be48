"""`kill -9` at 100 seeded moments of ingest, review, split, export and train, with every check after each.

python -m benchmarks.faults FOOTAGE [--seed N] [--only ingest,train] [--most N]

FOOTAGE holds weizmann/CLASS/ACTOR_CLASS.avi and long/room.mp4, a recording long enough to be committed in parts.
"""

import argparse
import random
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from itertools import cycle, islice, product
from pathlib import Path

from curate import Project
from tests.faults.killing import Killing, kill_review
from tests.ingest.clips import change_setting

CLASSES, ACTORS = ("jack", "wave2"), ("daria", "eli", "ido")
GROUP = "/([a-z]+)_"
# The kills of each command line, and the project that it starts from.
PLAN = [
    (14, "begun", ("ingest", "footage", "--group", GROUP)),
    (10, "begun", ("ingest", "room.mp4", "--detector", "none", "--label", "jack")),
    (14, "ingested", ("split", "--augment", 4)),
    (8, "ingested", ("split", "--augment", 0, "--folds", 3)),
    *((4, "split", ("export", "v1", "out", "--format", name)) for name in ("videos", "frames", "npy", "project")),
    *((3, "split", ("export", "v1", "out", "--format", name)) for name in ("cvat", "fiftyone")),
    (8, "split", ("train", "xclip", "--explain", 0)),
    (8, "split", ("train", "scratch", "--epochs", 2, "--explain", 0)),
]
REVIEW_KILLS, REVIEW_WITHIN_S = 16, 8


def make_templates(footage, scratch):
    """One project at three stages. It has a person's label from the first, which must never go."""
    project = Project.init(scratch / "a projéct", classes=CLASSES)
    change_setting(project, "sampling.max_per_track", 2)
    shutil.copy(footage / "long/room.mp4", project.root)
    for name, actor in product(CLASSES, ACTORS):
        (project.root / "footage" / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(footage / f"weizmann/{name}/{actor}_{name}.avi", project.root / "footage" / name)
    project.ingest(project.root / "footage" / CLASSES[0] / f"{ACTORS[0]}_{CLASSES[0]}.avi", label=CLASSES[0])
    project.label(CLASSES[0], project.samples()[0].sample_id)
    shutil.copytree(project.root, scratch / "begun")
    project.ingest(project.root / "footage", group=GROUP)
    (project.root / "room.mp4").unlink()
    shutil.copytree(project.root, scratch / "ingested")
    project.split(augment=0)
    shutil.copytree(project.root, scratch / "split")
    return project.root


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="ingest,split,export,train,review")
    parser.add_argument("--most", type=int, default=100, help="kills of each command line")
    asked = parser.parse_args()
    kills, failures = Counter(), Counter()

    def attempt(name, trial, *arguments, **options):
        kills[name] += 1
        try:
            return trial(random.Random(f"{asked.seed} {name} {kills[name]}"), *arguments, **options)
        except Exception:
            failures[name] += 1
            traceback.print_exc()
            return "FAILED"

    with tempfile.TemporaryDirectory() as scratch:
        root = make_templates(asked.footage, Path(scratch))
        for number, template, line in PLAN:
            if line[0] in asked.only:
                killing = Killing(Path(scratch, template), root, *line)
                for clock in islice(cycle(("changes", "time")), min(number, asked.most)):
                    print(*line, "|", attempt(line[0], killing.once, clock), flush=True)
        # One project throughout, so that each review meets the database that the last kill left.
        reviewed = shutil.copytree(Path(scratch, "split"), Path(scratch, "reviewéd again"))
        for _ in range(min(REVIEW_KILLS, asked.most) if "review" in asked.only else 0):
            print("review |", attempt("review", kill_review, reviewed, REVIEW_WITHIN_S, fiftyone=True), flush=True)

    print("\n| command | kills | failed checks |\n| --- | --- | --- |")
    for name, number in kills.items():
        print(f"| {name} | {number} | {failures[name]} |")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
