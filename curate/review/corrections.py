"""The balance of the classes, and the changes to classes and videos that the browser offers."""

from dataclasses import asdict
from typing import Literal

from pydantic import BaseModel

from curate.catalog.class_edits import add_class, merge_classes, rename_class
from curate.catalog.status import read_status
from curate.catalog.video_edits import set_videos
from curate.review.wall import Json, Wall


class Nothing(BaseModel):
    pass


class ClassChange(BaseModel):
    action: Literal["add", "rename", "merge"]
    name: str
    # The new name, or the class to merge into.
    to: str = ""
    description: str = ""


class VideoChange(BaseModel):
    video_id: str
    group: str | None = None
    kind: str | None = None


def balance(wall: Wall, _: Nothing) -> Json:
    return asdict(read_status(wall.folder))


def change_class(wall: Wall, asked: ClassChange) -> Json:
    if asked.action == "add":
        return asdict(add_class(wall.folder, asked.name, description=asked.description))
    return asdict((rename_class if asked.action == "rename" else merge_classes)(wall.folder, asked.name, asked.to))


def change_video(wall: Wall, asked: VideoChange) -> Json:
    [video] = set_videos(wall.folder, [asked.video_id], group=asked.group, kind=asked.kind)
    return {"group_name": video.group_name, "kind": video.kind}
