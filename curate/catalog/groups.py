"""Which videos share a group: what users stated, joined by the merges that ingest found."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple

from curate.catalog.database import Database
from curate.catalog.folder import ProjectFolder
from curate.catalog.videos import Video, read_videos, update_video


class Merge(NamedTuple):
    video_id: str
    other_id: str
    reason: Literal["copy", "scene", "name"]


class Group(NamedTuple):
    name: str
    stated: bool
    block_s: float | None


def derive_groups(videos: Sequence[Video], merges: Iterable[Merge]) -> dict[str, Group]:
    """Each video's group.

    Copies always share a group, since anything else leaks. A scene or a name is only a guess, so it never
    joins two groups that a user stated.
    """
    members = {video.id: [video] for video in videos}
    stated = {video.id: video.stated_group is not None for video in videos}
    leader = {video.id: video.id for video in videos}

    def join(first: str, second: str) -> None:
        keep, gone = sorted((leader[first], leader[second]), key=lambda each: -len(members[each]))
        if keep != gone:
            leader.update({video.id: keep for video in members[gone]})
            members[keep] += members.pop(gone)
            stated[keep] |= stated[gone]

    first_stating: dict[str, str] = {}
    for video in videos:
        if video.stated_group is not None:
            join(video.id, first_stating.setdefault(video.stated_group.casefold(), video.id))
    for one, other, reason in sorted(merges, key=lambda merge: (merge.reason != "copy", merge)):
        if reason == "copy" or not (stated[leader[one]] and stated[leader[other]]):
            join(one, other)

    names = {key: _name(together) for key, together in members.items()}
    uses = Counter(name.casefold() for name in names.values())
    groups: dict[str, Group] = {}
    for key, together in members.items():
        name = names[key]
        # Two different files of one name in different folders are two groups.
        if not stated[key] and uses[name.casefold()] > 1:
            name = f"{name} ({min(video.id for video in together)[:6]})"
        # Blocks of time are separate only while no other video shares the group.
        live = [video for video in together if video.status != "removed"]
        block_s = live[0].stated_block_s if len(live) == 1 else None
        groups |= {video.id: Group(name, stated[key], block_s) for video in together}
    return groups


def _name(videos: Sequence[Video]) -> str:
    stated = [video.stated_group for video in videos if video.stated_group is not None]
    return min(stated or [PurePath(video.path).stem for video in videos])


def read_merges(db: Database) -> list[Merge]:
    return [Merge(*row) for row in db.rows("SELECT video_id, other_id, reason FROM merges WHERE NOT undone")]


def add_merges(db: Database, merges: Iterable[Merge]) -> None:
    """A merge that a user has undone stays undone."""
    db.write_many(
        "INSERT OR IGNORE INTO merges (video_id, other_id, reason) VALUES (min(?1, ?2), max(?1, ?2), ?3)",
        merges,
    )


def regroup(folder: ProjectFolder) -> None:
    """Derive and store each video's group."""
    db = folder.db
    with db.transaction():
        # Removed videos count: a run that saw one has also seen its copies.
        videos = read_videos(folder, removed=True)
        groups = derive_groups(videos, read_merges(db))
        for video in videos:
            if (group := groups[video.id]) != (video.group_name, video.group_stated, video.block_s):
                update_video(db, video.id, group_name=group.name, group_stated=group.stated, block_s=group.block_s)
