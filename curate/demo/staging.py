"""Where the camera, the sun and the people are at each moment of a clip."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.demo.figures import Actor, body, cast, gun, placed
from curate.demo.motions import MOTIONS
from curate.demo.painting import Camera, Capsule, Vector, bounding_box, cast_shadows, paint
from curate.demo.scenery import BACKDROP_Z_M, PLACES, Scenery, seat

NOBODY = "nobody"
SPEEDS_M_PER_S = {"run": 3.4, "walk": 1.1}
FIGHTERS_APART_M = 1.1
GRAIN_LEVELS = 4


def _camera(size: tuple[int, int], yaw: float, pitch: float, distance_m: float) -> Camera:
    """Looks at the waist of someone at the origin, and sees at least a 4:3 view in any shape of picture."""
    ahead = np.array([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    axes = np.array([right, np.cross(right, ahead), ahead])
    return Camera((0, 0.92, 0) - distance_m * ahead, axes, 1.55 * min(size[1], 0.75 * size[0]), size)


class Stage:
    """One take. The seed alone sets the place, camera and light, so that they say nothing of the action."""

    def __init__(self, action: str, actor: int, seed: int, size: tuple[int, int], *, bystander: bool) -> None:
        rng = np.random.default_rng(seed)
        self._action, self._bystander = action, bystander
        self._actor, self._opponent, self._passer_by = (cast(actor, role) for role in range(3))
        self._facing = rng.choice([-1, 1])
        # The camera stands a little to the front of the subject, to see the face.
        self._yaw = -self._facing * rng.uniform(0.1, 0.45)
        self._camera = _camera(size, self._yaw, rng.uniform(0.04, 0.24), rng.uniform(3.8, 4.3))
        sun = np.array([rng.choice([-1, 1]) * rng.uniform(0.4, 0.9), 1, rng.uniform(-0.5, -0.1)])
        self._sun = sun / np.linalg.norm(sun)
        self._scenery = Scenery(PLACES[seed % len(PLACES)], self._camera, rng)
        self._tempo, self._first_phase = rng.uniform(0.88, 1.12), rng.random()
        self._seat = seat(rng.choice([0.5, 1.1]))
        self._velocity = self._facing * SPEEDS_M_PER_S.get(action, 0) * self._tempo
        self._grain = rng.normal(0, GRAIN_LEVELS, (size[1], size[0], 1)).round().astype(np.int16).repeat(3, 2)
        self._empty: NDArray[np.uint8] | None = None

    def _phase(self, action: str, time_s: float) -> float:
        return self._first_phase + time_s * self._tempo / MOTIONS[action].period_s

    def _subjects(self, time_s: float, centre: Vector) -> tuple[list[list[Capsule]], list[Capsule]]:
        """The bodies of those who do the action, and the things that they use."""
        if self._action == NOBODY:
            return [], []
        motion, phase = MOTIONS[self._action], self._phase(self._action, time_s)
        heading = 0 if self._facing > 0 else np.pi
        if self._action == "fight":
            step = np.array([self._facing * FIGHTERS_APART_M / 2, 0, 0])
            return [
                _person(self._actor, motion.pose(phase), centre - step, heading),
                _person(self._opponent, motion.pose(phase + 0.5), centre + step, heading + np.pi),
            ], []
        pose, things = motion.pose(phase), []
        if self._action == "shoot":
            heading -= self._facing * (0.15 + 0.12 * np.sin(phase))
            things = placed(gun(pose, firing=phase % 1 < 0.35), centre, heading, self._actor.stature)
        elif self._action == "sit":
            heading -= self._facing * 0.3
            things = placed(self._seat, centre, heading, self._actor.stature)
        return [_person(self._actor, pose, centre, heading)], things

    def _bystander_at(self, time_s: float, centre: Vector) -> list[Capsule]:
        """Strolls in a loop behind and beside the action, or keeps up with a camera that travels."""
        pose = MOTIONS["walk"].pose(self._phase("walk", time_s))
        right, _, ahead = self._camera.axes * (1, 0, 1)
        spot = centre + 3.3 * ahead - self._facing * 2.2 * right
        if self._velocity:
            return _person(self._passer_by, pose, spot, 0 if self._velocity > 0 else np.pi)
        turn = 1.1 * time_s + 2 * np.pi * self._first_phase
        stride = -0.3 * np.sin(turn) * right + 0.9 * np.cos(turn) * ahead
        spot += 0.3 * np.cos(turn) * right + 0.9 * np.sin(turn) * ahead
        return _person(self._passer_by, pose, spot, np.arctan2(stride[2], stride[0]))

    def frame(self, time_s: float) -> tuple[NDArray[np.uint8], Vector]:
        """The RGB picture, and a box for each person. The camera travels with a subject who does."""
        centre = np.array([self._velocity * time_s, 0, 0])
        camera = replace(self._camera, position=self._camera.position + centre)
        if self._empty is None or self._velocity:
            self._empty = self._scenery.backdrop(camera.position[0])
            self._draw(self._empty, self._scenery.props(centre[0] + BACKDROP_Z_M * np.tan(self._yaw)), camera)
        people, things = self._subjects(time_s, centre)
        if self._bystander:
            people.append(self._bystander_at(time_s, centre))
        picture = self._empty.copy()
        if people:
            self._draw(picture, [capsule for group in (*people, things) for capsule in group], camera)
        boxes = np.array([bounding_box(person, camera) for person in people]).reshape(-1, 4)
        # Detectors learn from photographs, and miss more people in a picture with no softness or grain.
        return cv2.add(cv2.GaussianBlur(picture, (3, 3), 0.75), self._grain, dtype=cv2.CV_8U), boxes

    def _draw(self, picture: NDArray[np.uint8], capsules: list[Capsule], camera: Camera) -> None:
        cast_shadows(picture, capsules, camera, self._sun)
        paint(picture, capsules, camera, self._sun)


def _person(actor: Actor, pose: Vector, position: Vector, heading: float) -> list[Capsule]:
    return placed(body(actor, pose), position, heading, actor.stature)
