"""Projects filled straight through the catalog, for tests and benchmarks that need no footage."""

import hashlib

import numpy as np

from curate.catalog.classes import read_classes
from curate.catalog.creation import create_project
from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import regroup
from curate.catalog.imports import replace_ingested_labels
from curate.catalog.labels import Author, LabelledSpan
from curate.catalog.samples import Cut, NewSample, add_samples, filmstrip_path
from curate.catalog.tracks import add_tracks
from curate.catalog.videos import Video, add_video
from curate_schemas.files import write_whole
from curate_schemas.filmstrip import encode_filmstrip
from curate_schemas.slicing import slicing_key
from curate_schemas.track import INSTANT, Track


def new_folder(root, classes=None):
    create_project(root, classes, None)
    return ProjectFolder(root)


def drawn_filmstrip(seed):
    """A coloured bar that crosses the ten frames."""
    frames = np.empty((10, 200, 145, 3), np.uint8)
    frames[:] = np.random.default_rng(seed).integers(30, 160, 3)
    for index, frame in enumerate(frames):
        frame[40:170, 10 + 10 * index : 45 + 10 * index] = 235
    return encode_filmstrip(frames)


def add_clip(folder, name, label=None, *, samples=3, group=None, kind="recorded", filmstrip=None, regrouped=True):
    """One video with one track. `filmstrip(sample_id)` gives a JPEG; without it no file is written.

    Returns the sample ids. When adding many, pass `regrouped=False` and call `regroup` once.
    """
    video_id = hashlib.sha256(name.encode()).hexdigest()
    instants = np.zeros(5 * samples + 5, INSTANT)
    instants["time_s"] = (np.arange(len(instants)) / 12).round(6)
    instants["frame"] = 2 * np.arange(len(instants))
    instants["box"] = (0.3, 0.1, 0.6, 0.9)
    instants["confidence"] = 1
    track = Track(video_id, 0, instants)
    new = []
    for index in range(samples):
        sample_id = hashlib.sha256(f"{name}{index}".encode()).hexdigest()[:16]
        jpeg = filmstrip(sample_id) if filmstrip else sample_id.encode()
        if filmstrip:
            write_whole(folder.root / filmstrip_path(sample_id), jpeg)
        cut = Cut(sample_id, track.id, tuple(track.times_s[5 * index :][:10].tolist()), ((0.2, 0.0, 0.7, 1.0),))
        new.append(NewSample(cut, hashlib.sha256(jpeg).hexdigest(), 1.0, "", 0.1, 0.8, 1))
    video = Video(video_id, str(folder.root / name), 1, 1, None, kind, 320, 240, "detr", name)._replace(
        status="ok",
        outcome="ok",
        stated_group=group,
        duration_s=len(instants) / 12,
        frames=2 * len(instants),
        shots=1,
        sliced_with=slicing_key(folder.settings.sampling, folder.settings.crop),
    )
    with folder.db.transaction():
        add_video(folder, video)
        add_tracks(folder.db, [track])
        add_samples(folder.db, new)
        if label:
            span = LabelledSpan(track.id, track.start_s, track.end_s, read_classes(folder).named(label).id)
            replace_ingested_labels(folder.db, video_id, [span], [], Author("test", "table"))
        if regrouped:
            regroup(folder)
    return [sample.cut.sample_id for sample in new]
