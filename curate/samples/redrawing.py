"""A reviewer's correction of a bad crop."""

from pathlib import Path

import numpy as np

from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import add_samples, read_cuts, read_samples
from curate.catalog.tracks import read_tracks
from curate.catalog.videos import read_videos
from curate.footage.reader import open_reader
from curate.people.boxes import clipped, sizes
from curate.samples.cropping import undistorted
from curate.samples.cutting import Plan, named_cut, store_samples
from curate_schemas.errors import CurateError
from curate_schemas.words import Box

SMALLEST_SIDE = 0.01


def redraw_sample(folder: ProjectFolder, sample_id: str, window: Box) -> str:
    """Put a sample that shows `window`, widened to a crop's shape, in the place of another. Returns its id.

    The class carries over, since it belongs to the person and the time. A rejection does not.
    """
    sample = next(iter(read_samples(folder, ids=[sample_id])), None)
    if sample is None or sample.retired:
        raise CurateError(f"The sample '{sample_id}' is not there, or has been replaced.", remedy="Reload the page.")
    track = read_tracks(folder.db, sample.video_id)[sample.track]
    drawn = clipped(np.array(window, float), track.content_box)
    if not (sizes(drawn) >= SMALLEST_SIDE).all():
        raise CurateError("That box is too small, or outside the picture.", remedy="Draw it around the person.")
    (video,) = read_videos(folder, video_id=sample.video_id)
    old = next(cut for cut in read_cuts(folder.db, video.id) if cut.sample_id == sample_id)
    with open_reader(Path(video.path), video.fps) as reader:
        shaped = tuple(undistorted(drawn, track.content_box, reader.geometry).round(4).tolist())
        plan = Plan(named_cut(track, old.times_s, (shaped,), drawn=True), track, sample.people)
        new = store_samples(folder.root, [plan], reader.pictures_at, reader.geometry)
    add_samples(folder.db, new, replacing=[sample_id])
    return plan.cut.sample_id
