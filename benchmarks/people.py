"""Is it the right person? Boxes and labels on film-boxes.csv, and identities on PETS beside ByteTrack.

    python -m benchmarks.people FOOTAGE --peer-python PYTHON

PYTHON is that of an environment with `trackers` and `motmetrics`, whose OpenCV clashes with ours.
"""

import argparse
import csv
import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np

from benchmarks.people_scores import film_scores, film_truth, mot_truth
from curate import Project
from curate.footage.glances import glance_at
from curate.footage.reader import open_reader
from curate.people.detection import find_people
from curate.people.detectors import DEFAULT_DETECTOR, load_detector
from curate.people.flow import moving_things, stir_between


def film(footage, scratch):
    with (footage / "film.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    project = Project.init(scratch / "film", classes=sorted({row["label"] for row in rows}))
    project.ingest(table=footage / "film.csv")
    # Thresholds were chosen on the groups whose name has an even checksum.
    unseen = [row for row in rows if zlib.crc32(row["group"].encode()) % 2]
    for name, chosen in (("all clips", rows), ("clips not used to choose thresholds", unseen)):
        scores = film_scores(project, film_truth(footage), [str(footage / row["file"]) for row in chosen])
        print(f"film, {len(chosen)} {name}:", *(f"{key} {value:.3f}" for key, value in scores._asdict().items()))


def every_frame_detections(video):
    """Rows of frame, score and box from our own detector, closer look included, on every frame."""
    detector, rows, last, known = load_detector(DEFAULT_DETECTOR, 1), [], None, np.empty((0, 4))
    with open_reader(video) as reader:
        for frame, picture in enumerate(reader.pictures()):
            glance = glance_at(picture, frame)
            found = find_people(
                detector, glance, known, moving_things(stir_between((last or glance).gray, glance.gray))
            )
            rows += [[frame, score, *box] for score, box in zip(found.scores, found.boxes, strict=True)]
            last, known = glance, found.boxes[found.scores >= detector.sure]
    return np.array(rows)


def pets(footage, scratch, peer_python):
    project = Project.init(scratch / "pets")
    project.ingest(footage / "pets/video.avi")
    (video,) = project.videos()
    pixels = np.array([1, 1, *[video.width, video.height] * 2])
    np.savez(
        scratch / "pets.npz",
        fps=video.frames / video.duration_s,
        truth=mot_truth(footage / "pets/gt.txt", (video.width, video.height)) * pixels,
        ours=np.array([[row.frame, row.track, *row[4:8]] for row in project.boxes()]) * pixels,
        detections=every_frame_detections(footage / "pets/video.avi") * pixels,
    )
    print("PETS IDF1:", end=" ", flush=True)
    subprocess.run([peer_python, Path(__file__).parent / "peers/bytetrack.py", scratch / "pets.npz"], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the projects in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        film(arguments.footage.absolute().resolve(), arguments.keep or Path(scratch))
        pets(arguments.footage.absolute().resolve(), arguments.keep or Path(scratch), arguments.peer_python)
