"""The wall's edits: each is applied once and in order, and is acknowledged only after the catalog has committed it."""

import sqlite3
from typing import Literal

from pydantic import BaseModel, Field

from curate.catalog.classes import Classes, read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.influence import AUDIT_VIA
from curate.catalog.labels import Author, Decision, LabelledSpan, label_samples, label_spans
from curate.catalog.review_state import has_model_proposal, read_document, write_documents
from curate.catalog.samples import read_samples
from curate.catalog.timelines import read_track_extent
from curate.catalog.undo import redo, undo
from curate.review.wall import MAX_PAGE, Json, Name, Wall
from curate_schemas.errors import CurateError

# Kept with the edits themselves: the number of the last edit applied from each page.
_APPLIED = "applied edits"
MAX_EDITS = 200


class Stretch(BaseModel):
    """Part of a track."""

    track_id: str
    start_s: float = Field(allow_inf_nan=False)
    end_s: float = Field(allow_inf_nan=False)
    decision: Decision


class Edit(BaseModel):
    """One step of undo, or an undo."""

    number: int = Field(ge=1, lt=2**53)
    who: Name
    action: Literal["label", "accept", "stretch", "undo", "redo"]
    via: Literal["key", "mouse", "page accept", "error view", "timeline"] = "key"
    decisions: list[tuple[str, Decision]] = []
    stretch: Stretch | None = None


class EditRequest(BaseModel):
    project: str
    # Names one load of the page, which numbers its edits from 1.
    sender: Name
    edits: list[Edit] = Field(min_length=1, max_length=MAX_EDITS)


def save_edits(wall: Wall, asked: EditRequest) -> Json:
    """A browser that missed the answer sends the same edits again, and they are not applied twice."""
    wall.expect_project(asked.project)
    folder = wall.folder
    outcomes: list[Json] = []
    classes = read_classes(folder)
    with folder.db.transaction():
        applied = int(read_document(folder.db, _APPLIED, asked.sender) or 0)
        for edit in asked.edits:
            if edit.number > applied:
                outcomes.append({"number": edit.number} | _outcome(wall, classes, edit))
                applied = edit.number
        write_documents(folder.db, _APPLIED, {asked.sender: str(applied)})
    named = [sample_id for edit in asked.edits for sample_id, _ in edit.decisions]
    changed = [sample_id for outcome in outcomes for sample_id in outcome.get("changed", ())]
    return {"applied": applied, "outcomes": outcomes, "tiles": wall.tiles(list(dict.fromkeys(named + changed)))}


def _outcome(wall: Wall, classes: Classes, edit: Edit) -> Json:
    """An edit that makes no sense is refused before it writes, and the rest go on. A failing disk stops them all."""
    try:
        changed = _apply(wall, classes, edit)
    except CurateError as error:
        if isinstance(error.__cause__, sqlite3.Error):
            raise
        return {"refused": error.cause}
    return {"changed": changed[:MAX_PAGE], "count": len(changed)}


def _checked(classes: Classes, decision: Decision) -> Decision:
    try:
        return classes.with_id(decision).id if isinstance(decision, int) else decision
    except KeyError as error:
        raise CurateError("That class no longer exists.") from error


def _apply(wall: Wall, classes: Classes, edit: Edit) -> list[str]:
    folder, author = wall.folder, Author(edit.who, edit.via)
    if edit.action in ("undo", "redo"):
        return (undo if edit.action == "undo" else redo)(folder.db, edit.who).changed
    if edit.stretch:
        return _label_stretch(folder, edit.stretch, _checked(classes, edit.stretch.decision), author)

    decisions = {sample_id: _checked(classes, decision) for sample_id, decision in edit.decisions}
    samples = read_samples(folder, ids=decisions)
    if len(samples) < len(decisions):
        raise CurateError("A sample is not in this project.")
    if edit.action == "accept":
        # What someone has decided since the page was drawn stands. A model's change of mind does not.
        samples = [sample for sample in samples if sample.state not in ("reviewed", "rejected") and not sample.flag]
    ids = [sample.sample_id for sample in samples]
    if wall.suspicions.keys() & ids:
        author = Author(edit.who, AUDIT_VIA)
    elif edit.via != "error view" and has_model_proposal(folder.db, ids):
        author = Author(edit.who, "proposal")
    wanted = [(sample.sample_id, decisions[sample.sample_id]) for sample in samples]
    return label_samples(folder.db, wanted, author).changed if wanted else []


def _label_stretch(folder: ProjectFolder, stretch: Stretch, decision: Decision, author: Author) -> list[str]:
    track = read_track_extent(folder.db, stretch.track_id)
    if track is None or not max(stretch.start_s, track.start_s) < min(stretch.end_s, track.end_s):
        raise CurateError("That stretch is not part of a track.")
    start_s, end_s = max(stretch.start_s, track.start_s), min(stretch.end_s, track.end_s)
    if isinstance(decision, int):
        return label_spans(folder.db, [LabelledSpan(stretch.track_id, start_s, end_s, decision)], author).changed
    # Only a sample can be rejected or set aside.
    inside = [
        (sample.sample_id, decision)
        for sample in read_samples(folder, video_id=track.video_id)
        if sample.track_id == stretch.track_id and start_s <= sample.start_s and sample.end_s <= end_s
    ]
    if not inside:
        raise CurateError("No whole sample lies in that stretch.")
    return label_samples(folder.db, inside, author).changed
