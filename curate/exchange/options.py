"""What a user may ask of `export` and `import`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict


class ExportOptions(TypedDict, total=False):
    format: str
    gray: bool
    # Of a version with folds, from 1. Without it, the first.
    fold: int | None


class ImportOptions(TypedDict, total=False):
    # Without it, the file's name and content decide.
    format: str | None
    # The video, or a folder with the videos. Without it, they are looked for beside the file and in the project.
    videos: str | Path | None
    # From the file's words to classes.
    map: Mapping[str, str] | None
    skip_unknown: bool
    # The rate at which the file counts frames, where it is not the video's own; also that of a folder of frames.
    fps: float | None
    # For videos that are new to the project.
    kind: str | None
    detector: str | None
    who: str | None
