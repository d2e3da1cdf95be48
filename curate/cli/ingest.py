"""`curate ingest`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from curate.cli.corrections import Block, Licence
from curate.cli.shell import Json, open_project, show
from curate.ingest.report import Failure, IngestReport
from curate_schemas.progress import counted, listed

commands = typer.Typer()

_REASONS = {"copy": "copies", "scene": "the same scene", "name": "a shared name"}
NAMES_SHOWN = 4


def parse_pairs(option: str, values: Sequence[str] | None) -> dict[str, str]:
    pairs = [pair.partition("=") for value in values or () for pair in value.split(",") if pair.strip()]
    if not all(left.strip() and right.strip() for left, _, right in pairs):
        raise typer.BadParameter("write it as A=B,C=D.", param_hint=option)
    return {left.strip().lower(): right.strip() for left, _, right in pairs}


@commands.command()
def ingest(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", help="Videos, or folders of them.")] = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV or .xlsx: file, and any of label, group, kind, split, start, end."),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="recorded (the default), game or film.")] = None,
    label: Annotated[str | None, typer.Option(metavar="CLASS", help="The class of every video.")] = None,
    label_from: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Its first capture in a path is the label.")
    ] = None,
    mapping: Annotated[
        list[str] | None, typer.Option("--map", metavar="WORD=CLASS,...", help="Classes for your own words.")
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", "--columns", metavar="OURS=YOURS,...", help="Your table's headings.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Its first capture in a path is the group.")
    ] = None,
    block_s: Block = None,
    licence: Licence = None,
    fps: Annotated[float | None, typer.Option(help="The rate of folders of frames. Default: 25.")] = None,
    max_per_hour: Annotated[int | None, typer.Option(min=1, help="At most this many samples an hour of video.")] = None,
    detector: Annotated[
        str | None, typer.Option(help="detr (the default), an SSD MobileNet .tflite file, or none for cropped footage.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread videos over a Ray cluster, or `local`.")
    ] = None,
    json: Json = False,
) -> None:
    """Turn footage into samples.

    A folder named after a class labels what is in it. With no PATH and no table, this finishes an interrupted
    ingest, and slices again after a change of the sampling or crop settings.
    """
    report = open_project().ingest(
        *paths or (),
        table=table,
        kind=kind,
        label=label,
        label_from=label_from,
        map=parse_pairs("--map", mapping),
        columns=parse_pairs("--column", columns),
        group=group,
        block_s=block_s,
        licence=licence,
        fps=fps,
        max_per_hour=max_per_hour,
        detector=detector,
        ray=ray,
    )
    show(report, ingest_lines(report))
    exit_on_failures(report.failures)


def exit_on_failures(failures: Sequence[Failure]) -> None:
    sys.stdout.flush()
    for failure in failures:
        print(f"Error: {failure.error} {failure.remedy}", file=sys.stderr)
    if failures:
        raise typer.Exit(1)


def ingest_lines(report: IngestReport) -> Iterator[str]:
    yield from report.notes
    for merge in report.merges:
        names = [Path(video).name for video in merge.videos]
        reasons = " and ".join(_REASONS[reason] for reason in merge.reasons)
        yield f"One group ({reasons}): {listed(names, NAMES_SHOWN)}"
    if report.merges:
        yield "To take a video out of its group: curate videos set VIDEO --separate"
    if lacking := report.without_labelled_sample:
        yield f"{counted(len(lacking), 'labelled video')} gave no labelled sample; `curate review` shows any proposals:"
        yield from (f"  {video}" for video in lacking)
    yield f"Added {counted(report.added, 'video')} and {counted(report.samples_added, 'sample')}."
    for count, text in (
        (report.known, "Already in the project: {}."),
        (report.moved, "Found in a new place: {}."),
        (report.relabelled, "Updated the imported labels of {}."),
        (report.corrected, "Updated the group, kind, split or licence of {}."),
        (report.resliced, f"Sliced {{}} again, which retired {counted(report.samples_retired, 'sample')}."),
        (report.unlabelled, "No label was given for {}: label in `curate review`, or with --label or --table."),
    ):
        if count:
            yield text.format(counted(count, "video"))
