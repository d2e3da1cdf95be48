"""The command that makes runs."""

import shlex
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from curate.cli.shell import Json, aligned, open_project, show
from curate_schemas.run import Run
from curate_schemas.words import SPLITS

commands = typer.Typer()


def _worst_confusion(run: Run) -> tuple[int, str, str]:
    classes = run.record.classes
    return max(
        (count, label, predicted)
        for label, row in zip(classes, run.metrics.val.confusion, strict=True)
        for predicted, count in zip(classes, row, strict=True)
        if label != predicted
    )


def _described(run: Run) -> Iterator[str]:
    record = run.record
    yield (
        f"Run {run.name}: {record.model} ({record.recipe}) on {record.version}, "
        f"epoch {record.best_epoch} of {len(record.history)} kept."
    )
    rows: list[list[object]] = [["split", "samples", "balanced accuracy", "accuracy"]]
    for split in SPLITS:
        scores = getattr(run.metrics, split)
        rows.append([split, scores.samples, f"{scores.balanced_accuracy:.1%}", f"{scores.accuracy:.1%}"])
    yield from aligned(rows)
    if record.leaky:
        yield "This version is leaky: train and val share groups, so val flatters the model."
    yield f"Report: {run.report}"
    review = ["curate", "review", "--run", run.name]
    count, label, predicted = _worst_confusion(run)
    if count:
        yield f"The commonest mistake on val takes {label} for {predicted} ({count:,})."
        review += ["--confused", f"{label}:{predicted}"]
    yield f"Next: {shlex.join(review)}"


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
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed repeats a run.")] = 0,
    json: Json = False,
) -> None:
    """Train models on a version, as a run each."""
    runs = open_project().train(*models or (), version=version, recipe=recipe, name=name, epochs=epochs, seed=seed)
    documents = [{"name": run.name, "folder": run.folder, "record": run.record, "metrics": run.metrics} for run in runs]
    show({"runs": documents}, "\n\n".join("\n".join(_described(run)) for run in runs))
