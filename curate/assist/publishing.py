"""Bringing the catalog's proposals into line with the latest opinions, a little at a time."""

from collections.abc import Collection

import numpy as np

from curate.assist.learning import UNKNOWN
from curate.assist.opinions import Opinions
from curate.assist.space import Space, highest
from curate.catalog.database import Database
from curate.catalog.proposals import CONFIDENT, Place, read_suggestions, write_suggestions

# A smaller change of confidence is not worth a write.
CONFIDENCE_STEP = 0.05


class Published:
    """What the catalog holds for the samples of one space."""

    def __init__(self, db: Database, space: Space) -> None:
        self._db, self.space = db, space
        self._places: list[Place] = [(each.track_id, each.start_s, each.end_s) for each in space.samples]
        held = read_suggestions(db)
        self._class_ids, self._confidence = np.array([held.get(place, (UNKNOWN, 0.0)) for place in self._places]).T

    def update(self, opinions: Opinions, first: Collection[str], held: Collection[str], limit: int) -> int:
        """One transaction. Returns how many proposals are still out of date."""
        wanted, confidence = opinions.likeliest.clip(UNKNOWN), opinions.confidence
        moved = np.abs(confidence - self._confidence) > CONFIDENCE_STEP
        moved |= (confidence >= CONFIDENT) != (self._confidence >= CONFIDENT)
        is_other_class = wanted != self._class_ids
        due = (opinions.likeliest != UNKNOWN) & (is_other_class | (moved & (wanted != UNKNOWN)))
        due[self._rows(held)] &= self._class_ids[self._rows(held)] == UNKNOWN
        # A proposal that was confident and no longer is must leave its queue as soon as a new one enters it.
        urgency = np.maximum(confidence, self._confidence) + is_other_class
        # Ahead of all those come the samples that are about to be shown, in their order, and first if they have none.
        coming = self._rows(first)
        urgency[coming] = 3 + np.linspace(1, 0, len(coming)) + (self._class_ids[coming] == UNKNOWN)
        rows = np.flatnonzero(due)[highest(urgency[due], limit)]
        if len(rows):
            changes = {
                self._places[row]: None if wanted[row] == UNKNOWN else (int(wanted[row]), float(confidence[row]))
                for row in rows
            }
            write_suggestions(self._db, changes)
            self._class_ids[rows], self._confidence[rows] = wanted[rows], confidence[rows]
        return int(due.sum()) - len(rows)

    def _rows(self, sample_ids: Collection[str]) -> list[int]:
        return [self.space.rows[each] for each in sample_ids if each in self.space.rows]
