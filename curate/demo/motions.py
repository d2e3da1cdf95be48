"""The actions, each a loop of key poses for a figure 1.75 m tall."""

# The key poses read best as a table, one a line.
# ruff: noqa: E501

from typing import NamedTuple

import numpy as np

from curate.demo.painting import Vector

Point = tuple[float, float, float]  # ahead, up, left


class Pose(NamedTuple):
    """Hips and ankles are measured from the ground, the hands from the base of the neck."""

    hips: Point
    spine: Point  # lean ahead, turn of the left shoulder ahead, nod; radians
    left_hand: Point
    right_hand: Point
    left_foot: Point
    right_foot: Point


class Motion(NamedTuple):
    period_s: float
    keys: list[Pose]

    def pose(self, phase: float) -> Vector:
        """The rows of a Pose, on a Catmull-Rom curve through the keys that repeats with each whole phase."""
        key, t = divmod(phase * len(self.keys), 1)
        a, b, c, d = np.take(self.keys, np.arange(-1, 3) + int(key), axis=0, mode="wrap")
        return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))


def _both_sides(*step: Pose) -> list[Pose]:
    """One step, then its mirror image."""
    mirrored = np.array(step)[:, [0, 1, 3, 2, 5, 4]] * (1, 1, -1)
    mirrored[:, 1, 1] *= -1
    return [*step, *(Pose(*pose) for pose in mirrored)]


# fmt: off
#               hips             spine               left hand            right hand            left foot           right foot
_GUARD = Pose((0, .88, 0),     (.14, .35, .1),     (.36, .02, .12),     (.22, .0, -.12),      (.26, .08, .12),    (-.28, .08, -.12))
_JAB =   Pose((.1, .87, 0),    (.26, .7, .05),     (.76, .08, .04),     (.18, .02, -.12),     (.3, .08, .12),     (-.28, .1, -.12))
_CROSS = Pose((.13, .86, 0),   (.32, -.6, .05),    (.16, -.02, .14),    (.76, .1, -.02),      (.3, .08, .12),     (-.26, .13, -.12))
_KNEE =  Pose((.08, .92, 0),   (-.1, .0, .15),     (.3, .0, .16),       (.16, -.1, -.2),      (.16, .08, .1),     (.26, .55, -.12))
_KICK =  Pose((.12, .93, 0),   (-.42, -.3, .3),    (.26, .0, .18),      (-.14, -.36, -.3),    (.1, .08, .1),      (.96, 1.08, -.06))
_BLOCK = Pose((-.06, .85, 0),  (-.05, .2, .2),     (.24, .2, .1),       (.22, .16, -.1),      (.26, .08, .12),    (-.32, .08, -.12))
_REEL =  Pose((-.14, .87, 0),  (-.3, .1, -.25),    (.34, -.08, .24),    (.2, -.16, -.28),     (.22, .1, .12),     (-.4, .08, -.12))

_AIM =   Pose((0, .86, 0),     (.06, .1, .08),     (.38, -.05, .0),     (.41, -.01, -.04),    (.38, .08, .08),    (-.18, .08, -.08))
_KICKBACK = _AIM._replace(spine=(-.01, .1, .05), left_hand=(.33, .02, .0), right_hand=(.35, .07, -.04))

_SEATED = Pose((0, .56, 0),    (-.06, .0, .0),     (.32, -.42, .13),    (.32, -.42, -.13),    (.46, .08, .13),    (.42, .08, -.13))
_LEANING = _SEATED._replace(spine=(.22, .1, .15), left_hand=(.26, -.4, .08), right_hand=(.26, -.38, -.06))
_TALKING = _SEATED._replace(spine=(.02, -.15, -.05), right_hand=(.32, -.24, -.22), left_foot=(.56, .08, .13))

MOTIONS = {
    # The second half answers the first, so two fighters half a loop apart trade blows.
    "fight": Motion(2.2, [_GUARD, _JAB, _GUARD, _CROSS, _KNEE, _KICK, _KNEE,
                          _GUARD, _BLOCK, _GUARD, _REEL, _BLOCK, _REEL, _BLOCK]),
    "shoot": Motion(0.42, [_AIM, _KICKBACK, _AIM, _AIM]),
    "sit": Motion(3.6, [_SEATED, _LEANING, _SEATED, _TALKING]),
    "run": Motion(0.7, _both_sides(
        Pose((0, .96, 0), (.22, -.25, -.1), (-.27, -.3, .23), (.34, -.1, -.14), (.47, .22, .08), (-.62, .4, -.08)),
        Pose((0, .88, 0), (.26, -.1, -.1), (-.06, -.38, .24), (.24, -.28, -.2), (.14, .08, .07), (-.42, .56, -.08)),
        Pose((0, .92, 0), (.24, .15, -.1), (.26, -.24, .2), (-.12, -.36, -.24), (-.36, .13, .07), (.1, .44, -.08)),
    )),
    "walk": Motion(1.1, _both_sides(
        Pose((0, .91, 0), (.04, -.1, .0), (-.14, -.56, .24), (.22, -.52, -.22), (.3, .08, .09), (-.3, .13, -.09)),
        Pose((0, .95, 0), (.04, .0, .0), (.04, -.58, .24), (.04, -.58, -.24), (.0, .08, .09), (-.06, .18, -.09)),
    )),
}
# fmt: on
