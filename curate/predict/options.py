"""What `curate predict` can be told, and what it reports."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict

from curate.ingest.report import Failure

DEFAULT_THRESHOLD = 0.5
UNSURE = "unsure"


class PredictOptions(TypedDict, total=False):
    # A new or empty folder. Default: predictions/RUN in the project, numbered if that is taken.
    out: str | Path | None
    # Below this confidence the label is `unsure`.
    threshold: float | None
    # False leaves out the annotated videos.
    video: bool
    detector: str | None
    # Store the samples that are predicted as this class, or `unsure`, for review; with `top`, only so many.
    add: str | None
    top: int | None
    # For a camera or a stream: when to stop, and where to show it. `view=False` serves no page.
    seconds: float | None
    view: bool
    host: str | None
    port: int | None
    browser: bool


class Segment(NamedTuple):
    """A row of timeline.csv."""

    video: str
    track: int
    start_s: float
    end_s: float
    label: str
    confidence: float


class LiveFigures(NamedTuple):
    instants: int
    # Those that were not dropped to keep up.
    handled: int
    # From an instant's arrival to its label.
    lag_p95_s: float


@dataclass
class PredictReport:
    out: Path
    timeline: list[Segment] = field(default_factory=list)
    annotated: list[Path] = field(default_factory=list)
    # The ids of the samples that `add` stored.
    added: list[str] = field(default_factory=list)
    live: LiveFigures | None = None
    notes: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
