"""The split that each stretch of video has been given, which later versions keep."""

from collections.abc import Iterable
from typing import NamedTuple

from curate.catalog.database import Database
from curate_schemas.words import Split


class Assignment(NamedTuple):
    """A whole video runs from 0 to infinity."""

    video_id: str
    start_s: float
    end_s: float
    split: Split


def read_assignments(db: Database) -> list[Assignment]:
    return [Assignment(*row) for row in db.rows("SELECT video_id, start_s, end_s, split FROM assignments")]


def keep_assignments(db: Database, assignments: Iterable[Assignment], *, afresh: bool = False) -> None:
    """A stretch only ever becomes more exposed, since a run cannot unsee it. `afresh` forgets all earlier ones."""
    with db.transaction():
        if afresh:
            db.write("DELETE FROM assignments")
        db.write_many(
            "INSERT INTO assignments VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET split = excluded.split WHERE excluded.split = 'train' OR split = 'test'",
            assignments,
        )
