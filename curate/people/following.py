"""Following everyone through one shot: detect on a few keyframes, and carry boxes between them by flow.

Regular keyframes are detected ahead, on other cores. Where the people found there are not where flow put
them, the stretch is halved at one more keyframe, and so on.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from curate.footage.glances import Glance
from curate.footage.picture import pixel_box
from curate.people.boxes import Boxes, areas, clipped, grown, share_inside, sizes
from curate.people.detection import Detections, find_people, with_people_lying
from curate.people.detectors import Detector
from curate.people.flow import MOVING_LEVEL, Stir, carry_boxes, moving_things, stir_between
from curate.people.phantoms import Followed, without_phantoms
from curate.people.tracking import LOST_S, Forecast, Match, Person, confirm, match_people, newcomers
from curate_schemas.track import INSTANT

KEYFRAME_EVERY_S = 0.64
STILL_KEYFRAME_EVERY_S = 2.0
SHORTEST_HALF_S = 0.15
GOOD_FIT = 0.55
# Keyframes being detected ahead. Each holds its stretch of decoded frames in memory.
AHEAD = 2


class Follower:
    """Feed it a shot's glances in order, and `finish` gives each person's instants."""

    def __init__(self, detector: Detector, pool: Executor, *, live: bool = False) -> None:
        """A `live` one lets no instant wait for long, at the cost of more keyframes."""
        self._detector, self._pool, self._live = detector, pool, live
        self._glances: dict[int, Glance] = {}
        self._times_s: list[float] = []
        self._frames: list[int] = []
        self._stirs: list[Stir] = []
        self._pans: list[NDArray[np.float64]] = []
        self._ahead: deque[tuple[int, Future[Detections]]] = deque()
        self._planned = self._done = 0
        self._stirred = False
        self._people: list[Person] = []
        self._gone: list[Person] = []

    @property
    def anyone_in_view(self) -> bool:
        return bool(self._people)

    @property
    def settled_s(self) -> float:
        """The time of the last keyframe that everyone has been followed to."""
        return self._times_s[self._done] if len(self._times_s) > 1 else -1.0

    def latest(self, count: int) -> list[tuple[Person, NDArray[np.void]]]:
        """Everyone in view, with up to so many of their last instants."""
        people = {person: Followed(self._instants(person, count)) for person in self._people if self._is_real(person)}
        real = {id(each) for each in without_phantoms(list(people.values()), self._detector.certain)}
        return [(person, each.instants) for person, each in people.items() if id(each) in real]

    def add(self, glance: Glance) -> None:
        index = len(self._times_s)
        stir = stir_between((self._glances[index - 1] if index else glance).gray, glance.gray)
        self._glances[index] = glance
        self._times_s.append(glance.time_s)
        self._frames.append(glance.frame)
        self._stirs.append(stir)
        self._pans.append(self._pans[-1] + stir.pan if index else stir.pan)
        self._stirred |= int(np.count_nonzero(stir.change > MOVING_LEVEL)) >= 3
        if index == 1:
            # The first instant has none before it, and what moves in it is seen in the second.
            self._stirs[0] = stir._replace(pan=np.zeros(2))
            self._plan(0)
        wait_s = KEYFRAME_EVERY_S if self._stirred or self._live else STILL_KEYFRAME_EVERY_S
        if index and glance.time_s - self._times_s[self._planned] >= wait_s:
            self._plan(index)
        while len(self._ahead) > (0 if self._live else AHEAD):
            self._take_keyframe()

    def finish(self) -> list[Followed]:
        """Everyone who was seen often enough to be real."""
        last = len(self._times_s) - 1
        if last > 0 and self._times_s[last] - self._times_s[self._planned] > SHORTEST_HALF_S:
            self._plan(last)
        while self._ahead:
            self._take_keyframe()
        if self._done < last:
            self._carry(self._forecast(last))
        people = sorted(self._gone + self._people, key=lambda person: person.first)
        followed = [Followed(self._instants(person), person.look) for person in people if self._is_real(person)]
        return without_phantoms(followed, self._detector.certain)

    def _plan(self, index: int) -> None:
        self._ahead.append((index, self._pool.submit(find_people, *self._question(index))))
        self._planned, self._stirred = index, False

    def _question(self, index: int) -> tuple[Detector, Glance, Boxes, Boxes | None]:
        known = np.array([each.boxes[-1] for each in self._people if each.seen == self._done]).reshape(-1, 4)
        return self._detector, self._glances[index], known, moving_things(self._stirs[index])

    def _take_keyframe(self) -> None:
        index, detecting = self._ahead.popleft()
        self._advance(index, detecting.result())

    def _advance(self, index: int, found: Detections) -> None:
        sure = self._detector.sure
        forecast = self._forecast(index)
        matches = match_people(self._people, forecast, found, sure)
        missed = np.delete(forecast.paths[:, -1], [match.person for match in matches], axis=0)
        if (more := with_people_lying(self._detector, self._glances[index], found, missed)) is not found:
            found, matches = more, match_people(self._people, forecast, more, sure)
        new = newcomers(found, matches, sure)
        middle = (self._done + index) // 2
        divisible = middle > self._done and self._times_s[index] - self._times_s[self._done] >= 2 * SHORTEST_HALF_S
        if divisible and self._in_doubt(forecast, found, matches, new, middle):
            self._advance(middle, find_people(*self._question(middle)))
            self._advance(index, found)
            return

        self._carry(forecast)
        for match in matches:
            person = self._people[match.person]
            since = slice(person.seen, index + 1)
            confirm(person, found, match, self._times_s[since], self._pans[since])
        self._people += self._arrivals(found.where(np.array(new, np.intp)), index)
        lost = [person for person in self._people if self._is_lost(person, index)]
        self._gone += lost
        self._people = [person for person in self._people if person not in lost]
        for past in range(self._done, index):
            del self._glances[past]
        self._done = index

    def _forecast(self, index: int) -> Forecast:
        boxes = np.array([person.boxes[-1] for person in self._people]).reshape(-1, 4)
        paths, trusted = self._flow(boxes, range(self._done, index + 1))
        walked = [
            person.seen_box
            + np.tile(person.velocity * (self._times_s[index] - self._times_s[person.seen]), 2)
            + np.tile(self._pans[index] - self._pans[person.seen], 2)
            for person in self._people
        ]
        unseen_s = np.array([self._times_s[self._done] - self._times_s[person.seen] for person in self._people])
        return Forecast(paths, trusted, np.array(walked).reshape(-1, 4), unseen_s)

    def _flow(self, boxes: Boxes, instants: Sequence[int]) -> tuple[Boxes, NDArray[np.bool_]]:
        """The boxes at each of the instants, starting from these at the first, and whether flow has held so far."""
        paths, trusted = [boxes], [np.ones(len(boxes), bool)]
        for before, after in pairwise(instants):
            boxes, held = carry_boxes(self._glances[before].gray, self._glances[after].gray, boxes)
            paths.append(boxes)
            trusted.append(trusted[-1] & held)
        return np.stack(paths, axis=1), np.stack(trusted, axis=1)

    def _carry(self, forecast: Forecast) -> None:
        for person, path, trusted in zip(self._people, forecast.paths, forecast.trusted, strict=True):
            person.boxes.extend(path[1:])
            person.trusted.extend(trusted[1:] & person.trusted[-1])
            person.doubts.extend([0.0] * (len(path) - 1))

    def _in_doubt(
        self, forecast: Forecast, found: Detections, matches: list[Match], new: list[int], middle: int
    ) -> bool:
        """Whether one more keyframe is worth its cost. People far smaller than the largest do not count."""
        fits = {match.person: match.fit * (match.doubt < 0.7) for match in matches}
        followed = [row for row, person in enumerate(self._people) if person.seen == self._done]
        troubled = [row for row in followed if fits.get(row, 0) < GOOD_FIT or not forecast.trusted[row, -1]]
        everyone = np.concatenate([forecast.paths[followed, 0], found.boxes[new]])
        if len(everyone) == 0:
            # Someone fast can come and go between two keyframes.
            moving = moving_things(self._stirs[middle])
            return moving is not None and bool((sizes(moving)[:, 1] > 0.15).any())
        trouble = np.concatenate([forecast.paths[troubled, 0], found.boxes[new]])
        return bool((areas(trouble) > 0.3 * areas(everyone).max()).any())

    def _arrivals(self, found: Detections, index: int) -> list[Person]:
        """People first detected at a keyframe, traced back by flow towards the keyframe before."""
        paths, trusted = self._flow(found.boxes, range(index, self._done - 1, -1))
        people = []
        for path, held, score, look in zip(paths, trusted, found.scores, found.looks, strict=True):
            boxes = list(path[: _reach(path, held)][::-1])
            known = len(boxes)
            people.append(Person(index - known + 1, index, look, boxes, [True] * known, [0.0] * known, {index: score}))
        return people

    def _is_lost(self, person: Person, index: int) -> bool:
        patience_s = LOST_S if len(person.scores) > 1 else KEYFRAME_EVERY_S
        return self._times_s[index] - self._times_s[person.seen] > patience_s

    def _is_real(self, person: Person) -> bool:
        sure = sum(score >= self._detector.sure for score in person.scores.values())
        return len(person.scores) >= 2 and sure >= 0.3 * len(person.scores)

    def _instants(self, person: Person, most: int | None = None) -> NDArray[np.void]:
        since = person.seen - person.first
        ahead = int(np.searchsorted(self._times_s, self._times_s[person.seen] + KEYFRAME_EVERY_S / 2, side="right"))
        carried = slice(since, ahead - person.first)
        count = since + _reach(np.array(person.boxes[carried]), np.array(person.trusted[carried]))
        own = slice(max(0, count - (most or count)), count)
        span = slice(person.first + own.start, person.first + count)
        instants = np.zeros(count - own.start, INSTANT)
        instants["time_s"], instants["frame"] = self._times_s[span], self._frames[span]
        instants["box"] = clipped(np.array(person.boxes[own]), (0, 0, 1, 1))
        instants["doubt"] = person.doubts[own]
        instants["confidence"] = np.interp(range(span.start, span.stop), [*person.scores], [*person.scores.values()])
        instants["motion"] = list(map(motion_in, self._stirs[span], instants["box"].tolist()))
        return instants


def _reach(path: Boxes, trusted: NDArray[np.bool_]) -> int:
    """How many boxes, from a detection at the start of a path, can be kept without another detection."""
    good = trusted & (share_inside(grown(path, -0.05), np.array([0.0, 0, 1, 1])) > 0.7)
    return max(1, int(np.argmin(np.append(good, False))))


def motion_in(stir: Stir, box: Sequence[float]) -> float:
    """A track's `motion` at an instant, which is 0 only where the frame is a repeat."""
    left, top, right, bottom = pixel_box(box, stir.change.shape)
    return 0.0 if stir.repeated else max(1e-4, float(stir.change[top:bottom, left:right].mean()) / 255)
