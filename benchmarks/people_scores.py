"""How well boxes and labels match the truth of film-boxes.csv and of a MOT file."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from curate.footage.clock import sampled_times
from curate.footage.reader import open_reader
from curate.people.boxes import overlap

COVERS = 0.5


def film_truth(footage):
    """The subject's box by video path and frame."""
    truth = defaultdict(dict)
    with (footage / "film-boxes.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            box = [float(row[side]) for side in ("x1", "y1", "x2", "y2")]
            truth[str(footage / row["file"])][int(row["frame"])] = np.array(box)
    return truth


def sampled_frames(path, frames_per_s=12):
    """The numbers of the frames that stand for a video's instants."""
    with open_reader(Path(path)) as reader:
        times_s = np.array([picture.time_s for picture in reader.pictures()])
    return np.searchsorted(times_s, sampled_times(times_s, frames_per_s)).tolist()


def film_scores(project, truth, videos):
    """Coverage over every sampled instant of the videos, and whether the labels are on the right person.

    A video without a sample counts as not covered. A label is on the right person if the track of every
    labelled sample covers the subject at half or more of its instants.
    """
    overlaps = defaultdict(lambda: defaultdict(dict))
    for row in project.boxes():
        if (true := truth[row.video].get(row.frame)) is not None:
            overlaps[row.video][row.track][row.frame] = float(overlap(np.array(row[4:8]), true))
    sampled, labelled = set(), defaultdict(set)
    for sample in project.samples():
        sampled.add(sample.video)
        if sample.state == "imported":
            labelled[sample.video].add(sample.track)

    covered, wrong = {}, []
    for video in videos:
        tracks = overlaps[video].values() if video in sampled else []
        frames = [frame for frame in sampled_frames(video) if frame in truth[video]]
        covered[video] = [any(track.get(frame, 0) >= COVERS for track in tracks) for frame in frames]
        shares = [np.mean(np.array([*overlaps[video][track].values()]) >= COVERS) for track in labelled.get(video, ())]
        if not all(share >= 0.5 for share in shares):
            wrong.append(video)
    return {
        "covered": float(np.mean(np.concatenate(list(covered.values())))),
        "labelled": len(labelled) / len(videos),
        "right_person": 1 - len(wrong) / max(1, len(labelled)),
        "by_video": {video: float(np.mean(each)) for video, each in covered.items()},
        "wrong": wrong,
    }


def mot_truth(path, size):
    """Rows of frame (from 0), person, and a box in fractions."""
    rows = np.loadtxt(path, delimiter=",")
    boxes = np.concatenate([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]], axis=1) / np.tile(size, 2)
    return np.column_stack([rows[:, 0] - 1, rows[:, 1], boxes])
