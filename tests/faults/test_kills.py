"""The quick form of benchmarks/faults.py. What it asserts holds wherever a kill falls."""

import random
import shutil

import pytest

from tests.faults.killing import Killing, kill_review
from tests.ingest.clips import clip

LINES = [
    ("ingest", "footage", "--detector", "none"),
    ("split", "--augment", 0, "--folds", 3),
    ("export", "v1", "out", "--format", "videos"),
    ("train", "xclip", "--explain", 0),
]


@pytest.mark.parametrize("line", LINES, ids=lambda line: line[0])
def test_a_killed_command_leaves_nothing_half_made_and_ends_rightly_when_given_again(project, tmp_path, line):
    clip(project.root / "footage/run/new.mp4", 3, 12)
    shutil.rmtree(project.root / "runs")
    if line[0] == "split":
        shutil.rmtree(project.root / "versions")
    Killing(project.root, tmp_path / "killed", *line).once(random.Random(1), "changes")


def test_a_killed_review_loses_no_acknowledged_label(project):
    kill_review(random.Random(0), project.root, 0.5, fiftyone=False)
