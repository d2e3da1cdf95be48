"""A user's corrections to videos."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict, Unpack

from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import regroup
from curate.catalog.videos import Video, find_videos, read_videos, remove_video, update_video
from curate_schemas.errors import CurateError
from curate_schemas.words import KINDS, Kind

MIN_BLOCK_S = 10


def named_kind(name: str) -> Kind:
    for kind in KINDS:
        if name.strip().casefold() == kind:
            return kind
    raise CurateError(f"There is no kind '{name}'.", remedy=f"Choose from {', '.join(KINDS)}.")


class VideoChanges(TypedDict, total=False):
    # An empty group and a block of 0 clear what was stated.
    group: str | None
    kind: str | None
    licence: str | None
    # Each block of this many seconds is a group of its own.
    block_s: float | None
    # Undo every merge that these videos are part of, including what was taken for a copy.
    separate: bool


def video_columns(changes: VideoChanges) -> dict[str, object]:
    """The checked values of the catalog's columns."""
    columns: dict[str, object] = {}
    if (group := changes.get("group")) is not None:
        columns["stated_group"] = group.strip() or None
    if (kind := changes.get("kind")) is not None:
        columns["kind"] = named_kind(kind)
    if (licence := changes.get("licence")) is not None:
        columns["licence"] = licence
    if (block_s := changes.get("block_s")) is not None:
        if block_s and not block_s >= MIN_BLOCK_S:
            raise CurateError(f"A block of {block_s:g} s is too short.", remedy=f"Use {MIN_BLOCK_S} s or more.")
        columns["stated_block_s"] = block_s or None
    return columns


def set_videos(folder: ProjectFolder, names: Iterable[str | Path], **changes: Unpack[VideoChanges]) -> list[Video]:
    """Correct videos and return them as they are now."""
    columns, separate = video_columns(changes), changes.get("separate", False)
    if not columns and not separate:
        raise CurateError("Nothing was given to set.", remedy="Give a group, a kind, a licence or a block.")
    db = folder.db
    with db.transaction():
        ids = [video.id for video in find_videos(folder, names)]
        for video_id in ids:
            if columns:
                update_video(db, video_id, **columns)
            if separate or columns.get("stated_group"):
                db.write(
                    "UPDATE merges SET undone = 1 WHERE ?1 IN (video_id, other_id) AND (?2 OR reason != 'copy')",
                    *(video_id, separate),
                )
        regroup(folder)
    return find_videos(folder, ids)


def remove_videos(folder: ProjectFolder, names: Iterable[str | Path]) -> list[Video]:
    with folder.db.transaction():
        videos = find_videos(folder, names)
        for video in videos:
            remove_video(folder.db, video.id)
        regroup(folder)
    return videos


def merge_groups(folder: ProjectFolder, groups: Iterable[str]) -> list[Video]:
    """Make these groups one, stated under the first name in the alphabet. Returns its videos."""
    names = set(groups)
    with folder.db.transaction():
        # Removed videos go along: a run that saw one has seen the whole group.
        videos = [video for video in read_videos(folder, removed=True) if video.group_name in names]
        if unknown := names - {video.group_name for video in videos}:
            raise CurateError(f"There is no group '{min(unknown)}'.", remedy="`curate list videos` shows the groups.")
        if len(names) < 2:
            raise CurateError("A merge needs two groups.", remedy="Name the groups that belong together.")
        for video in videos:
            update_video(folder.db, video.id, stated_group=min(names))
        regroup(folder)
    merged = {video.id for video in videos}
    return [video for video in read_videos(folder) if video.id in merged]
