"""What a review was asked to open, checked against the project."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.labels import login_name
from curate.catalog.videos import find_videos, read_videos
from curate.review.options import ReviewOptions
from curate_schemas.confusion import parse_confusion
from curate_schemas.errors import CurateError
from curate_schemas.run import read_run, run_names
from curate_schemas.version import read_version
from curate_schemas.words import SPLITS, Split


class Pick(BaseModel):
    """Samples of the version or run in focus. With a run and neither `cell` nor `only`, they are all its mistakes."""

    split: Split | None = None
    # A label and the run's prediction.
    cell: tuple[str, str] | None = None
    # Go by today's labels, and not the version's.
    corrected: bool = False
    # Beside another run: what only that one gets right, or only this one.
    only: Literal["lost", "gained"] | None = None


class Subject(BaseModel):
    """The options, checked against the project. Both of a review's processes start from this."""

    # For the log, where a browser gives no name.
    who: str
    video_ids: set[str] | None = None
    run: str | None = None
    against: str | None = None
    version: str | None = None
    pick: Pick | None = None
    movenet: Path | None = None


def read_subject(folder: ProjectFolder, options: ReviewOptions) -> Subject:
    run, version, confused = options.get("run"), options.get("version"), options.get("confused")
    split = _named_split(options.get("split"))
    subject = Subject(who=options.get("who") or login_name(), video_ids=_video_ids(folder, options))
    subject.movenet = Path(movenet) if (movenet := options.get("movenet")) else None
    if needy := next((name for name in ("confused", "against") if options.get(name) and not run), None):
        names = run_names(folder.root)
        remedy = f"Add --run with one of {', '.join(names)}." if names else "Make one with `curate train`."
        raise CurateError(f"--{needy} needs a run.", remedy)
    if run:
        from curate_train.analysis.wording import first_look

        opened = read_run(folder.root, run)
        trained_on = opened.record.version
        if version and version.lower() != trained_on:
            raise CurateError(f"Run '{run}' was trained on {trained_on}, not {version}.", "Leave out --version.")
        classes = read_classes(folder)
        cell = parse_confusion(confused, lambda name: classes.named(name).name) if confused else None
        subject.run, subject.against = run, options.get("against")
        if subject.against == run:
            raise CurateError(f"Run '{run}' cannot be set against itself.", "Give --against another run.")
        only = subject.against and not cell
        subject.pick = Pick(split=split or first_look(opened), cell=cell, only="lost" if only else None)
    elif version or split:
        subject.version, subject.pick = read_version(folder.root, version).folder.name, Pick(split=split)
    return subject


def _named_split(name: str | None) -> Split | None:
    found = next((split for split in SPLITS if name and split == name.strip().lower()), None)
    if name and not found:
        raise CurateError(f"There is no split '{name}'.", remedy=f"Choose from {', '.join(SPLITS)}.")
    return found


def _listed(names: Any) -> Sequence[Any]:
    return [names] if isinstance(names, str | Path) else names or []


def _video_ids(folder: ProjectFolder, options: ReviewOptions) -> set[str] | None:
    names, groups = _listed(options.get("video")), _listed(options.get("group"))
    if not names and not groups:
        return None
    ids = {video.id for video in find_videos(folder, names)}
    videos = read_videos(folder)
    for group in groups:
        members = {video.id for video in videos if video.group_name.casefold() == group.casefold()}
        if not members:
            raise CurateError(f"The project has no group '{group}'.", remedy="`curate list videos` shows them.")
        ids |= members
    return ids
