"""The commands that carry data to and from other tools."""

from pathlib import Path
from typing import Annotated

import typer

from curate.cli.shell import Json, open_project, show
from curate.exchange.writers import WRITERS
from curate_schemas.progress import counted

commands = typer.Typer()

# Click keeps the line breaks of a paragraph that starts with this mark.
_VERBATIM = "\b\n"


@commands.command(epilog=_VERBATIM + "\n".join(f"{name:<12} {what}" for name, what in WRITERS.items()))
def export(
    version: Annotated[str, typer.Argument(metavar="V")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder, or for `project` a new archive.")],
    format: Annotated[str, typer.Option(metavar="F", help="One of the formats below.")] = "videos",
    gray: Annotated[bool, typer.Option("--gray", help="One channel, in npy and frames.")] = False,
    fold: Annotated[int | None, typer.Option(metavar="N", help="Which fold of a version with folds.")] = None,
    json: Json = False,
) -> None:
    """Write a version in the form that another tool reads, with the lines that load it."""
    report = open_project().export(version, out, format=format, gray=gray, fold=fold)
    done = f"Exported {counted(report.samples, 'sample')} of {report.version} to {report.out}"
    show(report, [done, *report.notes, "", report.loading.rstrip()])
