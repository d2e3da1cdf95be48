"""What each sample probably is, from descriptions and from labels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.assist.ridge import CAUTIOUS, USUAL, Penalties, Ridge, dealt, fair_weights, fitting_sharpness, softmax
from curate.assist.space import Floats, Indices, Space, means

UNKNOWN = -1
FOLDS = 4
# A sample's say in its neighbour's answer falls to a third over this time.
SMOOTHING_S = 1.5
NEIGHBOURS = 6
DESCRIPTION_SHARPNESS = 2.0
# All the guesses together weigh as much as this many labels.
GUESSES_WEIGHT, MOST_GUESSES = 40, 3000
# What an answer with no description scores, so that it wins only where every description fits badly.
UNDESCRIBED = -1.0
DESCRIPTION_SAY = 2.0
# As if this many labels had already agreed with the descriptions.
BENEFIT_OF_DOUBT = 1.0
UNTAUGHT_SHARPNESS = 4.0


class Beliefs(NamedTuple):
    # A row for each sample and a column for each answer.
    probabilities: Floats
    # As `Ridge.doubt`.
    doubt: Floats
    # For each answer, the tracks that are labelled with it.
    taught: Indices


def along_tracks(values: Floats, tracks: Indices, starts_s: NDArray[np.float64]) -> Floats:
    """Each row averaged with its neighbours in time. Rows are in the order of track and time."""
    sums, weights = values.copy(), np.ones((len(values), 1), np.float32)
    for step in range(1, NEIGHBOURS + 1):
        nearness = np.exp(-np.abs(starts_s[step:] - starts_s[:-step]) / SMOOTHING_S) * (tracks[step:] == tracks[:-step])
        say = nearness.astype(np.float32)[:, None]
        for here, there in ((slice(step, None), slice(None, -step)), (slice(None, -step), slice(step, None))):
            sums[here] += say * values[there]
            weights[here] += say
    return sums / weights


def _described(space: Space, sentences: Floats) -> Floats:
    """How far above the collection's usual each sample matches each sentence, in deviations.

    Some sentences match every picture better than others do, and centring removes that. Groups count alike, or the
    class with the longest videos would be centred away.
    """
    matches = space.vectors.video @ sentences.T
    matches -= means(matches, space.groups).mean(axis=0)
    return matches / (matches.std() + 1e-6)


def _generalised(space: Space, guesses: Floats) -> Floats:
    """The guesses as a classifier can reproduce them. It also sees motion, and cannot follow their noise."""
    spread = slice(None, None, len(guesses) // MOST_GUESSES + 1)
    vectors, targets = space.vectors.action[spread], (guesses - guesses.mean(axis=0))[spread]
    weights = np.full(len(vectors), min(1, GUESSES_WEIGHT / len(vectors)), np.float32)
    ridge = Ridge(vectors, targets, weights, np.zeros(len(vectors), np.intp))
    return ridge.outputs(space.vectors.action) + guesses.mean(axis=0)


def labelled_tracks(space: Space, labels: Indices, answers: int) -> Indices:
    known = labels != UNKNOWN
    return np.bincount(np.unique(space.tracks[known] * answers + labels[known]) % answers, minlength=answers)


def guesses_of(space: Space, sentences: Floats, possible: NDArray[np.bool_]) -> Floats:
    """About the probabilities that descriptions alone give, less an even share.

    `sentences` has a row for each answer, of zeros where it has no description.
    """
    has_one = sentences.any(axis=1)
    # A lone class has no rival to be judged against, so it gets the samples that match it better than is usual.
    undescribed = UNDESCRIBED if has_one.sum() > 1 else 0
    matches = np.where(possible, undescribed, -np.inf) * np.ones((len(space.samples), 1))
    if has_one.any():
        matches[:, has_one] = _described(space, sentences[has_one])
    return _generalised(space, softmax(DESCRIPTION_SHARPNESS * matches)) - np.float32(1 / possible.sum())


class Corrected:
    """A classifier that learns what the guesses get wrong, and that drops them if the labels show them useless."""

    def __init__(
        self,
        vectors: Floats,
        guesses: Floats,
        labels: Indices,
        weights: Floats,
        folds: Indices,
        penalties: Penalties = USUAL,
    ) -> None:
        targets = np.eye(guesses.shape[1], dtype=np.float32)[labels]
        self.ridge = Ridge(vectors, np.hstack([targets, guesses]), weights, folds, penalties)
        learned, explained = np.hsplit(self.ridge.held_out(), 2)
        news = guesses - explained
        fit, size = (weights @ (news * each).sum(axis=1) for each in (targets - learned, news))
        self._say = DESCRIPTION_SAY * float(np.clip((fit + BENEFIT_OF_DOUBT) / (size + BENEFIT_OF_DOUBT), 0, 1))
        self.held_out = learned + self._say * news

    def outputs(self, vectors: Floats, guesses: Floats) -> Floats:
        learned, explained = np.hsplit(self.ridge.outputs(vectors), 2)
        return learned + self._say * (guesses - explained)


def learn(space: Space, labels: Indices, sentences: Floats, possible: NDArray[np.bool_]) -> Beliefs:
    """`labels` holds an answer's column or UNKNOWN, and `possible` marks the answers that may be given."""
    vectors, answers = space.vectors.action, len(possible)
    taught, known = labelled_tracks(space, labels, answers), np.flatnonzero(labels != UNKNOWN)
    barred = np.where(possible, 0, -np.inf).astype(np.float32)
    outputs = guesses_of(space, sentences, possible)
    sharpness, doubt = UNTAUGHT_SHARPNESS, np.eye(vectors.shape[1], dtype=np.float32)
    if len(known):
        weights, folds = fair_weights(labels[known], space.tracks[known]), dealt(space.videos[known], FOLDS)
        # Descriptions cannot tell how common an answer without one is, so there the intercept must move at once.
        penalties = CAUTIOUS._replace(intercept=USUAL.intercept) if taught[~sentences.any(axis=1)].any() else CAUTIOUS
        model = Corrected(vectors[known], outputs[known], labels[known], weights, folds, penalties)
        sharpness, doubt = fitting_sharpness(model.held_out + barred, labels[known], weights), model.ridge.doubt()
        outputs = model.outputs(vectors, outputs)
        outputs[known] = np.eye(answers)[labels[known]]
    return Beliefs(softmax(sharpness * along_tracks(outputs, space.tracks, space.starts_s) + barred), doubt, taught)
