"""Finding the videos under a path, and knowing each by its content."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from curate_schemas.errors import CurateError

VIDEO_SUFFIXES = frozenset(
    """
    .3g2 .3gp .asf .avi .divx .dv .f4v .flv .gif .h264 .h265 .hevc .m2t .m2ts .m2v .m4v .mjpeg .mkv .mod .mov .mp4
    .mpeg .mpg .mts .mxf .ogv .qt .rm .rmvb .tod .ts .vob .webm .wmv .y4m
    """.split()
)
FRAME_SUFFIXES = frozenset(".bmp .jpeg .jpg .pgm .png .ppm .tif .tiff .webp".split())
# Fewer numbered pictures than this are taken for posters or thumbnails.
MIN_FRAMES = 5
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


def natural_order(path: Path) -> list[tuple[str, int]]:
    """Sorts `2.jpg` before `10.jpg`."""
    return [(text, int(digits or 0)) for text, digits in re.findall(r"(\D*)(\d*)", path.name.casefold())]


def _entries(folder: Path) -> list[Path]:
    shown = [path for path in folder.iterdir() if path.name[0] != "." and path.name not in _SYSTEM_FOLDERS]
    return sorted(shown, key=lambda path: (natural_order(path), path.name))


def frame_files(folder: Path) -> list[Path]:
    """The numbered pictures of a folder in order, or none if it is not a folder of frames."""
    entries = _entries(folder)
    videos = {path.stem for path in entries if path.suffix.lower() in VIDEO_SUFFIXES}
    frames = [
        path
        for path in entries
        if path.suffix.lower() in FRAME_SUFFIXES
        and re.search(r"\d", path.stem)
        and not videos & {path.stem, path.with_suffix("").stem}
    ]
    # A stray `poster1.jpg` is no frame of `img_0001.jpg` and those after it.
    counts = Counter(map(_series, frames))
    return [path for path in frames if counts[_series(path)] >= MIN_FRAMES]


def _series(frame: Path) -> str:
    return re.sub(r"\d+", "#", frame.stem.casefold())


def frame_places(frames: Sequence[Path]) -> list[int]:
    """Each frame's place in time, from 0. Where even numbering skips some, so do the places."""
    if other := next((each for each in frames if _series(each) != _series(frames[0])), None):
        raise CurateError(
            f"{other.parent} holds more than one series of frames, such as {frames[0].name} and {other.name}.",
            remedy="Put each in a folder of its own.",
        )
    numbers = [int(re.findall(r"\d+", frame.stem)[-1]) for frame in frames]
    steps = [after - before for before, after in pairwise(numbers)]
    if min(steps, default=0) <= 0 or steps.count(min(steps)) < 0.9 * len(steps):
        return list(range(len(frames)))
    return [(number - numbers[0]) // min(steps) for number in numbers]


def find_sources(path: Path) -> Iterator[Path | CurateError]:
    """The video files and folders of frames at or below a path. A folder that cannot be read gives an error."""
    if not path.is_dir():
        yield path
        return
    seen: set[str] = set()

    def walk(folder: Path) -> Iterator[Path | CurateError]:
        # Links can make a folder contain itself.
        if (real := os.path.realpath(folder)) in seen:
            return
        seen.add(real)
        try:
            entries = _entries(folder)
            if frame_files(folder):
                yield folder
        except OSError as error:
            yield CurateError(f"Cannot read the folder {folder}: {error.strerror}.", "Check its permissions.")
            return
        for entry in entries:
            if entry.is_dir():
                # A project kept beside its footage holds pictures and clips that are not footage.
                if not (entry.name in ("samples", "versions", "runs", "cache") and (folder / "curate.toml").exists()):
                    yield from walk(entry)
            elif entry.suffix.lower() in VIDEO_SUFFIXES:
                yield entry

    yield from walk(path)


def _files(source: Path) -> list[Path]:
    return frame_files(source) if source.is_dir() else [source]


def stamp(source: Path) -> tuple[int, int]:
    """Size and time of last change, which tell without reading it that a source is as it was."""
    stats = [path.stat() for path in _files(source)]
    return sum(stat.st_size for stat in stats), max((stat.st_mtime_ns for stat in stats), default=0)


def content_hash(source: Path) -> str:
    """The SHA-256 of a file, or of a folder's frames one after another."""
    digest = hashlib.sha256()
    for path in _files(source):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
