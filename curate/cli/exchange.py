"""The commands that carry data to and from other tools."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curate.cli.ingest import exit_on_failures, ingest_lines, parse_pairs
from curate.cli.labels import Who
from curate.cli.shell import Json, open_project, show
from curate.exchange.readers import READERS
from curate.exchange.writers import WRITERS
from curate_schemas.progress import counted

if TYPE_CHECKING:
    from curate.exchange.importing import ImportReport

commands = typer.Typer()


def _listing(formats: dict[str, str]) -> str:
    # Help keeps the line breaks of a paragraph that starts with this mark.
    return "\b\n" + "\n".join(f"{name:<13} {what}" for name, what in formats.items())


@commands.command(epilog=_listing(WRITERS))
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


@commands.command("import", epilog=_listing(READERS))
def import_labels(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of annotations, or a folder of them.")],
    format: Annotated[str | None, typer.Option(metavar="F", help="One of the formats below, if it is unclear.")] = None,
    videos: Annotated[
        Path | None,
        typer.Option(
            "--videos",
            "--video",
            metavar="PATH",
            help="The video or their folder, if not beside FILE or in the project.",
        ),
    ] = None,
    mapping: Annotated[
        list[str] | None, typer.Option("--map", metavar="WORD=CLASS,...", help="Classes for the file's words.")
    ] = None,
    skip_unknown: Annotated[bool, typer.Option("--skip-unknown", help="Leave out words that are no class.")] = False,
    fps: Annotated[float | None, typer.Option(help="The rate at which FILE counts frames, if it does not say.")] = None,
    kind: Annotated[str | None, typer.Option(help="Of new videos: recorded (the default), game or film.")] = None,
    detector: Annotated[str | None, typer.Option(help="For new videos without boxes, as in `ingest`.")] = None,
    who: Who = None,
    json: Json = False,
) -> None:
    """Take labels and boxes from another tool, as one step of undo. Reviewed labels are never overridden."""
    words = parse_pairs("--map", mapping)
    report = open_project().import_labels(
        file,
        format=format,
        videos=videos,
        map=words,
        skip_unknown=skip_unknown,
        fps=fps,
        kind=kind,
        detector=detector,
        who=who,
    )
    show(report, _import_lines(report))
    exit_on_failures(report.footage.failures)


def _import_lines(report: ImportReport) -> Iterator[str]:
    yield from ingest_lines(report.footage)
    if report.tracks_added:
        replaced = f", in the place of {report.tracks_replaced:,}" if report.tracks_replaced else ""
        yield f"The file's boxes gave {counted(report.tracks_added, 'track')}{replaced}."
    if report.conflicts:
        yield f"{counted(len(report.conflicts), 'conflict')} with reviewed labels, which stand:"
        for each in report.conflicts:
            yield (
                f"  {each.sample_id}  reviewed as {each.reviewed}, and the file says {each.imported}"
                f"  {each.video} at {each.start_s:.2f} s"
            )
    if report.batch is None:
        yield "No label or box changed."
        return
    if report.labelled:
        classes = ", ".join(f"{count:,} {name}" for name, count in report.labelled.items())
        total = counted(sum(report.labelled.values()), "sample")
        yield f"Labelled {total} of {counted(report.videos, 'video')}: {classes}."
    yield "`curate undo` takes the import back."
