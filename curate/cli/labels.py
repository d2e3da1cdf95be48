"""The browser's edits, from a script."""

import re
from datetime import datetime, time, timedelta
from typing import Annotated

import typer

from curate.catalog.undo import Reversal
from curate.cli.shell import Json, open_project, show
from curate_schemas.progress import counted

commands = typer.Typer()

Who = Annotated[str | None, typer.Option(metavar="NAME", help="Your name in the log. Default: your login name.")]
_UNIT_S = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def _moment(text: str) -> datetime:
    if ago := re.fullmatch(r"(\d{1,5}) *(s|m|min|h|d)", text.strip().lower()):
        return datetime.now() - timedelta(seconds=int(ago[1]) * _UNIT_S[ago[2]])
    try:
        if re.match(r"\d\d?:", text):
            return datetime.combine(datetime.today(), time.fromisoformat(re.sub(r"^(\d:)", r"0\1", text)))
        return datetime.fromisoformat(text)
    except ValueError as error:
        raise typer.BadParameter("write it as 14:30, '2026-05-01 14:30' or 20m (ago).") from error


@commands.command()
def label(
    name: Annotated[str, typer.Argument(metavar="CLASS", help="A class, `other`, `rejected` or `unsure`.")],
    sample_ids: Annotated[list[str], typer.Argument(metavar="SAMPLE_ID...")],
    who: Who = None,
    json: Json = False,
) -> None:
    """Label samples, as one step of undo."""
    edit = open_project().label(name, sample_ids, who=who)
    show(edit, f"Labelled {counted(len(set(sample_ids)), 'sample')} as {name}.")


def _show_reversal(done: str, reversal: Reversal) -> None:
    skipped = f" Skipped {reversal.skipped:,} that someone has decided again since." if reversal.skipped else ""
    changed = counted(len(reversal.changed), "sample")
    show(reversal, f"{done} {counted(reversal.batches, 'edit')}, which changed {changed}.{skipped}")


@commands.command()
def undo(
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Take back this reviewer's edits.")] = None,
    since: Annotated[
        datetime | None,
        typer.Option(parser=_moment, metavar="TIME", help="All edits from then on: 14:30, 2026-05-01 or 20m (ago)."),
    ] = None,
    who: Who = None,
    json: Json = False,
) -> None:
    """Take back your last edit, or a reviewer's whole stint."""
    _show_reversal("Undid", open_project().undo(who=who, by=by, since=since))


@commands.command()
def redo(who: Who = None, json: Json = False) -> None:
    """Put back the edit that you last undid."""
    _show_reversal("Redid", open_project().redo(who=who))
