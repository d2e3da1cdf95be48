"""`curate predict`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from curate.cli.ingest import exit_on_failures
from curate.cli.shell import Json, aligned, open_project, show
from curate.predict.options import DEFAULT_THRESHOLD, PredictReport
from curate_schemas.progress import counted

commands = typer.Typer()


@commands.command()
def predict(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Videos or folders, a camera's number, or a stream's URL.")
    ],
    run: Annotated[str, typer.Option(metavar="NAME", help="A run of the project, or the path of a run's folder.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: predictions/RUN in the project.")] = None,
    threshold: Annotated[float, typer.Option(help="Below this confidence, say unsure.")] = DEFAULT_THRESHOLD,
    video: Annotated[bool, typer.Option(help="Write an annotated video.")] = True,
    detector: Annotated[str | None, typer.Option(help="As in ingest.")] = None,
    add: Annotated[
        str | None, typer.Option(metavar="CLASS", help="Store the samples of this class, or `unsure`, for review.")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="With --add: only the best so many.")] = None,
    seconds: Annotated[float | None, typer.Option(min=1, help="Stop a camera or stream after this long.")] = None,
    view: Annotated[bool, typer.Option(help="Serve a live view of a camera or stream.")] = True,
    host: Annotated[str | None, typer.Option(help="The live view's address, as in review.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The live view's port.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the live view in a browser.")] = True,
    json: Json = False,
) -> None:
    """Say who does what when, and write timeline.csv and an annotated video."""
    report = open_project().predict(
        *sources,
        run=run,
        out=out,
        threshold=threshold,
        video=video,
        detector=detector,
        add=add,
        top=top,
        seconds=seconds,
        view=view,
        host=host,
        port=port,
        browser=browser,
    )
    show(report, _lines(report, adding=add is not None))
    exit_on_failures(report.failures)


def _lines(report: PredictReport, *, adding: bool) -> Iterator[str]:
    yield from report.notes
    seconds = Counter[str]()
    for segment in report.timeline:
        seconds[segment.label] += segment.end_s - segment.start_s  # type: ignore[assignment]
    if seconds:
        yield from aligned([("label", "person-seconds"), *((name, f"{s:,.1f}") for name, s in seconds.most_common())])
    elif not report.failures:
        yield "Nobody stayed in view for ten frames."
    if live := report.live:
        yield f"Handled {live.handled:,} of {counted(live.instants, 'instant')}, 95% within {live.lag_p95_s:.1f} s."
    if (report.out / "timeline.csv").exists():
        yield f"Wrote timeline.csv and {counted(len(report.annotated), 'annotated video')} in {report.out}."
    if adding:
        yield f"Stored {counted(len(report.added), 'sample')} as proposals. Next: curate review"
