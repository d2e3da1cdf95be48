"""Stores a small project in today's formats. Run it once for each new format, and never replace an older file.

python -m tests.stored.make
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from curate import Project
from curate.catalog.database import CATALOG_FORMAT
from tests.ingest.clips import clip


def contents(project):
    """What must read the same in every later release."""
    tables = {
        "videos": [video[1:9] for video in project.videos()],
        "boxes": [box[1:8] for box in project.boxes()],
        "samples": [(sample.sample_id, *sample[2:10]) for sample in project.samples()],
        "labels": len(project.labels()),
        "versions": [version[:7] for version in project.versions()],
        "runs": [run[:6] for run in project.runs()],
    }
    return json.loads(json.dumps(tables))


if __name__ == "__main__":
    os.environ["LOGNAME"] = "test"
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.init(Path(scratch, "project"), classes=["run", "sit"])
        for index, label in enumerate(["run", "sit"] * 3):
            clip(project.root / f"footage/{label}/{index}.mp4", 1, 12)
        project.ingest(project.root / "footage", detector="none")
        project.split()
        project.train("xclip", name="first", explain=0)
        first, second, third = (sample.sample_id for sample in project.samples()[:3])
        project.label("sit", first)
        project.label("rejected", second)
        project.label("other", third)
        project.undo()
        (project.root / "contents.json").write_text(json.dumps(contents(project)))
        shutil.rmtree(project.root / "cache")
        shutil.make_archive(str(Path(__file__).with_name(f"format-{CATALOG_FORMAT}")), "xztar", project.root)
