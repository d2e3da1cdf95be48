"""What a run is called. A name is a folder's name, on any system, and is never used twice."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from curate_schemas.errors import CurateError
from curate_schemas.version import Version

MAX_NAME_LENGTH = 50
_NAME = re.compile(r"\w([\w .+-]*\w)?")


def free_name(project: Path, wanted: str) -> str:
    """`wanted`, or the first of wanted-2, wanted-3, ... that nothing in runs/ has."""
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not (project / "runs" / name).exists())


def wanted_names(version: Version, models: Sequence[str], recipe: str, name: str | None) -> list[str]:
    """A name for each model's run. Several models share the user's name as NAME-MODEL."""
    if name is None:
        ending = version.record.name if recipe == "tuned" else f"{recipe}-{version.record.name}"
        return [free_name(version.project, f"{model}-{ending}") for model in models]
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise CurateError(
            f"'{name}' cannot name a run.",
            remedy=f"Use up to {MAX_NAME_LENGTH} letters and digits, with spaces or . _ + - between them.",
        )
    names = [name] if len(models) == 1 else [f"{name}-{model}" for model in models]
    for each in names:
        if free_name(version.project, each) != each:
            raise CurateError(
                f"There is already a run '{each}', and a run is never overwritten.",
                remedy=f"Choose another --name, or delete {version.project / 'runs' / each}.",
            )
    return names
