"""The commands that show what a project holds."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

import typer

from curate.catalog.history import LabelEvent
from curate.catalog.listings import BoxRow, ModelRow, RunRow, VersionRow, VideoRow
from curate.catalog.samples import Sample
from curate.catalog.status import Status
from curate.cli.shell import Json, aligned, invocation, open_project, print_json, show
from curate.project import Project
from curate_schemas.progress import counted
from curate_schemas.tables import write_table

commands = typer.Typer()

# Each is also the name of the `Project` method that gives the rows.
_ROWS: dict[str, Any] = {
    "videos": VideoRow,
    "boxes": BoxRow,
    "samples": Sample,
    "labels": LabelEvent,
    "versions": VersionRow,
    "runs": RunRow,
    "models": ModelRow,
}
Table = StrEnum("Table", list(_ROWS))  # type: ignore[misc]


@commands.command()
def status(json: Json = False) -> None:
    """Count samples by class, state and kind, and name the next command."""
    found = open_project().status()
    show(found, _status_lines(found))


def _status_lines(found: Status) -> Iterator[str]:
    assumed = f" ({found.assumed_groups:,} assumed)" if found.assumed_groups else ""
    yield f"{counted(found.videos, 'video')}, {counted(found.samples, 'sample')}, " + (
        f"{counted(found.groups, 'group')}{assumed}"
    )
    yield ""
    kinds = [kind for kind, count in found.kinds.items() if count]
    rows: list[list[object]] = [["class", "labelled", "groups", "proposed", "imported", "reviewed", *kinds]]
    for each in found.classes:
        labelled = f"{each.samples:,} of {each.target:,}" if each.target else each.samples
        rows.append([each.name, labelled, each.groups, *each.states.values(), *(each.kinds[k] for k in kinds)])
    yield from aligned(rows)
    yield ""
    conflicts = f" ({counted(found.conflicts, 'conflict')})" if found.conflicts else ""
    yield f"{found.states['unlabelled']:,} unlabelled{conflicts}, {found.states['rejected']:,} rejected"
    versions, runs = (
        ", ".join(name + " (leaky)" * (name in leaky) for name in names) or "none"
        for names, leaky in ((found.versions, found.leaky_versions), (found.runs, found.leaky_runs))
    )
    yield f"Versions: {versions}. Runs: {runs}."
    yield f"Next: {found.next_command}  ({found.next_reason})"


@commands.command("list")
def list_table(table: Table, json: Json = False) -> None:
    """Print one of the project's tables as CSV."""
    rows = Project.models() if table == "models" else getattr(open_project(), table)()
    if invocation.json:
        print_json(rows)
    else:
        write_table(sys.stdout, _ROWS[table]._fields, rows)
