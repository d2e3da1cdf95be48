"""`curate export` beside FiftyOne's export of the same clips, and its memory as a version grows.

Run it from the repository's root. FiftyOne needs ffmpeg, and the memory is read from Linux's /proc.

    python -m benchmarks.export speed PROJECT     a project of real footage, which is copied and left as it is
    python -m benchmarks.export memory
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.split import fill_project
from curate.catalog.folder import ProjectFolder
from curate.catalog.videos import read_frame_times
from curate.project import Project
from curate_schemas.version import read_version
from tests.exchange.fiftyones import fiftyone_environment

SIZES = (1_000, 10_000)
# Not ava and cvat, which copy source videos, since these projects have none.
FORMATS = ("videos", "frames", "npy", "tfrecord", "huggingface", "mmaction", "fiftyone", "project")
PEAK = """
import re, sys, curate
curate.Project(sys.argv[1]).export("v1", sys.argv[2], format=sys.argv[3], gray=sys.argv[3] == "npy")
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def clips_of(root: Path) -> list[dict[str, object]]:
    """Each sample of the latest version, with its ten frames as FiftyOne counts them: from 1."""
    db, clips = ProjectFolder(root).db, []
    for row in read_version(root).manifest:
        frames_s = np.frombuffer(b"".join(read_frame_times(db, row["video_hash"])))
        times_s = json.loads(db.value("SELECT times_s FROM samples WHERE id = ?", row["sample_id"]))
        frames = np.abs(frames_s[:, None] - times_s).argmin(axis=0) + 1
        clips.append({"video": row["video"], "label": row["label"], "frames": frames.tolist()})
    return clips


def speed(source: str) -> None:
    with tempfile.TemporaryDirectory() as name, fiftyone_environment() as environment:
        scratch = Path(name)
        root = shutil.copytree(source, scratch / "project", ignore=shutil.ignore_patterns("cache", "runs"))
        # FiftyOne cannot make augmented copies from the source.
        version = Project(root).split(augment=0).version
        clips = clips_of(root)
        peer = [sys.executable, "-m", "benchmarks.export_fiftyone", scratch / "theirs"]
        done = subprocess.run(
            peer, input=json.dumps(clips).encode(), env=environment, stdout=subprocess.PIPE, check=True
        )
        print(f"{len(clips)} clips of {len({clip['video'] for clip in clips})} videos")
        for format_name, theirs_s in json.loads(done.stdout.splitlines()[-1]).items():
            command = [sys.executable, "-m", "curate", "--project", root, "export", version, scratch / format_name]
            started = time.perf_counter()
            subprocess.run([*command, "--format", format_name], stdout=subprocess.DEVNULL, check=True)
            ours_s = time.perf_counter() - started
            pattern = "*.jpg" if format_name == "frames" else "*.[ma][pv][4i]"
            ours, theirs = (len(list(out.rglob(f"*/{pattern}"))) for out in (command[-1], peer[-1] / format_name))
            print(
                f"{format_name}: curate {ours_s:.1f} s for {ours:,} files,"
                f" FiftyOne {theirs_s:.1f} s for {theirs:,} files: {theirs_s / ours_s:.1f}x"
            )


def memory() -> None:
    with tempfile.TemporaryDirectory() as name:
        roots = [Path(name, str(size)) for size in SIZES]
        for root, size in zip(roots, SIZES, strict=True):
            fill_project(root, size)
            Project(root).split(augment=0, balance="none")
        print("Peak memory in MB at", " and ".join(f"{size:,}" for size in SIZES), "samples")
        for format_name in FORMATS:
            peaks_kb = []
            for root in roots:
                with tempfile.TemporaryDirectory() as out:
                    command = [sys.executable, "-c", PEAK, root, Path(out, "out"), format_name]
                    peaks_kb.append(int(subprocess.check_output(command)))
            print(f"{format_name:<12}", *(f"{peak / 1024:>6.0f}" for peak in peaks_kb))


if __name__ == "__main__":
    {"speed": speed, "memory": memory}[sys.argv[1]](*sys.argv[2:])
