"""What an audit reports."""

from collections.abc import Sequence
from typing import NamedTuple

TITLES = {
    "label": "Likely wrong labels",
    "duplicate": "Duplicates",
    "outlier": "Outliers",
    "crop": "Poor crops",
    "leak": "Leaks",
    "shortcut": "Shortcuts",
    "coverage": "Thin classes",
}


class Finding(NamedTuple):
    check: str
    # How urgent it is, from 0 to 1.
    score: float
    sample_ids: list[str]
    message: str
    # Of `label`: the likely right class.
    suggestion: str = ""
    # Of `leak`: the groups to merge.
    groups: Sequence[str] = ()


class Audit(NamedTuple):
    # The most urgent first.
    findings: list[Finding]
    # What a check would have needed.
    lacks: list[str]
    samples: int
    # Filmstrips that could not be embedded, each with its remedy.
    failures: Sequence[str] = ()

    def queue(self, check: str) -> list[str]:
        found = (finding.sample_ids for finding in self.findings if finding.check == check)
        return list(dict.fromkeys(sample_id for sample_ids in found for sample_id in sample_ids))
