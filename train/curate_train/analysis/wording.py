"""What the command line and the report both say of a run's scores."""

import shlex
from collections.abc import Iterator

from curate_schemas.progress import counted
from curate_schemas.run import LEAKY_RUN, Interval, Run, Scores
from curate_schemas.words import Split

ENOUGH_GROUPS = 3
WIDE_GAP = 0.1


def span(interval: Interval | None) -> str:
    return "{:.1%} to {:.1%}".format(*interval) if interval else "-"


def points(share: float) -> str:
    return f"{100 * share:+.1f}"


def review_command(run: str, split: Split = "val", *more: str) -> str:
    return shlex.join(["curate", "review", "--run", run, *more, *(("--split", split) if split != "val" else ())])


def first_look(run: Run) -> Split:
    """Where to look at mistakes. Mending test's would flatter the next run, but on folds every sample is test."""
    return "test" if run.record.folds else "val"


def doubts(test: Scores, on_folds: bool = False) -> Iterator[str]:
    if thin := [name for name, each in test.per_class.items() if each.groups < ENOUGH_GROUPS]:
        remedy = "Add footage from other groups." if on_folds else "`curate split --folds 5` tests on every group."
        yield f"Test has under {ENOUGH_GROUPS} groups of {', '.join(thin)}, so its figures say little. {remedy}"
    if test.influenced:
        yield f"{test.influenced:.0%} of test's labels were set with a model's answer in view, which flatters models."


def cautions(run: Run) -> Iterator[str]:
    if run.record.leaky:
        yield LEAKY_RUN
    yield from doubts(run.metrics.test, on_folds=bool(run.record.folds))


def gaps(run: Run) -> Iterator[str]:
    train, val, test = (each.balanced_accuracy for each in (run.metrics.train, run.metrics.val, run.metrics.test))
    yield f"From train to val it moves {points(val - train)} points, and from val to test {points(test - val)}."
    if train - (val + test) / 2 > WIDE_GAP:
        yield "It knows its train groups far better than new ones, so more groups will help more than more epochs."
    if val - test > WIDE_GAP and not run.record.leaky:
        yield f"Val chose the epoch and has {counted(run.metrics.val.groups, 'group')}, so test is the fair figure."


def pretrained(run: Run) -> Iterator[str]:
    if done := run.record.pretraining:
        yield (
            f"It first learned without labels from {counted(done.samples, 'sample')}, {done.unlabelled:,} of them "
            f"outside train. The loss went from {done.losses[0]:.3g} in the first epoch to {done.losses[-1]:.3g} "
            f"in epoch {len(done.losses)}."
        )
        yield f"Then, on val: {'; '.join(f'{name} {figure:.3g}' for name, figure in done.val.items())}."


def over_folds(run: Run) -> Iterator[str]:
    if test := run.metrics.folds.get("test"):
        yield (
            f"Mean test balanced accuracy of {len(test.each)} folds: {test.mean:.1%}, "
            f"with a standard deviation of {100 * test.deviation:.1f} points."
        )
