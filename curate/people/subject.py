"""Whose label is it? Choosing the people who do what a clip, or a span of it, is labelled with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.people.boxes import Boxes, areas, centres, grown, overlap, sizes
from curate_schemas.track import Track

# The subject must score this many times more than anyone else in view with them.
CLEAR_LEAD = 1.15


class Subject(NamedTuple):
    track: Track
    # False where someone else is about as likely, so that the label is only a proposal.
    clear: bool


class _Seen(NamedTuple):
    track: Track
    start_s: float
    end_s: float
    size: float
    motion: float
    centrality: float
    confidence: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


def choose_subjects(tracks: Sequence[Track], start_s: float, end_s: float, people: int) -> list[Subject]:
    """The tracks of one shot that a label between two times belongs to, for a class that takes this many people."""
    seen = [each for track in tracks if (each := _within(track, start_s, end_s))]
    scores = {each.track: _prominence(each, people) * each.length_s for each in seen}
    if people > 1:
        # An action between people is where they are close and both are moving.
        scores = {
            one.track: scores[one.track] * (0.25 + max((_engagement(one, other) for other in seen), default=0))
            for one in seen
        }
    seen.sort(key=lambda each: -scores[each.track])

    leaders: list[_Seen] = []
    for each in seen:
        # A subject who was lost and found again has several tracks, one after another.
        alone = not any(_shared_s(each, leader) > 0.5 * each.length_s for leader in leaders)
        if not leaders or (alone and _prominence(each, people) > 0.5 * _prominence(leaders[0], people)):
            leaders.append(each)

    subjects: dict[Track, bool] = {}
    for leader in leaders:
        beside = [each for each in seen if each not in leaders and _shared_s(each, leader) > 0]
        close = [each for each in beside if _engagement(leader, each) > 0.3]
        partners = sorted(close, key=lambda each: -_engagement(leader, each) * scores[each.track])[: people - 1]
        # With several in a scuffle, the one who leads it is in it whoever the partner is.
        rivals = [each for each in beside if people == 1 or each not in close]
        clear = all(scores[leader.track] >= CLEAR_LEAD * scores[each.track] for each in rivals)
        subjects |= {each.track: clear for each in (leader, *partners)}
    return [Subject(*each) for each in subjects.items()]


def _within(track: Track, start_s: float, end_s: float) -> _Seen | None:
    instants = track.instants[(start_s <= track.times_s) & (track.times_s <= end_s)]
    if len(instants) < 2:
        return None
    boxes, content = instants["box"], np.array(track.content_box)
    off_centre = np.abs((centres(boxes) - centres(content)) / sizes(content))[:, 0].mean()
    return _Seen(
        track,
        start_s=float(instants["time_s"][0]),
        end_s=float(instants["time_s"][-1]),
        size=float(np.sqrt(areas(boxes).mean())),
        motion=float(instants["motion"].mean()) + 0.005,
        centrality=float(1 - 1.6 * off_centre),
        confidence=float(instants["confidence"].mean()),
    )


def _prominence(seen: _Seen, people: int) -> float:
    if people > 1:
        return seen.size**0.5 * seen.motion * seen.centrality**0.5 * seen.confidence
    return seen.size * seen.motion**0.5 * seen.centrality * seen.confidence**2


def _shared_s(one: _Seen, other: _Seen) -> float:
    return min(one.end_s, other.end_s) - max(one.start_s, other.start_s)


def _engagement(one: _Seen, other: _Seen) -> float:
    """From 0 to 1: how much of their shared time two people are within reach, and how alike in size and motion."""
    if one is other or _shared_s(one, other) <= 0:
        return 0.0
    times_s = np.linspace(max(one.start_s, other.start_s), min(one.end_s, other.end_s), 12)
    reach = within_reach(one.track.boxes_at(times_s), other.track.boxes_at(times_s))
    return float(reach.mean() ** 0.5 * min(1, 1.5 * min(one.motion, other.motion) / max(one.motion, other.motion)))


def within_reach(one: Boxes, other: Boxes) -> NDArray[np.bool_]:
    """Whether two people could touch: side by side, and of a size that puts them at the same distance."""
    heights = sizes(one)[..., 1] / np.maximum(sizes(other)[..., 1], 1e-6)
    return (overlap(grown(one, 0.35), grown(other, 0.35)) > 0) & (heights > 0.55) & (heights < 1.8)
