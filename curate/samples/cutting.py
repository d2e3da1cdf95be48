"""The one path from tracks and pictures to samples, and their filmstrips on disk."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.catalog.samples import Cut, NewSample, filmstrip_path
from curate.footage.picture import Geometry, Picture
from curate.people.boxes import sizes
from curate.samples.cropping import crop_windows, cut_crop
from curate.samples.quality import judge
from curate.samples.slicing import Window, instants_between
from curate_schemas.files import write_whole
from curate_schemas.filmstrip import encode_filmstrip
from curate_schemas.slicing import Crop
from curate_schemas.track import Track
from curate_schemas.words import SAMPLE_FRAMES, Box

PicturesAt = Callable[[list[float]], Iterable[Picture]]


class Plan(NamedTuple):
    cut: Cut
    track: Track
    # In view, counting the track's own person.
    people: int


def named_cut(track: Track, times_s: Sequence[float], windows: tuple[Box, ...], *, drawn: bool = False) -> Cut:
    """A sample's id hashes its track, its frames' times and its crop."""
    sample_id = hashlib.sha256(json.dumps([track.id, times_s, windows]).encode()).hexdigest()[:16]
    return Cut(sample_id, track.id, tuple(times_s), windows, drawn)


def plan_samples(windows: Iterable[Window], tracks: Sequence[Track], geometry: Geometry, crop: Crop) -> list[Plan]:
    """Where to crop each window, given all the tracks of its video."""
    spans_s = np.array([(track.start_s, track.end_s) for track in tracks]).reshape(-1, 2)
    plans = []
    for track, times_s, _ in windows:
        middle_s = times_s[SAMPLE_FRAMES // 2]
        in_view = np.flatnonzero((spans_s[:, 0] <= middle_s) & (middle_s <= spans_s[:, 1])).tolist()
        others = np.array([tracks[index].boxes_at(times_s) for index in in_view if tracks[index] is not track])
        others = others.reshape(-1, SAMPLE_FRAMES, 4)
        boxes = crop_windows(track.boxes_at(times_s), others, track.content_box, geometry, crop)
        plans.append(Plan(named_cut(track, times_s.tolist(), boxes), track, 1 + len(others)))
    return plans


def cut_frames(plans: Sequence[Plan], pictures_at: PicturesAt) -> Iterator[tuple[Plan, NDArray[np.uint8]]]:
    """Each plan's ten crops as soon as its last picture has been read. Every picture is read once."""
    wanted: dict[float, list[int]] = defaultdict(list)
    for index, plan in enumerate(plans):
        for time_s in plan.cut.times_s:
            wanted[time_s].append(index)
    started: dict[int, list[NDArray[np.uint8]]] = defaultdict(list)
    for picture in pictures_at(sorted(wanted)):
        for index in wanted[picture.time_s]:
            plan, crops = plans[index], started[index]
            window = plan.cut.windows[len(crops) % len(plan.cut.windows)]
            crops.append(cut_crop(picture, window, plan.track.content_box))
            if len(crops) == SAMPLE_FRAMES:
                yield plan, np.stack(started.pop(index))
        picture.forget_rgb()


def store_samples(root: Path, plans: Sequence[Plan], pictures_at: PicturesAt, geometry: Geometry) -> list[NewSample]:
    """Write the filmstrips into a project. The catalog learns of them afterwards, so it never names a missing one."""
    samples = []
    for (cut, track, people), frames in cut_frames(plans, pictures_at):
        path = root / filmstrip_path(cut.sample_id)
        # Written once: a version may hold the hash of the one that is there.
        if not (path.exists() and (jpeg := path.read_bytes()).endswith(b"\xff\xd9")):
            write_whole(path, jpeg := encode_filmstrip(frames))
        instants = instants_between(track, cut.times_s[0], cut.times_s[-1])
        quality, flaws = judge(frames, instants, np.array(cut.windows), track.content_box, geometry.height)
        motion, height = (round(float(each.mean()), 4) for each in (instants["motion"], sizes(instants["box"])[:, 1]))
        samples.append(NewSample(cut, hashlib.sha256(jpeg).hexdigest(), quality, flaws, motion, height, people))
    return samples
