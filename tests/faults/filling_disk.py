"""Each writing command on a disk with more and more room, until it succeeds. It mounts a tmpfs, so it is run as

unshare -rm python -m tests.faults.filling_disk PROJECT EMPTY_FOLDER [MODEL] [FORMAT...]
"""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from curate import CurateError, Project
from curate_schemas.errors import MISHAPS, explained
from tests.faults.killing import reviewed
from tests.ingest.clips import clip


def fill(filler, room):
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(2**20)):
            pass
    os.truncate(filler, max(0, filler.stat().st_size - room))


def main(template, disk, model="xclip", *formats):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
    project, filler = Project(shutil.copytree(template, Path(disk, "project"))), Path(disk, "filler")
    new, last = clip(project.root / "new.mp4", 1, 12), project.samples()[-1]
    commands = {
        "label": lambda: project.label(last.label, last.sample_id),
        "ingest": lambda: project.ingest(new, detector="none"),
        "split": lambda: project.split(augment=0),
        "train": lambda: project.train(model, version="v1", epochs=1, explain=0),
    }
    for name in formats or ("videos", "frames", "project"):
        commands[name] = lambda name=name: project.export("v1", Path(disk, name), format=name)
    for name, run in commands.items():
        for refusals in count():
            before = reviewed(project), project.versions(), project.runs(), set(Path(disk).iterdir()) | {filler}
            fill(filler, 4096 * (3**refusals - 1))
            try:
                assert not getattr(run(), "failures", None)
                break
            except (CurateError, *MISHAPS) as error:
                assert explained(error).remedy.startswith(("Free some disk space", "Export to another disk")), error
            assert before == (reviewed(project), project.versions(), project.runs(), set(Path(disk).iterdir()))
            assert not project.verify().problems
        filler.unlink()
        assert refusals and not project.verify().problems
        print(name, "was refused", refusals, "times")


if __name__ == "__main__":
    main(*sys.argv[1:])
