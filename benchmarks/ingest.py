"""`curate ingest` at its defaults beside the usual route, the original study's loop, and decoding alone.

    python -m benchmarks.ingest SHARED --peer-python PYTHON [--cases clips,long,1080p] [--routes ...]

PYTHON is that of an environment with fiftyone and its mongod, transformers, timm and torch.
FFmpeg must be on the PATH.
Each time is that of a whole process, with its weights already on disk.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import av
import numpy as np

from benchmarks.people_scores import COVERS, film_truth, sampled_frames
from curate import Project
from curate.people.boxes import overlap

PEERS = Path(__file__).parent / "peers"
ROUTES = ("usual", "usual-small", "study", "decode")
# DETR at its default size takes over a second a frame, so it is timed on about this many, spread evenly.
TIMED_FRAMES = 25
# At our size it sees every frame of the clips, and one in this many of the longer footage.
SMALL_EVERY = 4


def short_clips(footage, scratch):
    with (footage / "four.csv").open(encoding="utf-8") as file:
        return [footage / row["file"] for row in list(csv.DictReader(file))[::4]]


def full_hd(footage, scratch):
    """The home recordings, one person each, scaled up and joined, at the bit rate of a phone."""
    recordings = sorted(footage.glob("home/*/*/*.mp4"))
    joined = "".join(f"[{index}:v]" for index in range(len(recordings))) + f"concat={len(recordings)}"
    inputs = [part for path in recordings for part in ("-i", path)]
    encoding = ["-filter_complex", f"{joined},fps=30,scale=1920:1080", "-b:v", "15M", "-preset", "superfast"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *encoding, scratch / "once.mp4"], check=True)
    looped = ["-stream_loop", "2", "-i", scratch / "once.mp4", "-c", "copy", scratch / "1080p.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", *looped], check=True)
    return [scratch / "1080p.mp4"]


CASES = {"clips": short_clips, "long": lambda footage, _: [footage / "long/room.mp4"], "1080p": full_hd}


def ours(videos, scratch, *options):
    project = Project.init(tempfile.mkdtemp(dir=scratch))
    started = time.perf_counter()
    command = [sys.executable, "-m", "curate", "--project", project.root, "ingest", *videos, *options]
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    boxes = {str(video): {frame: [] for frame in sampled_frames(video)} for video in videos}
    for row in project.boxes():
        boxes[row.video].setdefault(row.frame, []).append(row[4:8])
    return {"seconds": seconds, "samples": len(project.samples()), "boxes": boxes}


def peer(python, script, scratch, *arguments):
    out = Path(tempfile.mkdtemp(dir=scratch))
    database = {"FIFTYONE_DATABASE_DIR": str(scratch / "db"), "FIFTYONE_DO_NOT_TRACK": "1"}
    command = [python, PEERS / script, out, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | database)
    return json.loads((out / "result.json").read_text())


def decoding(videos):
    started = time.perf_counter()
    for video in videos:
        with av.open(video) as container:
            container.streams.video[0].cctx.thread_type = "AUTO"
            for _ in container.decode(video=0):
                pass
    return {"seconds": time.perf_counter() - started, "samples": None, "boxes": {}}


def covered(boxes, truth):
    """Of the frames that a route looked at and that have a true box, the share in which it covered that box."""
    hits = [
        (overlap(np.reshape(found, (-1, 4)), true) >= COVERS).any()
        for video, frames in boxes.items()
        for frame, found in frames.items()
        if (true := truth[video].get(int(frame))) is not None
    ]
    return f"{np.mean(hits):.2f} of {len(hits)}" if hits else "-"


def agreed(boxes):
    """Where there is no truth, the largest box that a route found in each frame stands in for it."""
    truth = defaultdict(dict)
    for video, frames in boxes.items():
        for frame, found in frames.items():
            if found:
                truth[video][int(frame)] = np.array(max(found, key=lambda box: (box[2] - box[0]) * (box[3] - box[1])))
    return truth


def measure(case, routes, shared, peer_python, scratch):
    videos, ssd = CASES[case](shared / "footage", scratch), shared / "weights/ssd_mobilenet_v1.tflite"
    every = sum(len(sampled_frames(video)) for video in videos) // TIMED_FRAMES
    small_every = 1 if case == "clips" else SMALL_EVERY
    runs = {
        "usual": lambda: peer(peer_python, "usual_route.py", scratch, "default", every, *videos),
        "usual-small": lambda: peer(peer_python, "usual_route.py", scratch, "small", small_every, *videos),
        "study": lambda: peer(sys.executable, "study_loop.py", scratch, ssd, *videos),
        "decode": lambda: decoding(videos),
    }
    results = {"curate": ours(videos, scratch)}
    if "study" in routes:
        results["curate, SSD"] = ours(videos, scratch, "--detector", ssd)
    results |= {route: runs[route]() for route in routes}
    if case == "clips":
        truth = film_truth(shared / "footage")
    else:
        truth = agreed(results.get("usual-small", {"boxes": {}})["boxes"])
    for route, result in results.items():
        ratio = result["seconds"] / results["curate, SSD" if route == "study" else "curate"]["seconds"]
        figures = f"{result['seconds']:.1f} s", f"{ratio:.2f}x", result["samples"], covered(result["boxes"], truth)
        print(case, route, *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--peer-python")
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--routes", default=",".join(ROUTES))
    arguments = parser.parse_args()
    print("case | route | time | against ours | samples | covered")
    for case in arguments.cases.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            measure(case, arguments.routes.split(","), arguments.shared.resolve(), arguments.peer_python, Path(scratch))
