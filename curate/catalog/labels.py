"""Appending to the label log, and keeping each sample's derived label in step with it."""

import getpass
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from curate.catalog.database import Database
from curate.catalog.derivation import TOLERANCE_S, Event, Label, Span, derive_labels
from curate_schemas.errors import CurateError

# What a person can say of a sample: a class's id, or one of these two.
Decision = int | Literal["rejected", "unsure"]


class Author(NamedTuple):
    """Who made a batch of events, and `via` what: a key, a page accept, a table, the command line."""

    who: str
    via: str


class LabelledSpan(NamedTuple):
    track_id: str
    start_s: float
    end_s: float
    class_id: int


class Edit(NamedTuple):
    batch: int
    # The samples whose label is different now.
    changed: list[str]


def login_name() -> str:
    """The author of edits that name none."""
    return getpass.getuser()


def open_batch(db: Database, author: Author, reverses: int | None = None) -> int:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    sql = "INSERT INTO batches (who, via, at, reverses) VALUES (?, ?, ?, ?) RETURNING id"
    return db.value(sql, *author, now, reverses)


def label_samples(db: Database, decisions: Iterable[tuple[str, Decision]], author: Author) -> Edit:
    """Record a person's decision about each sample as one batch, which is one step of undo."""
    with db.transaction():
        batch = open_batch(db, author)
        tracks = set()
        for sample_id, decision in dict(decisions).items():
            class_id, state = (decision, "reviewed") if isinstance(decision, int) else (None, decision)
            track_id = db.value(
                "INSERT INTO label_events (batch, video_id, track_id, start_s, end_s, class_id, state, sample_id)"
                " SELECT ?, video_id, track_id, start_s, end_s, ?, ?, id FROM samples WHERE id = ?"
                " RETURNING track_id",
                *(batch, class_id, state, sample_id),
            )
            if track_id is None:
                raise CurateError(
                    f"There is no sample '{sample_id}', so nothing was labelled.",
                    remedy="`curate list samples` shows the ids.",
                )
            tracks.add(track_id)
        return Edit(batch, refresh_labels(db, tracks))


def append_spans(
    db: Database, batch: int, spans: Iterable[LabelledSpan], state: Literal["imported", "reviewed"]
) -> None:
    db.write_many(
        "INSERT INTO label_events (batch, state, video_id, track_id, start_s, end_s, class_id)"
        " VALUES (?1, ?2, (SELECT video_id FROM tracks WHERE id = ?3), ?3, ?4, ?5, ?6)",
        [(batch, state, *span) for span in spans],
    )


def label_spans(
    db: Database,
    spans: Sequence[LabelledSpan],
    author: Author,
    state: Literal["imported", "reviewed"] = "reviewed",
) -> Edit:
    """Label stretches of tracks as one batch. The samples that lie inside a stretch take its class."""
    with db.transaction():
        batch = open_batch(db, author)
        append_spans(db, batch, spans, state)
        return Edit(batch, refresh_labels(db, {span.track_id for span in spans}))


def amend_events(db: Database, batch: int, event_ids: Iterable[int], state: Literal["withdrawn", "restored"]) -> None:
    """Take events back or put them in force again, by appending: the log itself never changes."""
    db.write_many(
        "INSERT INTO label_events (batch, state, target, video_id, track_id, start_s, end_s, class_id, sample_id)"
        " SELECT ?, ?, id, video_id, track_id, start_s, end_s, class_id, sample_id FROM label_events WHERE id = ?",
        [(batch, state, event_id) for event_id in event_ids],
    )


def refresh_labels(db: Database, track_ids: Iterable[str]) -> list[str]:
    """Derive the labels of these tracks' samples again. Returns the samples whose label changed."""
    changed = []
    with db.transaction():
        revision = db.revision()
        for track_id in track_ids:
            rows = db.rows(
                "SELECT id, start_s, end_s, class_id, state, flag, proposed_id, confidence FROM samples"
                " WHERE track_id = ? AND NOT retired",
                track_id,
            )
            spans = [Span(*row[:3]) for row in rows]
            proposals = db.rows(
                "SELECT start_s, end_s, coalesce(merged_into, id), confidence FROM proposals"
                " JOIN classes ON id = class_id WHERE track_id = ? ORDER BY confidence DESC",
                track_id,
            )
            for row, span, label in zip(rows, spans, derive_labels(spans, _events(db, track_id)), strict=True):
                proposal = _proposal(span, proposals)
                if label == Label() and proposal[0] is not None:
                    label = Label(proposal[0], "proposed")
                if (*label, *proposal) != row[3:]:
                    db.write(
                        "UPDATE samples SET class_id = ?, state = ?, flag = ?, proposed_id = ?, confidence = ?,"
                        " revision = ? WHERE id = ?",
                        *(*label, *proposal, revision, span.sample_id),
                    )
                    changed.append(span.sample_id)
    return changed


def _events(db: Database, track_id: str) -> list[Event]:
    rows = db.rows(
        "SELECT batch, start_s, end_s, coalesce(merged_into, class_id), state, sample_id FROM standing_events"
        " LEFT JOIN classes ON classes.id = class_id WHERE track_id = ?",
        track_id,
    )
    return [Event(*row) for row in rows]


def _proposal(
    sample: Span, proposals: Sequence[tuple[float, float, int, float]]
) -> tuple[int, float] | tuple[None, None]:
    for start_s, end_s, class_id, confidence in proposals:
        if start_s - TOLERANCE_S <= sample.start_s and sample.end_s <= end_s + TOLERANCE_S:
            return class_id, confidence
    return None, None
