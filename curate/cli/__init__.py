"""The command line: parse, call `Project`, print."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from curate.cli import assist, corrections, exchange, ingest, labels, overview, predict, review, start, train, versions
from curate.cli.shell import Json, invocation, print_json
from curate_schemas.errors import MISHAPS, CurateError, explained
from curate_schemas.progress import log

INTERRUPTED = 130

app = typer.Typer(pretty_exceptions_enable=False, no_args_is_help=True, rich_markup_mode=None)
for part in (start, ingest, overview, review, labels, assist, corrections, versions, exchange, train, predict):
    app.add_typer(part.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"curate {version('curate')}")
        raise typer.Exit


@app.callback()
def options(
    project: Annotated[
        Path, typer.Option(metavar="DIR", help="The project, if not this folder or one above.")
    ] = Path(),
    json: Json = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """From raw footage to a person-action dataset you can trust, and from a model's mistakes back to the clips."""
    invocation.project = project


def main() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    # A polite kill ends a command as Ctrl-C does, so that it stops what it started.
    signal.signal(signal.SIGTERM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        app()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (CurateError, *MISHAPS) as raised:
        error = explained(raised)
        print(f"Error: {error.cause}\n{error.remedy}".strip(), file=sys.stderr)
        if invocation.json:
            print_json({"error": error.cause, "remedy": error.remedy})
        sys.exit(1)
