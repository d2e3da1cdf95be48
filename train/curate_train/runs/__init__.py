"""From a version to a run, and from a run back to a model that predicts."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from curate_schemas.progress import log
from curate_schemas.run import Run, open_run
from curate_schemas.version import Version
from curate_train.runs.naming import finished_run, wanted_name
from curate_train.runs.order import EXPLAINED, TrainOptions, checked_orders, find_recipe, new_recogniser

if TYPE_CHECKING:
    from curate_train.models.recogniser import Recogniser


def train(
    version: Version,
    models: Sequence[str] = (),
    influenced: Collection[str] = (),
    **options: Unpack[TrainOptions],
) -> list[Run]:
    """Train each model, or those of the original study, as a run each. All is checked before any begins.

    `influenced` are the ids of samples whose labels a model had a hand in, which reports count.
    """
    orders = checked_orders(version, models, options)
    # A command that was interrupted at a later model does not train its earlier ones again.
    interrupted = max((index for index, order in enumerate(orders) if order.workshop.exists()), default=0)
    done = {order.model: run for order in orders[:interrupted] if (run := finished_run(order, options.get("name")))}
    left = [order for order in orders if order.model not in done]
    names = [wanted_name(order, options.get("name"), alone=len(orders) == 1) for order in left]

    from curate_train.analysis.explaining import explain_worst
    from curate_train.analysis.report import write_report
    from curate_train.runs.estimating import announce
    from curate_train.runs.making import make_run

    for run in done.values():
        log.info("Run %s was finished before the interruption.", run.name)
    announce(left)
    for order, name in zip(left, names, strict=True):
        done[order.model] = run = make_run(order, name, influenced)
        # The run is whole before this slower part of its report is added.
        if explained := explain_worst(version.project, run, options.get("explain", EXPLAINED)):
            write_report(version.project, run, run.name, explained)
    return [done[order.model] for order in orders]


def load_recogniser(folder: Path | str) -> "Recogniser":
    """The model in a run's folder, ready to predict. It needs no project. A run on folds gives the first fold's."""
    run = open_run(Path(folder))
    run = run.folds[0] if run.folds else run
    find_recipe(run.record.model, run.record.recipe)
    recogniser = new_recogniser(run.record.model, run.record.classes, run.record.recipe, run.record.choices)
    recogniser.temperature = run.record.temperature
    recogniser.load(run.folder)
    return recogniser
