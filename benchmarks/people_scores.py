"""How well boxes and labels match the truth of film-boxes.csv and of a MOT file."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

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


class FilmScores(NamedTuple):
    # Of all sampled instants, those at which a box covers the subject. A clip without a sample covers none.
    covered: float
    # Of all clips, those with a labelled sample.
    labelled: float
    # Of those, the clips whose labelled tracks all lie on the subject, at a mean overlap of 0.3 or more ...
    right_person: float
    # ... and those whose labelled tracks also cover the subject at half or more of their instants.
    right_and_tight: float


def film_scores(project, truth, videos):
    overlaps = defaultdict(lambda: defaultdict(dict))
    for row in project.boxes():
        if (true := truth[row.video].get(row.frame)) is not None:
            overlaps[row.video][row.track][row.frame] = float(overlap(np.array(row[4:8]), true))
    sampled, labelled = set(), defaultdict(set)
    for sample in project.samples():
        sampled.add(sample.video)
        if sample.state == "imported":
            labelled[sample.video].add(sample.track)

    covered, right, tight = [], [], []
    for video in videos:
        tracks = overlaps[video].values() if video in sampled else []
        frames = [frame for frame in sampled_frames(video) if frame in truth[video]]
        covered += [any(track.get(frame, 0) >= COVERS for track in tracks) for frame in frames]
        if fits := [np.array([*overlaps[video][track].values()]) for track in labelled[video]]:
            right.append(all(fit.mean() >= 0.3 for fit in fits))
            tight.append(all((fit >= COVERS).mean() >= 0.5 for fit in fits))
    return FilmScores(np.mean(covered), len(right) / len(videos), np.mean(right), np.mean(tight))


def mot_truth(path, size):
    """Rows of frame (from 0), person, and a box in fractions."""
    rows = np.loadtxt(path, delimiter=",")
    boxes = np.concatenate([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]], axis=1) / np.tile(size, 2)
    return np.column_stack([rows[:, 0] - 1, rows[:, 1], boxes])
