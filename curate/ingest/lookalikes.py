"""Searching all videos' fingerprints for the copies of a new one, and for its scene."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import Merge
from curate.catalog.videos import Video, read_fingerprints
from curate.footage import likeness
from curate.footage.comparison import read_stretch, same_frames
from curate.footage.fingerprint import Fingerprint
from curate.footage.reader import open_reader
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress

# Ticks compared at once, which bounds the memory of a search.
BLOCK_CELLS = 20_000_000
# A video is checked against this many of the likeliest others at most, and at this many places in each.
CANDIDATES, PLACES = 20, 4


def lookalikes(folder: ProjectFolder, videos: Sequence[Video], new: Sequence[Video]) -> Iterator[Merge]:
    """`new` are among `videos`."""
    search = _Search(folder, videos)
    indices = {video.id: index for index, video in enumerate(videos)}
    with progress("Looking for copies", sum(video.duration_s for video in new)) as advance:
        for video in new:
            yield from (Merge(video.id, videos[other].id, "copy") for other in search.copies_of(indices[video.id]))
            yield from (Merge(video.id, videos[other].id, "scene") for other in search.same_scene(indices[video.id]))
            advance(video.duration_s)


def _owners(rows: Sequence[NDArray[np.generic]]) -> NDArray[np.intp]:
    """For each row of the arrays once they are joined, which array it came from."""
    return np.repeat(np.arange(len(rows)), list(map(len, rows)))


class _Search:
    """Videos are known by their place in the list."""

    def __init__(self, folder: ProjectFolder, videos: Sequence[Video]) -> None:
        self._db, self._videos = folder.db, videos
        self._prints_of = lru_cache(maxsize=8)(lambda index: likeness.ticked(self._fingerprint(index)))
        self._compared: set[tuple[int, int]] = set()
        self._copies: dict[int, set[int]] = defaultdict(set)
        self._scenes: list[likeness.Scene] = []
        self._first_ticks_s: list[float] = []
        keys, ticks = [], []
        for index in range(len(videos)):
            prints = likeness.ticked(whole := self._fingerprint(index))
            stride = likeness.key_stride(len(prints))
            keys.append(likeness.changes(prints, stride))
            ticks.append(stride * np.arange(len(keys[-1])))
            self._scenes.append(likeness.scene_of(whole))
            self._first_ticks_s.append(float(whole.times_s[:1].sum()))
        places = [scene.places for scene in self._scenes]
        self._keys, self._key_ticks, self._key_owners = np.concatenate(keys), np.concatenate(ticks), _owners(keys)
        self._places, self._place_owners = np.concatenate(places), _owners(places)

    def _fingerprint(self, index: int) -> Fingerprint:
        return Fingerprint.from_parts(read_fingerprints(self._db, self._videos[index].id))

    def copies_of(self, index: int) -> Iterator[int]:
        prints = self._prints_of(index)
        scores, ticks = _best_matches(likeness.changes(prints), self._keys)
        for other, keys in _likeliest(scores, self._key_owners, index, likeness.SIMILAR_CHANGE):
            places = (
                likeness.shared_stretch(prints, self._prints_of(other), ticks[key], self._key_ticks[key])
                for key in keys
            )
            if (other, index) in self._compared or not (shared := next(filter(None, places), None)):
                continue
            self._compared.add((index, other))
            # Two copies of a third need no reading of their footage.
            if self._copies[index] & self._copies[other] or self._is_copy(index, other, shared):
                self._copies[index].add(other)
                self._copies[other].add(index)
                yield other

    def _is_copy(self, one: int, other: int, shared: likeness.Shared) -> bool:
        stretches = []
        for index, start_s in ((one, shared.start_s), (other, shared.other_start_s)):
            video = self._videos[index]
            try:
                with open_reader(Path(video.path), video.fps, threads=1) as reader:
                    stretches.append(read_stretch(reader, self._first_ticks_s[index] + start_s, shared.length_s))
            except CurateError:
                # With the footage gone there is no telling, and one group too few cannot leak.
                return True
        return same_frames(*stretches)

    def same_scene(self, index: int) -> list[int]:
        scene = self._scenes[index]
        scores, _ = _best_matches(scene.places, self._places)
        same_place = [other for other, _ in _likeliest(scores, self._place_owners, index, likeness.SAME_PLACE)]
        studio = len(same_place) == CANDIDATES
        return [other for other in same_place if likeness.same_people(scene, self._scenes[other], studio=studio)]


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
