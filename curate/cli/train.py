"""The commands that make runs and read them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curate.cli.shell import Json, aligned, open_project, show
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted
from curate_schemas.run import LEAKY_RUN, Fusion, Interval, Run, Scores
from curate_schemas.words import SPLITS
from curate_train.analysis import wording
from curate_train.analysis.confusions import commonest_confusions
from curate_train.runs.order import EXPLAINED

if TYPE_CHECKING:
    from curate_train.analysis.comparing import HardSample, Pairing

commands = typer.Typer()

SHOWN_HARD = 10


def _table(scores: Mapping[str, Scores | None]) -> Iterator[str]:
    rows: list[list[object]] = [["split", "samples", "balanced accuracy", "95% interval", "accuracy", "by video"]]
    for split, each in scores.items():
        if each:
            by_video = f"{each.per_video.balanced_accuracy:.1%}" if each.per_video else "-"
            balanced, span = f"{each.balanced_accuracy:.1%}", wording.span(each.interval)
            rows.append([split, each.samples, balanced, span, f"{each.accuracy:.1%}", by_video])
    return aligned(rows)


def _described(run: Run) -> Iterator[str]:
    record, split = run.record, wording.first_look(run)
    kept = (
        f"{record.folds} folds joined" if record.folds else f"epoch {record.best_epoch} of {len(record.history)} kept"
    )
    yield f"Run {run.name}: {record.model} ({record.recipe}) on {record.version}, {kept}."
    yield from _table({split: getattr(run.metrics, split) for split in SPLITS})
    yield from wording.pretrained(run)
    yield from wording.over_folds(run)
    yield from wording.cautions(run)
    yield f"Report: {run.report}"
    narrowed = []
    for count, label, predicted in commonest_confusions(getattr(run.metrics, split))[:1]:
        yield f"The commonest mistake on {split} takes {label} for {predicted} ({count:,})."
        narrowed = ["--confused", f"{label}:{predicted}"]
    yield f"Next: {wording.review_command(run.name, split, *narrowed)}"


def _document(run: Run) -> dict[str, object]:
    return {"name": run.name, "folder": run.folder, "record": run.record, "metrics": run.metrics}


@commands.command()
def train(
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL]...", help="From `curate list models`. Default: the original study's."),
    ] = None,
    version: Annotated[str | None, typer.Option(metavar="V", help="Default: the latest.")] = None,
    recipe: Annotated[
        Literal["tuned", "paper"], typer.Option(help="Our best settings, or the published ones.")
    ] = "tuned",
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The run's name. Default: MODEL-VERSION.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Instead of the recipe's.")] = None,
    batch: Annotated[int | None, typer.Option(min=1, metavar="N", help="Instead of the recipe's.")] = None,
    rate: Annotated[float | None, typer.Option(metavar="X", help="The learning rate, instead of the recipe's.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed repeats a run.")] = 0,
    explain: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many mistakes the report takes apart.")
    ] = EXPLAINED,
    pretrain: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Epochs without labels, for the models that start so.")
    ] = None,
    movenet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="MoveNet's .tflite file, for the pose models. Default: $CURATE_MOVENET."),
    ] = None,
    joints: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Extra joints for pose-flow: sample_id,frame,x,y,joint.")
    ] = None,
    fusion: Annotated[Fusion | None, typer.Option(help="How two-stream joins its scores. Default: average.")] = None,
    json: Json = False,
) -> None:
    """Train models on a version, as a run each. The same command resumes an interrupted one."""
    runs = open_project().train(
        *models or (),
        version=version,
        recipe=recipe,
        name=name,
        epochs=epochs,
        batch=batch,
        rate=rate,
        seed=seed,
        explain=explain,
        pretrain=pretrain,
        movenet=movenet,
        joints=joints,
        fusion=fusion,
    )
    show({"runs": list(map(_document, runs))}, "\n\n".join("\n".join(_described(run)) for run in runs))


@commands.command()
def evaluate(
    run: Annotated[str, typer.Argument(metavar="RUN", help="From `curate list runs`.")],
    version: Annotated[
        str | None, typer.Option(metavar="V", help="Default: the run's own. Groups that it has seen are refused.")
    ] = None,
    json: Json = False,
) -> None:
    """Score a run, and give an account of its commonest mistake."""
    found, evaluation, report, account = open_project().evaluate(run, version=version)
    own = evaluation.version_hash == found.record.version_hash
    lines = [
        f"Run {found.name}: {found.record.model} ({found.record.recipe}), scored on {evaluation.version}.",
        *_table({"train": found.metrics.train if own else None, "val": evaluation.val, "test": evaluation.test}),
        *(wording.over_folds(found) if own else ()),
        *evaluation.notes,
        *(["", *account, ""] if account else ()),
        f"Report: {report}",
    ]
    show(dict(evaluation) | {"leaky": found.record.leaky, "account": account, "report": report}, lines)


def _change(interval: Interval | None) -> str:
    if interval is None:
        return "too few groups for an interval"
    verdict = "within chance" if interval[0] <= 0 <= interval[1] else "beyond chance"
    return f"95% interval {' to '.join(map(wording.points, interval))} points, {verdict}"


def _paired(pairing: "Pairing") -> Iterator[str]:
    before, after = pairing.baseline_balanced_accuracy, pairing.balanced_accuracy
    if before is None or after is None:
        yield f"{pairing.run} shares no {pairing.split} sample with {pairing.baseline}."
        return
    shared = f"{counted(pairing.samples, f'shared {pairing.split} sample')} of {counted(pairing.groups, 'group')}"
    yield f"{pairing.run} against {pairing.baseline}, on {shared}:"
    yield f"  {before:.1%} -> {after:.1%}: {wording.points(after - before)} points ({_change(pairing.interval)})"
    if pairing.relabelled:
        yield f"  {counted(pairing.relabelled, 'label')} changed between them. Both are scored by the later version's."
    for each in pairing.changes:
        counts = f"{each.before:,} -> {each.after:,} of {each.samples:,}"
        yield f"  {each.label} taken for {each.predicted}: {counts} ({_change(each.interval)})"
    command = wording.review_command(pairing.run, pairing.split, "--against", pairing.baseline)
    yield f"  It alone gets {len(pairing.gained):,} right, and {len(pairing.lost):,} wrong: {command}"


def _hard(samples: Sequence["HardSample"]) -> Iterator[str]:
    if not samples:
        yield "The runs have no mistake in common."
        return
    splits = " or ".join(sorted({each.split for each in samples}, reverse=True))
    yield f"Most runs get {counted(len(samples), f'{splits} sample')} wrong, which often means a wrong label:"
    rows: list[list[object]] = [["sample", "video", "start_s", "label", "taken for", "runs wrong"]]
    for each in samples[:SHOWN_HARD]:
        place = each.sample_id, PurePath(each.video).name, f"{each.start_s:.1f}"
        rows.append([*place, each.label, each.predicted, f"{each.wrong} of {each.runs}"])
    yield from aligned(rows)
    yield "--json lists them all, and the audit's label check brings val's to the wall."


@commands.command()
def compare(
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN]...", help="The first is the baseline. Default: all.")
    ] = None,
    split: Annotated[
        Literal["val", "test"] | None,
        typer.Option(help="Default: runs are scored on test, and the samples that most get wrong are val's."),
    ] = None,
    confused: Annotated[
        str | None, typer.Option(metavar="LABEL:PREDICTION", help="Follow this confusion, such as fight:run.")
    ] = None,
    browse: Annotated[
        bool, typer.Option("--open", help="Open what one of two runs gets right and the other wrong.")
    ] = False,
    json: Json = False,
) -> None:
    """Table runs, tell whether each is better than the first, and what most of them get wrong."""
    project = open_project()
    comparison = project.compare(*runs or (), split=split, confused=confused)
    if browse and len(comparison.runs) != 2:
        raise CurateError("--open needs two runs.", remedy="Name them: `curate compare A B --open`.")
    rows: list[list[object]] = [["run", "model", "recipe", "version", *SPLITS, "test's 95% interval"]]
    for run in comparison.runs:
        record, metrics = run.record, run.metrics
        marks = " (leaky)" * record.leaky + f" ({record.folds} folds)" * bool(record.folds)
        figures = (f"{getattr(metrics, each).balanced_accuracy:.1%}" for each in SPLITS)
        span = wording.span(metrics.test.interval)
        rows.append([run.name, record.model, record.recipe, record.version + marks, *figures, span])
    lines = ["Balanced accuracy, each on its own version:", *aligned(rows)]
    if any(run.record.leaky for run in comparison.runs):
        lines.append(LEAKY_RUN)
    lines += [line for pairing in comparison.pairings for line in ("", *_paired(pairing))]
    lines += ["", *_hard(comparison.hard)] if comparison.pairings else []
    show(vars(comparison) | {"runs": list(map(_document, comparison.runs))}, lines)
    if browse:
        project.review(run=comparison.runs[1].name, against=comparison.runs[0].name, split=split or "test")
