"""Finding the videos that must share a group: copies, and clips evidently cut from one source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import Merge, add_merges, read_merges, regroup
from curate.catalog.videos import Video, read_videos, update_video
from curate.ingest.intake import Arrival
from curate.ingest.lookalikes import lookalikes
from curate.ingest.report import MergedGroup
from curate.ingest.titles import shared_titles


def group_new_videos(folder: ProjectFolder, arrivals: Sequence[Arrival]) -> list[MergedGroup]:
    """Compare the videos that have been read, but not yet grouped, with all others. This completes their ingest."""
    videos = [video for video in read_videos(folder, removed=True) if video.outcome]
    new = [video for video in videos if video.status == "partial"]
    merges = list(_twice_stated(arrivals, videos))
    if new:
        merges += [*_by_name(folder, videos, {video.id for video in new}), *lookalikes(folder, videos, new)]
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
