"""Finding the videos that must share a group: copies, and clips evidently cut from one source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePath

import numpy as np
from numpy.typing import NDArray

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import Merge, add_merges, read_merges, regroup
from curate.catalog.videos import Video, read_fingerprints, read_videos, update_video
from curate.footage import likeness
from curate.footage.comparison import read_stretch, same_frames
from curate.footage.fingerprint import Fingerprint
from curate.footage.reader import open_reader
from curate.ingest.intake import Arrival
from curate.ingest.report import MergedGroup
from curate.ingest.titles import shared_titles
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress

# Ticks compared at once, which bounds the memory of a search.
BLOCK_CELLS = 20_000_000
# A video is checked against this many of the likeliest others at most, and at this many places in each.
CANDIDATES, PLACES = 20, 4


def group_new_videos(folder: ProjectFolder, arrivals: Sequence[Arrival]) -> list[MergedGroup]:
    """Compare the videos that have been read, but not yet grouped, with all others. This completes their ingest."""
    videos = [video for video in read_videos(folder, removed=True) if video.outcome]
    new = [video for video in videos if video.status == "partial"]
    merges = list(_twice_stated(arrivals, videos))
    if new:
        merges += [*_by_name(folder, videos, {video.id for video in new}), *_by_picture(folder, videos, new)]
    with folder.db.transaction():
        before = set(read_merges(folder.db))
        add_merges(folder.db, merges)
        for video in new:
            update_video(folder.db, video.id, status=video.outcome)
        regroup(folder)
    return _describe(folder, set(read_merges(folder.db)) - before)


def _describe(folder: ProjectFolder, merges: set[Merge]) -> list[MergedGroup]:
    """The groups in which these merges join what was not stated to be together."""
    videos = {video.id: video for video in read_videos(folder, removed=True)} if merges else {}
    reasons, paths = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for merge in merges:
        one, other = videos[merge.video_id], videos[merge.other_id]
        if one.group_name == other.group_name and (not one.stated_group or one.stated_group != other.stated_group):
            reasons[one.group_name].add(merge.reason)
            paths[one.group_name] |= {one.path, other.path}
    return [MergedGroup(name, sorted(reasons[name]), sorted(paths[name])) for name in sorted(reasons)]


def _twice_stated(arrivals: Sequence[Arrival], videos: Sequence[Video]) -> Iterator[Merge]:
    """The same bytes under two stated groups join them."""
    stating = {video.stated_group.casefold(): video.id for video in videos if video.stated_group}
    read = {video.id for video in videos}
    for arrival in arrivals:
        for group in arrival.other_groups if arrival.video.id in read else ():
            if (other := stating.get(group.casefold())) not in (None, arrival.video.id):
                yield Merge(arrival.video.id, other, "copy")


def _by_name(folder: ProjectFolder, videos: Sequence[Video], new: set[str]) -> Iterator[Merge]:
    ids = {PurePath(video.path): video.id for video in videos}
    for paths in shared_titles(ids, [each.name for each in read_classes(folder)]):
        # Linking each to two others keeps the rest together when a user takes one out.
        for step in (1, 2):
            for one, other in zip(paths, paths[step:], strict=False):
                if new & {ids[one], ids[other]}:
                    yield Merge(ids[one], ids[other], "name")


def _by_picture(folder: ProjectFolder, videos: Sequence[Video], new: Sequence[Video]) -> Iterator[Merge]:
    def fingerprint(video: Video) -> Fingerprint:
        return Fingerprint.from_parts(read_fingerprints(folder.db, video.id))

    @lru_cache(maxsize=8)
    def prints_of(index: int) -> NDArray[np.uint8]:
        return likeness.ticked(fingerprint(videos[index]))

    def is_copy(one: int, other: int, shared: likeness.Shared) -> bool:
        stretches = []
        for index, start_s in ((one, shared.start_s), (other, shared.other_start_s)):
            try:
                with open_reader(Path(videos[index].path), videos[index].fps, threads=1) as reader:
                    stretches.append(read_stretch(reader, first_ticks_s[index] + start_s, shared.length_s))
            except CurateError:
                # With the footage gone there is no telling, and one group too few cannot leak.
                return True
        return same_frames(*stretches)

    keys, key_ticks, scenes, first_ticks_s = [], [], [], []
    for video in videos:
        prints = likeness.ticked(whole := fingerprint(video))
        stride = likeness.key_stride(len(prints))
        keys.append(likeness.changes(prints, stride))
        key_ticks.append(stride * np.arange(len(keys[-1])))
        scenes.append(likeness.scene_of(whole))
        first_ticks_s.append(float(whole.times_s[:1].sum()))
    key_owners = np.repeat(np.arange(len(videos)), [len(each) for each in keys])
    place_owners = np.repeat(np.arange(len(videos)), [len(scene.places) for scene in scenes])
    all_keys, all_ticks = np.concatenate(keys), np.concatenate(key_ticks)
    all_places = np.concatenate([scene.places for scene in scenes])
    compared: set[tuple[int, int]] = set()
    copies: dict[int, set[int]] = defaultdict(set)
    indices = {video.id: index for index, video in enumerate(videos)}

    with progress("Looking for copies", sum(video.duration_s for video in new)) as advance:
        for video in new:
            index = indices[video.id]
            prints = prints_of(index)
            scores, ticks = _best_matches(likeness.changes(prints), all_keys)
            for other, found in _likeliest(scores, key_owners, index, likeness.SIMILAR_CHANGE):
                places = (likeness.shared_stretch(prints, prints_of(other), ticks[k], all_ticks[k]) for k in found)
                if (other, index) in compared or not (shared := next(filter(None, places), None)):
                    continue
                compared.add((index, other))
                # Two copies of a third need no reading of their footage.
                if copies[index] & copies[other] or is_copy(index, other, shared):
                    copies[index].add(other)
                    copies[other].add(index)
                    yield Merge(video.id, videos[other].id, "copy")
            scores, _ = _best_matches(scenes[index].places, all_places)
            same_place = _likeliest(scores, place_owners, index, likeness.SAME_PLACE)
            for other, _ in same_place:
                if likeness.same_people(scenes[index], scenes[other], studio=len(same_place) == CANDIDATES):
                    yield Merge(video.id, videos[other].id, "scene")
            advance(video.duration_s)


def _best_matches(queries: likeness.Vectors, keys: likeness.Vectors) -> tuple[likeness.Vectors, NDArray[np.intp]]:
    """For each key, how alike the nearest query is, and which that is."""
    scores, nearest = np.zeros(len(keys), np.float32), np.zeros(len(keys), np.intp)
    block = max(1, BLOCK_CELLS // max(1, len(queries)))
    for start in range(0, len(keys) if len(queries) else 0, block):
        alike = keys[start : start + block] @ queries.T
        scores[start : start + block], nearest[start : start + block] = alike.max(axis=1), alike.argmax(axis=1)
    return scores, nearest


def _likeliest(
    scores: likeness.Vectors, owners: NDArray[np.intp], itself: int, least: float
) -> list[tuple[int, list[int]]]:
    """The other videos with the best keys, and those keys."""
    hits = np.flatnonzero((scores >= least) & (owners != itself))
    found: dict[int, list[int]] = defaultdict(list)
    for key in hits[np.argsort(-scores[hits], kind="stable")].tolist():
        if len(found) < CANDIDATES or owners[key] in found:
            found[int(owners[key])].append(key)
    return [(owner, keys[:PLACES]) for owner, keys in found.items()]
