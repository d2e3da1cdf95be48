"""Running every check on a project."""

from itertools import chain

import numpy as np

from curate.assist.checks import CHECKS
from curate.assist.evidence import Evidence
from curate.assist.findings import Audit
from curate.assist.sentences import Describe
from curate.assist.space import Space, is_labelled
from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.influence import settled_doubts
from curate.catalog.samples import read_samples
from curate.catalog.videos import read_videos
from curate_schemas.filmstrip import read_frames
from curate_schemas.run import read_runs
from curate_schemas.version import read_version, version_names
from curate_train.analysis.comparing import hard_samples


def gather(folder: ProjectFolder, space: Space | None, version: str | None, describe: Describe) -> Evidence:
    frozen = read_version(folder.root, version) if version or version_names(folder.root) else None
    # A leaky version mixes train and val on purpose, so only its test must stand apart.
    sides = {"val": "train"} if frozen and frozen.record.leaky else {}
    rows = chain(frozen.stream("manifest"), frozen.stream("reserve")) if frozen else ()
    samples = [sample for sample in read_samples(folder) if sample.state != "rejected"]
    embedded = [sample for sample in samples if space and sample.sample_id in space.rows]
    if space and embedded:
        space = Space(embedded, space.vectors.take(np.array([space.rows[each.sample_id] for each in embedded])))
    classes, labels = read_classes(folder), {each.sample_id: each.label for each in filter(is_labelled, samples)}
    runs = list(read_runs(folder.root).values())
    hard = hard_samples(runs, lambda run: classes.names_today(run.record.class_ids), labels=labels)
    return Evidence(
        samples,
        space if embedded else None,
        list(classes),
        {video.id: video for video in read_videos(folder, removed=True)},
        frozen.record.name if frozen else "",
        {row["sample_id"]: sides.get(row["split"], row["split"]) for row in rows},
        lambda sample: read_frames(folder.root / sample.path),
        describe,
        {each.sample_id: each for each in hard},
        settled_doubts(folder),
    )


def audit(folder: ProjectFolder, space: Space | None, version: str | None, describe: Describe) -> Audit:
    evidence = gather(folder, space, version, describe)
    if not evidence.samples:
        return Audit([], ["The project has no usable samples. Add some with `curate ingest`."], 0)
    findings, lacks = [], []
    for name, check in CHECKS.items():
        for result in check(evidence):
            if isinstance(result, str):
                lacks.append(f"The {name} check {result}")
            else:
                findings.append(result._replace(score=round(float(result.score), 4)))
    return Audit(sorted(findings, key=lambda finding: -finding.score), lacks, len(evidence.samples))
