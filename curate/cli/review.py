"""The browser."""

import sys
from typing import Annotated

import typer

from curate.cli.shell import Json, open_project, show

commands = typer.Typer()


def _announce(url: str) -> None:
    show({"url": url}, url)
    sys.stdout.flush()


@commands.command()
def review(
    run: Annotated[str | None, typer.Option(metavar="NAME", help="Show this run's predictions and mistakes.")] = None,
    confused: Annotated[
        str | None, typer.Option(metavar="LABEL:PREDICTION", help="Only these mistakes of the run, such as fight:run.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another run: open what only one of the two gets right.")
    ] = None,
    split: Annotated[str | None, typer.Option(metavar="S", help="train, val or test. With a run: val.")] = None,
    version: Annotated[str | None, typer.Option(metavar="V", help="Open on this version's samples.")] = None,
    video: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Only this video or folder. Can be repeated.")
    ] = None,
    group: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this group. Can be repeated.")] = None,
    movenet: Annotated[
        str | None, typer.Option(metavar="FILE", help="MoveNet's .tflite file, for the skeleton in the closer look.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="H", help="Serve other machines too: a name, an address or 0.0.0.0.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 5151, or the next free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, as well as printing its URL.")] = True,
    who: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your name in the log. Default: your login name.")
    ] = None,
    json: Json = False,
) -> None:
    """Check and correct labels in the browser, until Ctrl-C."""
    open_project().review(
        run=run,
        confused=confused,
        against=against,
        split=split,
        version=version,
        video=video,
        group=group,
        movenet=movenet,
        host=host,
        port=port,
        browser=browser,
        who=who,
        announce=_announce,
    )
