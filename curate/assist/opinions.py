"""One round of learning: what to propose for each open sample, and the queues that follow from it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from curate.assist.learning import UNKNOWN, labelled_tracks, learn
from curate.assist.loading import REJECTED
from curate.assist.sentences import Describe, class_sentences
from curate.assist.space import Indices, Space, highest
from curate.assist.teaching import most_teaching
from curate.catalog.classes import OTHER_ID, ActionClass
from curate.catalog.proposals import CONFIDENT
from curate_schemas.progress import counted, listed

FEW_TRACKS = 3
# Scores that are centred over fewer samples say more about the collection than about a sample.
FEW_SAMPLES = 20
# A bystander shares the subject's scene, so until `other` is known the classifier is sure that they share the action.
# This much of a bystander's probability goes to `other`, and half as much once so many tracks have that label.
BYSTANDER_DOUBT, HALVING_TRACKS = 0.45, 10


class Lesson(NamedTuple):
    labels: int
    samples: int
    basis: Literal["descriptions", "both", "nothing"]
    lacks: list[str]


class Opinions:
    """`answers` is as `LoadedSamples` gives it, and `describe` makes unit vectors of sentences."""

    def __init__(
        self,
        space: Space,
        answers: Indices,
        classes: Sequence[ActionClass],
        describe: Describe,
    ) -> None:
        self.space = space
        ids = np.array([*(each.id for each in classes), REJECTED])
        is_answer = answers[:, None] == ids
        labels = np.where(is_answer.any(axis=1), is_answer.argmax(axis=1), UNKNOWN)
        taught = labelled_tracks(space, labels, len(ids))
        actions = {column: each for column, each in enumerate(classes) if each.id != OTHER_ID}
        sentences = np.pad(class_sentences(classes, describe), ((0, 1), (0, 0)))
        self.beliefs = learn(space, labels, sentences, possible=(ids != REJECTED) | (taught > 0))
        others, shares, rows = taught[ids == OTHER_ID].sum(), self.beliefs.probabilities, space.bystanders
        shares[rows] += BYSTANDER_DOUBT / (1 + others / HALVING_TRACKS) * ((ids == OTHER_ID) - shares[rows])

        self._open = np.flatnonzero(answers == UNKNOWN)
        # For each sample: the likeliest class's id, or REJECTED, or UNKNOWN where it is not open to a proposal.
        self.likeliest = np.where(answers == UNKNOWN, ids[self.beliefs.probabilities.argmax(axis=1)], UNKNOWN)
        self.confidence = self.beliefs.probabilities.max(axis=1)

        count = int((labels != UNKNOWN).sum())
        short = [each for column, each in actions.items() if taught[column] < FEW_TRACKS]
        lacks = _lacks(short, others >= FEW_TRACKS, len(labels))
        self.lesson = Lesson(count, len(labels), "both" if count else "descriptions", lacks)

    def _surest(self, answer: int, least: float) -> list[str]:
        rows = np.flatnonzero((self.likeliest == answer) & (self.confidence >= least))
        return self.space.ids(rows[highest(self.confidence[rows], len(rows))])

    def confident(self) -> dict[int, list[str]]:
        class_ids = np.unique(self.likeliest[(self.likeliest >= 0) & (self.confidence >= CONFIDENT)]).tolist()
        return {class_id: self._surest(class_id, CONFIDENT) for class_id in class_ids}

    def unusable(self) -> list[str]:
        return self._surest(REJECTED, 0)

    def teaching(self, size: int) -> list[str]:
        return self.space.ids(most_teaching(self.space, self.beliefs, self._open, size)) if len(self._open) else []


def _lacks(short: Sequence[ActionClass], knows_other: bool, samples: int) -> list[str]:
    lacks = []
    if short:
        names = listed((each.name for each in short), 8)
        lacks.append(f"Fewer than {FEW_TRACKS} tracks are labelled as {names}, so those proposals are guesses.")
    if bare := [each.name for each in short if not each.description.strip()]:
        lacks.append(f"Describe {listed(bare, 8)} in curate.toml: a sentence guides the guesses better than a name.")
    if short and samples < FEW_SAMPLES:
        lacks.append(
            f"Descriptions are judged against the rest of the project, which has {counted(samples, 'sample')}."
        )
    if not knows_other:
        lacks.append(f"Until {FEW_TRACKS} tracks are labelled 'other', the proposals for bystanders are guesses.")
    return lacks
