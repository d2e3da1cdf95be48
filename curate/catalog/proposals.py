"""The proposals that come from embeddings, one for each sample."""

from collections.abc import Mapping

from curate.catalog.database import Database
from curate.catalog.imports import add_proposals
from curate.catalog.labels import LabelledSpan, refresh_labels

SUGGEST_SOURCE = "suggest"
# From here up, proposals are worth accepting by the page.
CONFIDENT = 0.8

# A sample's track, start and end.
Place = tuple[str, float, float]
# A class's id, and the confidence.
Suggestion = tuple[int, float]


def read_suggestions(db: Database) -> dict[Place, Suggestion]:
    sql = "SELECT track_id, start_s, end_s, class_id, confidence FROM proposals WHERE source = ?"
    return {row[:3]: row[3:] for row in db.rows(sql, SUGGEST_SOURCE)}


def write_suggestions(db: Database, suggestions: Mapping[Place, Suggestion | None]) -> None:
    """None takes a proposal back."""
    with db.transaction():
        sql = "DELETE FROM proposals WHERE (source, track_id, start_s, end_s) = (?, ?, ?, ?)"
        db.write_many(sql, [(SUGGEST_SOURCE, *place) for place, each in suggestions.items() if each is None])
        proposed = [(LabelledSpan(*place, each[0]), each[1]) for place, each in suggestions.items() if each]
        add_proposals(db, SUGGEST_SOURCE, proposed)
        refresh_labels(db, {track_id for track_id, _, _ in suggestions})
