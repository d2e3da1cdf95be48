"""Samples that show their person badly, by the quality that ingest measured."""

from itertools import groupby
from operator import attrgetter

from curate.assist.evidence import Evidence, Results, whereabouts
from curate.assist.findings import Finding
from curate.catalog.samples import POOR_QUALITY
from curate_schemas.progress import counted

_FLAWS = {"cut-off": "cut off", "identity": "perhaps of two people"}


def check(evidence: Evidence) -> Results:
    poor = (sample for sample in evidence.samples if sample.quality < POOR_QUALITY)
    for _, track in groupby(poor, attrgetter("track_id")):
        samples = list(track)
        flaws = sorted({_FLAWS.get(flaw, flaw) for sample in samples for flaw in sample.flaws.split()})
        # Only a labelled sample can enter a version, and a person has seen the reviewed ones.
        weight = max({"imported": 1.0, "reviewed": 0.5}.get(sample.state, 0.2) for sample in samples)
        yield Finding(
            "crop",
            weight * (0.6 - min(sample.quality for sample in samples)),
            [sample.sample_id for sample in samples],
            f"{whereabouts(samples)}: {counted(len(samples), 'poor crop')} ({', '.join(flaws)}). Reject or redraw.",
        )
