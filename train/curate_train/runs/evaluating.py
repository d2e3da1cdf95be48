"""Scoring a run on a version, without the groups that it has seen."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from curate_schemas.errors import CurateError
from curate_schemas.files import whole_folder
from curate_schemas.progress import counted, listed
from curate_schemas.run import LEAKY_RUN, Evaluation, Prediction, Run, RunRecord, write_predictions
from curate_schemas.version import ManifestRow, Version
from curate_schemas.words import Split
from curate_train.analysis.comparing import matching_classes
from curate_train.analysis.confusions import account_of, commonest_confusions
from curate_train.analysis.report import write_evaluation_report, write_report
from curate_train.analysis.scoring import score_split
from curate_train.analysis.wording import cautions, doubts, first_look
from curate_train.runs import load_recogniser
from curate_train.runs.predicting import judge_rows, predictions


class Evaluated(NamedTuple):
    run: Run
    evaluation: Evaluation
    report: Path
    # Of the commonest confusion, on val if there is one.
    account: list[str]


def seen_groups(record: RunRecord, rows: Sequence[ManifestRow], split: Split) -> set[str]:
    """The groups among these rows on which a score for this split would flatter the run.

    A group is known by its name or by any of its videos, so it is still found after it is renamed or merged.
    Val may hold what the run stopped on, as its own val does.
    """
    groups = {*record.fitted_groups, *(record.stopped_groups if split == "test" else ())}
    videos = {*record.fitted_videos, *(record.stopped_videos if split == "test" else ())}
    return {row["group"] for row in rows if row["group"] in groups or row["video_hash"] in videos}


def evaluate(project: Path, run: Run, version: Version | None = None, influenced: Collection[str] = ()) -> Evaluated:
    """On the run's own version, which need not be at hand, this reads what training found."""
    if version is not None and version.record.content_hash != run.record.version_hash:
        return _on_another(run, version, influenced)
    if not run.report.exists():
        write_report(project, run, run.name)
    evaluation = Evaluation(
        **run.record.model_dump(include={"version", "version_hash", "classes"}),
        run=run.name,
        val=run.metrics.val,
        test=run.metrics.test,
        notes=list(cautions(run)),
    )
    return Evaluated(
        run, evaluation, run.report, _worst(run, evaluation, first_look(run), run.predictions, run.samples)
    )


def _worst(
    run: Run, evaluation: Evaluation, split: Split, rows: Sequence[Prediction], samples: Mapping[str, ManifestRow]
) -> list[str]:
    for _, label, predicted in commonest_confusions(getattr(evaluation, split)):
        first, *rest = account_of([row for row in rows if row["split"] == split], samples, run, label, predicted)
        return [f"On {split}, {first}", *rest]
    return []


def _on_another(run: Run, version: Version, influenced: Collection[str]) -> Evaluated:
    record, name = run.record, version.record.name
    # Everything is told in the run's names for the classes.
    names = {new: old for old, new in matching_classes(record.class_ids, version.record.class_ids).items()}
    parts = version.folds or [version]
    everything = [row for part in parts for row in part.manifest + part.reserve]
    # Between them, the folds' tests hold every sample once.
    offered: dict[Split, list[ManifestRow]] = {
        "val": [] if version.folds else version.rows("val"),
        "test": [row for part in parts for row in part.rows("test")],
    }
    rows: list[ManifestRow] = []
    refused: dict[Split, list[str]] = {}
    for split, held in offered.items():
        seen = seen_groups(record, everything, split)
        refused[split] = sorted({row["group"] for row in held} & seen)
        rows += [
            row | {"label": names[row["label"]]} for row in held if row["group"] not in seen and row["label"] in names
        ]
    if not any(row["split"] == "test" for row in rows):
        raise _nothing_to_score(run, version, offered["test"], refused["test"])

    recogniser = load_recogniser(run.folder)
    beliefs = recogniser.probabilities(judge_rows(recogniser, version.project, rows).logits)
    predicted, samples = predictions(record.classes, rows, beliefs), {row["sample_id"]: row for row in rows}
    by_split = {split: [row for row in predicted if row["split"] == split] for split in offered}
    evaluation = Evaluation(
        run=run.name,
        version=name,
        version_hash=version.record.content_hash,
        classes=record.classes,
        val=score_split(record.classes, by_split["val"], samples, influenced) if by_split["val"] else None,
        test=score_split(record.classes, by_split["test"], samples, influenced),
        refused_groups=refused,
        notes=_notes(record, version, refused, [each for each in version.record.classes if each not in names]),
    )
    evaluation.notes += doubts(evaluation.test, on_folds=bool(version.folds))
    place = run.folder / "evaluations" / name
    with whole_folder(place) as folder:
        (folder / "metrics.json").write_text(f"{evaluation.model_dump_json(indent=2)}\n", encoding="utf-8")
        write_predictions(folder, record.classes, predicted, rows)
        write_evaluation_report(version.project, folder, run, evaluation, predicted, samples)
        shutil.rmtree(place, ignore_errors=True)
    account = _worst(run, evaluation, "val" if evaluation.val else "test", predicted, samples)
    return Evaluated(run, evaluation, place / run.report.name, account)


def _nothing_to_score(run: Run, version: Version, test: Sequence[ManifestRow], refused: Sequence[str]) -> CurateError:
    name = version.record.name
    if refused:
        return CurateError(
            f"Run '{run.name}' was trained or stopped on {counted(len(refused), 'test group')} of {name} "
            f"({listed(refused)}), which leaves nothing fair to score it on.",
            remedy=f"Train a new run with `curate train --version {name}`, or add footage from new groups.",
        )
    if not test:
        return CurateError(f"Version {name} has no test samples.", "Make one that has, with `curate split`.")
    return CurateError(
        f"The test of {name} has none of the classes of run '{run.name}' ({', '.join(run.record.classes)}).",
        remedy=f"Train a new run with `curate train --version {name}`.",
    )


def _notes(record: RunRecord, version: Version, refused: dict[Split, list[str]], unknown: Sequence[str]) -> list[str]:
    notes = [
        f"Refused {counted(len(groups), f'{split} group')} that the run was "
        f"{'trained or stopped' if split == 'test' else 'trained'} on: {listed(groups)}."
        for split, groups in refused.items()
        if groups
    ]
    if unknown:
        notes.append(f"Left out the classes that the run does not know: {', '.join(unknown)}.")
    if (record.sampling.frames_per_s, record.crop) != (version.record.sampling.frames_per_s, version.record.crop):
        notes.append("This version's samples are cut at another rate or crop than those that the run learned from.")
    if record.leaky:
        notes.append(LEAKY_RUN)
    if record.folds:
        notes.append("These are the scores of the first fold's model.")
    return notes
