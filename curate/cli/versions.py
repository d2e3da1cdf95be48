"""The commands that make versions and look after them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curate.cli.shell import Json, aligned, open_project, show
from curate_schemas.progress import counted
from curate_schemas.versioning import MAX_COPIES, Balance
from curate_schemas.words import SPLITS

if TYPE_CHECKING:
    from curate.versions.differences import Differences
    from curate.versions.making import SplitReport

commands = typer.Typer()


def _ratios(text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        train, val, test = map(float, text.replace("/", ",").replace(":", ",").split(","))
    except ValueError as error:
        raise typer.BadParameter("give train, val and test, such as 70,15,15.", param_hint="--ratios") from error
    return [train, val, test]


@commands.command()
def split(
    ratios: Annotated[str | None, typer.Option(metavar="70,15,15", help="Shares of train, val and test.")] = None,
    balance: Annotated[Balance | None, typer.Option(help="The splits in which classes are made equal.")] = None,
    augment: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=MAX_COPIES, help="Copies of each train sample. 0: no copies at all."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="The same seed gives the same version.")] = None,
    classes: Annotated[str | None, typer.Option(metavar="A,B", help="Only these classes.")] = None,
    only: Annotated[Literal["reviewed"] | None, typer.Option(help="Only labels that a person has checked.")] = None,
    per_class: Annotated[int | None, typer.Option(metavar="N", help="Samples a class, over all splits.")] = None,
    test_kind: Annotated[str | None, typer.Option(metavar="KIND", help="Test on a kind that train lacks.")] = None,
    folds: Annotated[
        str | None, typer.Option(metavar="N|groups", help="Cross-validation by group, or leave one group out.")
    ] = None,
    leaky: Annotated[bool, typer.Option("--leaky", help="Split train and val 85/15 by sample, which leaks.")] = False,
    reshuffle: Annotated[bool, typer.Option("--reshuffle", help="Forget the splits of earlier versions.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show counts and shortfalls; write nothing.")] = False,
    json: Json = False,
) -> None:
    """Freeze the next version: balanced splits that share no group. Defaults come from curate.toml."""
    shares = _ratios(ratios)
    report = open_project().split(
        ratios=shares,
        balance=balance,
        augment=augment,
        seed=seed,
        classes=None if classes is None else [name for name in classes.split(",") if name.strip()],
        only=only,
        per_class=per_class,
        test_kind=test_kind,
        folds=folds,
        leaky=leaky,
        reshuffle=reshuffle,
        dry_run=dry_run,
    )
    show(report, _split_lines(report))


def _split_lines(report: SplitReport) -> Iterator[str]:
    total = sum(count.samples for splits in report.counts.values() for count in splits.values())
    name = report.version + (" (leaky)" if report.leaky else "")
    assumed = f" ({report.assumed_groups:,} assumed)" if report.assumed_groups else ""
    folds = f", in {report.folds} folds. The first has" if report.folds else ", with"
    yield (
        f"{'Made' if report.folder else 'Would make'} {name} from {counted(report.groups, 'group')}{assumed}{folds}"
        f" {counted(total, 'sample')}:"
    )
    yield ""
    rows: list[list[object]] = [["class", *SPLITS, "copies in train", "reserve", "groups"]]
    for label, splits in report.counts.items():
        counts = splits.values()
        groups = "/".join(str(count.groups) for count in counts)
        reserve = sum(count.reserve for count in counts)
        rows.append([label, *(count.samples for count in counts), splits["train"].copies, reserve, groups])
    yield from aligned(rows)
    if report.left_out:
        yield "\nLeft out:"
        yield from (f"  {count:,} {reason}" for reason, count in report.left_out.items())
    if report.notes:
        yield ""
        yield from report.notes
    if report.folder:
        yield f"\nCard: {report.folder / 'README.md'}"


@commands.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="V1")],
    new: Annotated[str, typer.Argument(metavar="V2")],
    json: Json = False,
) -> None:
    """List the samples that were added, removed, relabelled or moved between two versions."""
    found = open_project().diff(old, new)
    show(found, _diff_lines(found))


def _diff_lines(found: Differences) -> Iterator[str]:
    if found.same_content:
        yield f"{found.old} and {found.new} have the same content."
    kinds = {"added": found.added, "removed": found.removed, "relabelled": found.relabelled, "moved": found.moved}
    for kind, changes in kinds.items():
        for change in changes:
            label = " -> ".join(dict.fromkeys(filter(None, (change.old_label, change.new_label))))
            place = " -> ".join(dict.fromkeys(filter(None, (change.old_split, change.new_split))))
            yield f"{kind:<10}  {change.sample_id}  {label}  {place}  {change.video} at {change.start_s:.2f} s"
    yield from found.settings
    for (before, after), count in Counter((each.old_label, each.new_label) for each in found.relabelled).items():
        yield f"{before} -> {after}: {count:,}"
    totals = ", ".join(f"{len(changes):,} {kind}" for kind, changes in kinds.items())
    copies = f" Augmented copies: {found.copies_added:,} added, {found.copies_removed:,} removed."
    yield f"{found.old} to {found.new}: {totals}.{copies if found.copies_added or found.copies_removed else ''}"


@commands.command()
def verify(json: Json = False) -> None:
    """Check versions, runs, filmstrips and source videos. Exits with 1 if any is damaged."""
    report = open_project().verify()
    checked = (
        counted(report.versions, "version"),
        counted(report.runs, "run"),
        counted(report.filmstrips, "filmstrip"),
    )
    verdict = counted(len(report.problems), "problem") if report.problems else "all is intact"
    closing = f"Checked {', '.join(checked)} and {counted(report.videos, 'video')}: {verdict}."
    remedies = dict.fromkeys(problem.remedy for problem in report.problems)
    show(report, [*(problem.cause for problem in report.problems), *remedies, *report.notes, closing])
    if report.problems:
        raise typer.Exit(1)


@commands.command()
def clean(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would go; delete nothing.")] = False,
    json: Json = False,
) -> None:
    """Delete the filmstrips that no sample, version or label needs, and what interrupted commands left."""
    report = open_project().clean(dry_run=dry_run)
    lines = [f"  {count:,} {what}" for what, count in report.deleted.items()]
    lines.insert(0, f"{'Would free' if dry_run else 'Freed'} {report.freed_bytes / 1e6:,.1f} MB{':' if lines else '.'}")
    if report.cache_bytes >= 1e6:
        lines.append(f"cache/ holds {report.cache_bytes / 1e6:,.0f} MB more. Delete it when no command is running.")
    show(report, lines)
