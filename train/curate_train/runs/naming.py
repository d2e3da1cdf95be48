"""What a run is called. A name is a folder's name, on any system, and is never used twice."""

import re
from pathlib import Path

from curate_schemas.errors import CurateError
from curate_schemas.files import unused_name
from curate_schemas.run import Run, read_runs
from curate_train.runs.order import Order

MAX_NAME_LENGTH = 50
_NAME = re.compile(r"\w([\w .+-]*\w)?")


def free_name(project: Path, wanted: str) -> str:
    """`wanted`, or the first of wanted-2, wanted-3, ... that nothing in runs/ has."""
    return unused_name(project / "runs", wanted)


def wanted_name(order: Order, name: str | None, alone: bool) -> str:
    """Several models share the user's name as NAME-MODEL."""
    project, version = order.version.project, order.version.record.name
    if name is None:
        return free_name(
            project, f"{order.model}-{version if order.recipe == 'tuned' else f'{order.recipe}-{version}'}"
        )
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise CurateError(
            f"'{name}' cannot name a run.",
            remedy=f"Use up to {MAX_NAME_LENGTH} letters and digits, with spaces or . _ + - between them.",
        )
    name = name if alone else f"{name}-{order.model}"
    if free_name(project, name) != name:
        raise CurateError(
            f"There is already a run '{name}', and a run is never overwritten.",
            remedy=f"Choose another --name, or delete {project / 'runs' / name}.",
        )
    return name


def finished_run(order: Order, name: str | None) -> Run | None:
    """A run that this order has already made, as one of several models under this name."""
    for each, run in read_runs(order.version.project).items():
        named = each == f"{name}-{order.model}" if name else each.startswith(order.model)
        if named and run.record.order_hash == order.hash:
            return run
    return None
