"""What an ingest did."""

from dataclasses import dataclass, field
from typing import NamedTuple

from curate_schemas.errors import CurateError


class Failure(NamedTuple):
    error: str
    remedy: str


class MergedGroup(NamedTuple):
    group: str
    # Of copy, scene and name.
    reasons: list[str]
    videos: list[str]


@dataclass
class IngestReport:
    # Counts of videos.
    added: int = 0
    known: int = 0
    moved: int = 0
    resliced: int = 0
    # Known videos whose labels, or whose group, kind or split, were corrected.
    relabelled: int = 0
    corrected: int = 0
    # Added videos about which no folder, option or table gave a label.
    unlabelled: int = 0
    samples_added: int = 0
    samples_retired: int = 0
    merges: list[MergedGroup] = field(default_factory=list)
    # Videos that were given a label, of which no sample has it.
    without_labelled_sample: list[str] = field(default_factory=list)
    # What did not stop a video from being used, such as damage.
    notes: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def fail(self, error: CurateError) -> None:
        self.failures.append(Failure(error.cause, error.remedy))
