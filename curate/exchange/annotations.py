"""What another tool's file says about a video, in that file's own units. Frames count from 0 here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from curate_schemas.words import Box, Split

# An export of ours keeps this beside its source videos, since neither AVA nor CVAT has a place for a group.
VIDEO_TABLE = "videos.csv"


class Span(NamedTuple):
    label: str
    start: float
    end: float
    # False for a word that need not be an action, such as the name of a ticked attribute.
    certain: bool = True


class Mark(NamedTuple):
    at: float
    box: Box
    # Clockwise.
    degrees: float = 0.0


@dataclass
class Person:
    """In view without a break from the first mark to the last."""

    marks: list[Mark]
    # What the file calls the whole track: an action, a word for a person, or a thing.
    label: str = ""
    spans: list[Span] = field(default_factory=list)


@dataclass
class Annotated:
    # The video's names or paths, the likeliest first. There may be none.
    names: list[str]
    file: Path
    people: list[Person] = field(default_factory=list)
    # Labels that come with no box.
    spans: list[Span] = field(default_factory=list)
    # Times are the video's own frames, or else this many a second.
    rate: float | Literal["frames"] = "frames"
    # The tool may have counted frames at a rate of its own, which the file does not give.
    rate_in_doubt: bool = False
    # What boxes are measured against: a width and height, or the video's own.
    size: tuple[float, float] | Literal["pixels"] = (1, 1)
    # What a box turns about: 0 is its top left corner, and 0.5 its centre.
    pivot: float = 0.5
    # How far each mark speaks for the time around it.
    reach_s: float = 0.0
    # The video may be just this stretch, in seconds, of the one that the times belong to.
    excerpt_s: tuple[float, float] | None = None
    # The folder of frames that comes with the file, and its rate.
    frames: Path | None = None
    fps: float | None = None
    split: Split | None = None
    notes: list[str] = field(default_factory=list)
