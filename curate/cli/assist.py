"""`curate suggest`, `curate audit` and `curate search`."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from curate.assist.findings import TITLES, Audit
from curate.cli.shell import Json, aligned, invocation, open_project, print_json, show
from curate_schemas.progress import counted
from curate_schemas.tables import write_table

if TYPE_CHECKING:
    from curate.assist.commands import SuggestReport

commands = typer.Typer()

Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Embed on a Ray cluster, or `local`.")]


def _exit_on_unembedded(failures: Sequence[str]) -> None:
    sys.stdout.flush()
    if failures:
        print("\n".join(f"Error: {failure}" for failure in failures), file=sys.stderr)
        raise typer.Exit(1)


@commands.command()
def suggest(ray: Ray = None, json: Json = False) -> None:
    """Propose a class for each unlabelled sample, from the classes' descriptions and the labels so far."""
    report = open_project().suggest(ray=ray)
    show(report, _suggest_lines(report))
    _exit_on_unembedded(report.failures)


def _suggest_lines(report: "SuggestReport") -> Iterator[str]:
    labels, descriptions = counted(report.labels, "label"), "the classes' descriptions"
    if report.proposed and report.basis != "nothing":
        yield f"From {labels} and {descriptions}:" if report.labels else f"From {descriptions}:"
        yield from aligned([("class", "proposed", "confident"), *report.proposed])
    elif report.basis != "nothing":
        yield "Nothing is left to propose a class for."
    if report.unusable:
        yield f"No class is proposed for {counted(len(report.unusable), 'sample')} like those that were rejected."
    yield from report.lacks
    if report.proposed:
        yield "A proposal is no label until someone accepts it. Next: curate review"


@commands.command()
def audit(
    check: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"Show only these of {', '.join(TITLES)}.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many findings of each check to print. JSON has all.")] = 5,
    version: Annotated[
        str | None, typer.Option(metavar="V", help="Whose splits to check for leaks. Default: the latest's.")
    ] = None,
    ray: Ray = None,
    json: Json = False,
) -> None:
    """Rank likely wrong labels, duplicates, outliers, poor crops, leaks, shortcuts and thin classes."""
    if unknown := set(check or ()) - set(TITLES):
        raise typer.BadParameter(f"'{min(unknown)}' is not one of {', '.join(TITLES)}.", param_hint="--check")
    report = open_project().audit(version=version, ray=ray)
    report = report._replace(findings=[each for each in report.findings if each.check in (check or TITLES)])
    show(report, _audit_lines(report, top))
    _exit_on_unembedded(report.failures)


def _audit_lines(report: Audit, top: int) -> Iterator[str]:
    counts = dict.fromkeys(TITLES, 0)
    for finding in report.findings:
        counts[finding.check] += 1
        if counts[finding.check] <= top:
            yield f"{finding.score:.2f}  {finding.check:<9}  {finding.message}"
            if finding.groups:
                yield f"{'':17}curate videos merge -- {shlex.join(finding.groups)}"
    found = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    if found:
        yield ""
    yield f"In {counted(report.samples, 'sample')}: {found or 'no findings'}."
    yield from report.lacks
    if found:
        yield "Each check is a queue in `curate review`."


@commands.command()
def search(
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help='In English: "a person falling".')] = None,
    like: Annotated[
        list[str] | None, typer.Option(metavar="SAMPLE_ID", help="Find more like this sample. Can be repeated.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many samples to print.")] = 20,
    ray: Ray = None,
    json: Json = False,
) -> None:
    """Print as CSV the samples that best match a sentence or other samples."""
    from curate.assist.commands import Found

    found = open_project().search(text, like=like or (), top=top, ray=ray)
    if invocation.json:
        print_json(found)
    else:
        write_table(sys.stdout, Found._fields, found)
