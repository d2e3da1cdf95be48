"""Who is who from one keyframe to the next, and where each person is in between."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.people.boxes import Boxes, centres, grown, overlap, share_inside, sizes
from curate.people.detection import Detections

# Someone unseen for longer than this comes back as a new track.
LOST_S = 2.0
LEAST_AFFINITY = 0.2
# Two people have met when this share of one's box lies in the other's.
MET_SHARE = 0.25
# Where flow is unreliable, walking on as before counts for this much of the forecast.
WALK_WEIGHT = 0.7
# Colours more alike than this speak for a match, and less alike against it.
NEUTRAL_LIKENESS = 0.7
LIKENESS_WEIGHT = 1.5
UNSEEN_COST_PER_S = 0.1


@dataclass(eq=False)
class Person:
    """One box for each instant from `first` on. Those after `seen`, the last detection, are only carried by flow."""

    first: int
    seen: int
    look: NDArray[np.float32]
    boxes: list[Boxes]
    # Whether flow was trusted all the way to each carried box.
    trusted: list[bool]
    doubts: list[float]
    # The score of each detection, by instant.
    scores: dict[int, float]
    # A second, without the camera's motion.
    velocity: NDArray[np.float64] = field(default_factory=lambda: np.zeros(2))

    @property
    def seen_box(self) -> Boxes:
        return self.boxes[self.seen - self.first]


class Forecast(NamedTuple):
    """Where the people in view should be at the next keyframe."""

    # By flow: for each person, a box at each instant up to it, and whether the flow held.
    paths: Boxes
    trusted: NDArray[np.bool_]
    # By walking on as before, which is the better guess behind an obstacle.
    walked: Boxes
    # How long each had already been out of sight at the last keyframe.
    unseen_s: NDArray[np.float64]


class Match(NamedTuple):
    person: int
    detection: int
    # The overlap with the forecast by flow.
    fit: float
    doubt: float


def pairs_by_affinity(affinity: NDArray[np.float64], least: float) -> list[tuple[int, int]]:
    """The rows and columns that pair up with the highest total, of those that reach `least`."""
    allowed = affinity >= least
    rows, columns = np.nonzero(allowed)
    # Nearly always nobody has a choice, and scipy's import costs a third of a second.
    if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(np.where(allowed, affinity, 0), maximize=True)
    return [(row, column) for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if allowed[row, column]]


def match_people(people: Sequence[Person], forecast: Forecast, found: Detections, sure: float) -> list[Match]:
    if not people or len(found.scores) == 0:
        return []
    carried, walked = forecast.paths[:, -1, None], forecast.walked[:, None]
    fit = overlap(carried, found.boxes)
    # Grown boxes still meet when a thin or fast person has moved by their own width.
    by_flow, by_walk = (
        (overlap(each, found.boxes) + overlap(grown(each, 0.4), grown(found.boxes, 0.4))) / 2
        for each in (carried, walked)
    )
    # Where two people meet, flow follows the one in front.
    paths = forecast.paths
    met = (share_inside(paths[:, None], paths).max(axis=2) > MET_SHARE).sum(axis=1) > 1
    unreliable = (met | (forecast.unseen_s > 0))[:, None]
    walking = np.array([len(person.scores) > 1 for person in people])[:, None]
    blended = WALK_WEIGHT * by_walk + (1 - WALK_WEIGHT) * by_flow
    place = np.where(unreliable & walking, blended, np.maximum(by_flow, by_walk))
    likeness = np.stack([person.look for person in people]) @ found.looks.T
    heights = np.log(sizes(carried)[..., 1] / sizes(found.boxes)[:, 1])
    weak = found.scores < sure
    affinity = place + LIKENESS_WEIGHT * (likeness - NEUTRAL_LIKENESS) - 0.3 * np.abs(heights) - 0.15 * weak
    affinity -= UNSEEN_COST_PER_S * forecast.unseen_s[:, None]
    affinity[(place < 0.05) | (weak & (place < 0.35))] = -1
    matches = []
    for row, column in pairs_by_affinity(affinity, LEAST_AFFINITY):
        rival = np.delete(affinity[:, column], row).max(initial=0)
        doubt = float(np.clip(1 - (affinity[row, column] - rival) / 0.4, 0, 1))
        matches.append(Match(row, column, float(fit[row, column]), doubt))
    return matches


def newcomers(found: Detections, matches: Sequence[Match], sure: float) -> list[int]:
    """The sure detections that are nobody known, nor a part of someone who is."""
    taken = [match.detection for match in matches]
    nested = share_inside(found.boxes[:, None], found.boxes[taken]) > 0.9
    nested &= overlap(found.boxes[:, None], found.boxes[taken]) > 0.4
    apart = np.flatnonzero((found.scores >= sure) & ~nested.any(axis=1))
    return [index for index in apart.tolist() if index not in taken]


def confirm(person: Person, found: Detections, match: Match, times_s: Sequence[float], pans: Sequence[Boxes]) -> None:
    """Bend the boxes carried since the last detection so that they end on this one.

    `times_s` and `pans` (the camera's motion so far) run from that last detection to now.
    """
    box, since = found.boxes[match.detection], person.seen - person.first
    elapsed_s = np.subtract(times_s, times_s[0])
    camera = np.tile(np.subtract(pans, pans[0]), 2)
    path = np.array(person.boxes[since:])
    by_flow = match.fit > 0.4
    if not by_flow:
        path = path[0] + camera
    path += (box - path[-1]) * (elapsed_s / elapsed_s[-1])[:, None]
    person.boxes[since:] = path
    steps = len(path) - 1
    person.trusted[-steps:] = [True] * steps
    person.doubts[-steps:] = [max(match.doubt, 0 if by_flow else min(1, elapsed_s[-1] / LOST_S))] * steps
    velocity = (centres(box - camera[-1]) - centres(path[0])) / elapsed_s[-1]
    weight = 1 if len(person.scores) == 1 else min(0.7, 1.5 * elapsed_s[-1])
    person.velocity += weight * (velocity - person.velocity)
    person.seen += steps
    person.scores[person.seen] = float(found.scores[match.detection])
    # A box shared with someone else holds their colours too.
    if (share_inside(box, found.boxes) > 0.3).sum() == 1:
        look = 0.7 * person.look + 0.3 * found.looks[match.detection]
        person.look = look / np.linalg.norm(look)
