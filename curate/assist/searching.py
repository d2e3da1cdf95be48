"""Finding samples by example or by a sentence, and laying them all out on a map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.assist.space import Floats, Space, highest, unit
from curate_schemas.errors import CurateError

MOST_CHARACTERS = 300
ANYONE, ANYONE_SHARE = "a person", 0.9
LANDMARKS, MAP_AXES, ANCHORS = 2000, 50, 4
BLOCK = 4000


class Match(NamedTuple):
    sample_id: str
    # A cosine.
    score: float


class Map(NamedTuple):
    sample_ids: list[str]
    # Shaped (N, 2), from 0 to 1.
    points: Floats


def _best(space: Space, scores: Floats, limit: int) -> list[Match]:
    return [Match(space.samples[row].sample_id, round(float(scores[row]), 4)) for row in highest(scores, limit)]


def like_samples(space: Space, sample_ids: Sequence[str], limit: int) -> list[Match]:
    """By appearance and motion. The examples themselves come first."""
    if unknown := [each for each in sample_ids if each not in space.rows]:
        raise CurateError(
            f"There is no embedded sample '{unknown[0]}'.",
            remedy="`curate list samples` shows the ids, and `curate suggest` embeds them.",
        )
    if not sample_ids:
        raise CurateError("No sample was given as an example.", remedy="Select one.")
    rows = [space.rows[each] for each in sample_ids]
    scores = (space.directions @ unit(space.directions[rows].mean(axis=0))).clip(max=0.9999)
    scores[rows] = 1
    return _best(space, scores, limit)


def checked_sentence(text: str) -> str:
    # Bytes of a command line that are not UTF-8 arrive as lone surrogates, which the tokenizer refuses.
    sentence = " ".join(text.encode(errors="replace").decode().split())
    if not 0 < len(sentence) <= MOST_CHARACTERS:
        raise CurateError(
            f"A search takes 1 to {MOST_CHARACTERS} characters, and this has {len(sentence):,}.",
            remedy="Use a short English sentence, such as: a person falling",
        )
    return sentence


def like_sentence(space: Space, sentence: Floats, anyone: Floats, limit: int) -> list[Match]:
    """`anyone` is the vector of ANYONE. Some samples match every sentence well, and taking it away removes them."""
    return _best(space, space.vectors.video @ unit(unit(sentence) - ANYONE_SHARE * anyone), limit)


def lay_out(space: Space) -> Map:
    """t-SNE of an even spread of samples. Each of the others is put among the nearest of those."""
    vectors = unit(space.vectors.action[:, :MAP_AXES])
    spread = slice(None, None, len(vectors) // LANDMARKS + 1)
    landmarks = vectors[spread]
    if len(landmarks) <= 2 * ANCHORS or not landmarks.any():
        points = np.pad(vectors, ((0, 0), (0, 1)))[:, :2]
    else:
        from sklearn.manifold import TSNE

        places = TSNE(perplexity=min(30, len(landmarks) / 4), max_iter=500, random_state=0).fit_transform(landmarks)
        blocks = range(0, len(vectors), BLOCK)
        points = np.concatenate([_among(vectors[start : start + BLOCK] @ landmarks.T, places) for start in blocks])
        points[spread] = places
    points -= points.min(axis=0)
    return Map(list(space.rows), points / points.max(axis=0).clip(1e-9))


def _among(likeness: Floats, places: Floats) -> Floats:
    nearest = np.argpartition(-likeness, ANCHORS, axis=1)[:, :ANCHORS]
    # Steep, so that a sample between two clusters joins one instead of floating between them.
    pulls = np.exp(20 * np.take_along_axis(likeness, nearest, axis=1))[..., None]
    return (pulls * places[nearest]).sum(axis=1) / pulls.sum(axis=1)
