"""Storing just the windows that a model finds worth a reviewer's time."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.imports import PREDICT_SOURCE, add_proposals
from curate.catalog.labels import LabelledSpan
from curate.catalog.samples import add_samples
from curate.footage.reader import open_reader
from curate.predict.options import UNSURE
from curate.predict.recordings import Followed
from curate.predict.verdicts import Verdict
from curate.samples.cutting import plan_samples, store_samples
from curate.samples.slicing import Window, spread


class Find(NamedTuple):
    followed: Followed
    window: Window
    verdict: Verdict


def best_finds(folder: ProjectFolder, finds: Sequence[Find], top: int | None) -> list[Find]:
    """The surest of a class, or the least sure of the unsure, but none that a person has already decided.

    A track gives no more than it would in ingest, so that one long action cannot fill the list.
    """
    decided = set(folder.db.rows("SELECT track_id, start_s FROM samples WHERE state IN ('reviewed', 'rejected')"))
    by_track = defaultdict(list)
    for find in finds:
        if (find.window.track.id, find.verdict.start_s) not in decided:
            by_track[find.window.track].append(find)
    most = folder.settings.sampling.max_per_track
    thinned = []
    for same in by_track.values():
        kept = {id(window) for window in spread([find.window for find in same], most)}
        thinned += [find for find in same if id(find.window) in kept]
    return sorted(thinned, key=lambda find: find.verdict.confidence * (1 if find.verdict.label == UNSURE else -1))[:top]


def store_finds(folder: ProjectFolder, finds: Sequence[Find], class_ids: dict[str, int]) -> list[str]:
    """As samples with a proposal, which is not a label until someone accepts it. Returns their ids."""
    by_video = defaultdict(list)
    for find in finds:
        by_video[find.followed.video].append(find)
    stored = []
    for video, same in by_video.items():
        with open_reader(Path(video.path), video.fps) as reader:
            tracks = list(same[0].followed.tracks.values())
            plans = plan_samples([find.window for find in same], tracks, reader.geometry, folder.settings.crop)
            samples = store_samples(folder.root, plans, reader.pictures_at, reader.geometry)
        proposals = [
            (LabelledSpan(window.track.id, said.start_s, said.end_s, class_ids[said.likeliest]), said.confidence)
            for _, window, said in same
            if said.likeliest in class_ids
        ]
        with folder.db.transaction():
            add_proposals(folder.db, PREDICT_SOURCE, proposals)
            add_samples(folder.db, samples)
        stored += [sample.cut.sample_id for sample in samples]
    return stored


def project_class_ids(folder: ProjectFolder, names: Sequence[str]) -> dict[str, int]:
    """By name, since a run may come from another project."""
    classes = read_classes(folder)
    return {name: found.id for name in names if (found := classes.find(name))}
