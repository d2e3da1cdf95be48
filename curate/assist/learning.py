"""What each sample probably is, from descriptions and from labels."""

from typing import NamedTuple

import numpy as np

from curate.assist.ridge import Ridge, dealt, fair_weights, fitting_sharpness, softmax
from curate.assist.space import Floats, Indices, Space

UNKNOWN = -1
FOLDS = 4
# A sample's say in its neighbour's answer falls to a third over this time.
SMOOTHING_S = 1.5
NEIGHBOURS = 6
# A class's description counts for half once this many of its tracks are labelled.
DESCRIPTION_TRACKS = 6
DESCRIPTION_SHARPNESS = 1.5
DESCRIPTION_SAY = 0.4
EVENNESS = 0.7
# Descriptions alone are never sure enough to accept by the page unseen.
UNTAUGHT_SHARPNESS = 6.0


class Beliefs(NamedTuple):
    # A row for each sample and a column for each answer.
    probabilities: Floats
    # As `Ridge.doubt`.
    doubt: Floats
    # For each answer, the tracks that are labelled with it.
    taught: Indices


def along_tracks(values: Floats, tracks: Indices, starts_s: np.ndarray) -> Floats:
    """Each row averaged with its neighbours in time. Rows are in the order of track and time."""
    sums, weights = values.copy(), np.ones((len(values), 1), np.float32)
    for step in range(1, NEIGHBOURS + 1):
        nearness = np.exp(-np.abs(starts_s[step:] - starts_s[:-step]) / SMOOTHING_S) * (tracks[step:] == tracks[:-step])
        say = nearness.astype(np.float32)[:, None]
        for here, there in ((slice(step, None), slice(None, -step)), (slice(None, -step), slice(step, None))):
            sums[here] += say * values[there]
            weights[here] += say
    return sums / weights


def described(space: Space, sentences: Floats) -> Floats:
    """How far above the collection's usual each sample matches each sentence, in deviations.

    Some sentences match every picture better than others do, and centring removes that. A row of zeros, for an answer
    that has no sentence, scores 0, and so wins where no sentence stands out.
    """
    matches = space.vectors.video @ sentences.T
    return (matches - matches.mean(axis=0)) / (matches.std(axis=0) + 1e-6)


def labelled_tracks(space: Space, labels: Indices, answers: int) -> Indices:
    known = labels != UNKNOWN
    return np.bincount(np.unique(space.tracks[known] * answers + labels[known]) % answers, minlength=answers)


def learn(space: Space, labels: Indices, matches: Floats, possible: np.ndarray) -> Beliefs:
    """`labels` holds an answer's column or UNKNOWN, `matches` is from `described`, and `possible` marks the answers.

    The classifier learns what the descriptions get wrong, so it starts from them and leaves them behind.
    """
    vectors, answers = space.vectors.action, len(possible)
    taught, known = labelled_tracks(space, labels, answers), np.flatnonzero(labels != UNKNOWN)
    barred = np.where(possible, 0, -np.inf).astype(np.float32)
    guesses = softmax(DESCRIPTION_SHARPNESS * matches + barred)
    trust = DESCRIPTION_TRACKS / (DESCRIPTION_TRACKS + taught)
    outputs = (DESCRIPTION_SAY * trust * (guesses - guesses.mean(axis=0))).astype(np.float32)
    if len(known) == 0:
        logits = UNTAUGHT_SHARPNESS * along_tracks(outputs, space.tracks, space.starts_s)
        return Beliefs(softmax(logits + barred), np.eye(vectors.shape[1], dtype=np.float32), taught)

    targets = np.eye(answers, dtype=np.float32)[labels[known]]
    weights = fair_weights(labels[known], space.tracks[known], EVENNESS)
    ridge = Ridge(vectors[known], targets - outputs[known], weights, dealt(space.videos[known], FOLDS))
    sharpness = fitting_sharpness(ridge.held_out() + outputs[known] + barred, labels[known], weights)
    outputs += ridge.outputs(vectors)
    outputs[known] = targets
    logits = sharpness * along_tracks(outputs, space.tracks, space.starts_s)
    return Beliefs(softmax(logits + barred), ridge.doubt(), taught)
