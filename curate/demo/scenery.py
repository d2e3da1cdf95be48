"""The places: a ground and a backdrop that repeat along x, and the props that stand before the backdrop."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.demo.figures import DARK, placed
from curate.demo.painting import Camera, Capsule, Colour

TEXELS_PER_M = 64
REPEAT_M = 16
BACKDROP_Z_M = 7
BACKDROP_HEIGHT_M = 6
GROUND_DEPTH_M = 11


class Place(NamedTuple):
    sky: Colour
    horizon: Colour
    ground: Colour
    tile_m: float
    leaves: Colour
    house_height_m: float  # 0 in open country, where the walls' colours go to hills
    walls: list[Colour]


PLACES = [
    Place((84, 156, 232), (208, 232, 248), (122, 176, 92), 2, (70, 146, 72), 0,
          [(146, 190, 176), (108, 164, 118)]),
    Place((100, 164, 232), (214, 232, 246), (176, 176, 180), 1, (92, 160, 76), 3.4,
          [(204, 132, 108), (232, 208, 164), (150, 178, 196)]),
    Place((112, 132, 204), (255, 208, 156), (222, 186, 134), 4, (128, 146, 72), 0,
          [(214, 156, 140), (192, 124, 92)]),
    Place((70, 164, 220), (226, 240, 244), (208, 184, 160), 0.8, (228, 148, 72), 2.5,
          [(244, 238, 224), (168, 208, 198), (242, 196, 180)]),
]  # fmt: skip


def seat(width_m: float) -> list[Capsule]:
    """A wooden chair or bench, as (ahead, up, left) around a sitter's hips."""
    half = width_m / 2
    slats = [
        (-0.12, 0.42),
        (-0.03, 0.42),
        (0.06, 0.42),
        (0.15, 0.42),
        (0.24, 0.42),
        (-0.2, 0.68),
        (-0.22, 0.84),
    ]
    bars = [((0.22, 0.02), (0.22, 0.4)), ((-0.2, 0.02), (-0.24, 0.86)), ((-0.2, 0.38), (0.22, 0.38))]
    return [
        *(Capsule((*slat, -half), (*slat, half), 0.04, 0.04, (182, 118, 62)) for slat in slats),
        *(Capsule((*a, side), (*b, side), 0.022, 0.022, DARK) for a, b in bars for side in (-half, half)),
    ]


def _tree(leaves: Colour, rng: np.random.Generator) -> list[Capsule]:
    crown = np.array([(0, 2.2, -0.42), (0, 2.25, 0.42), (0, 2.75, 0)]) + rng.uniform(-0.12, 0.12, (3, 3))
    trunk = Capsule((0, 0.05, 0), (0, 2.1, 0), 0.11, 0.07, (122, 88, 62))
    return [trunk, *(Capsule(centre, centre, 0.58, 0.58, leaves) for centre in crown)]


def _texture(place: Place, rng: np.random.Generator) -> NDArray[np.uint8]:
    """The backdrop above the ground, as one picture that is folded along height 0."""
    width, fold = REPEAT_M * TEXELS_PER_M, BACKDROP_HEIGHT_M * TEXELS_PER_M
    texture = np.empty((fold + GROUND_DEPTH_M * TEXELS_PER_M, width, 3), np.uint8)
    texture[:fold] = np.linspace(place.sky, place.horizon, fold)[:, None]

    def block(x: float, y: float, wide: float, high: float, colour: NDArray[np.float64] | Colour) -> None:
        left, right, top, bottom = (round(TEXELS_PER_M * m) for m in (x, x + wide, -y - high, -y))
        texture[fold + top : fold + bottom, left:right] = np.clip(colour, 0, 255)

    for x, y in rng.uniform((60, 90), (width - 120, 200), (6, 2)).astype(int).tolist():
        for across, up, radius in ((0, 0, 34), (24, 7, 26), (48, 0, 32)):
            cv2.ellipse(texture, (x + across, y - up), (radius, 10), 0, 0, 360, (250, 248, 248), -1)
    if place.house_height_m:
        for x in range(0, REPEAT_M, 4):
            wall = np.array(place.walls[rng.integers(len(place.walls))]) * rng.uniform(0.92, 1.04)
            height = place.house_height_m + rng.uniform(-0.2, 0.5)
            block(x, 0, 4, height, wall)
            block(x, 0, 4, 0.3, wall * 0.8)
            block(x, height, 4, 0.16, wall * 0.62)
            for left, sill in zip(x + np.array([0.4, 1.6, 2.8]), rng.permutation([0, 1, 1]), strict=True):
                block(left - 0.07, sill, 0.94, 2.07 - sill, (246, 244, 238))
                block(left, sill * 1.07, 0.8, 2 - sill * 1.07, (120, 156, 184) if sill else wall * 0.55)
                block(left + 0.38, sill, 0.04, 2 - sill, (246, 244, 238))
    else:
        turn = np.linspace(0, 2 * np.pi, width, endpoint=False)
        for height, colour in zip((2.0, 1.2), place.walls, strict=True):
            ridge = height + sum(np.sin(n * turn + rng.uniform(0, 7)) * 0.6 / n for n in (2, 3, 7))
            texture[:fold][np.arange(fold, 0, -1)[:, None] < ridge * TEXELS_PER_M] = colour
        for x in range(REPEAT_M):
            block(x, 0, 0.09, 0.85, (236, 226, 206))
        for y in (0.3, 0.62):
            block(0, y, REPEAT_M, 0.08, (226, 214, 192))
    for x in np.arange(0, REPEAT_M, place.tile_m).tolist():
        for y in np.arange(0, GROUND_DEPTH_M, place.tile_m).tolist():
            tile = np.array(place.ground) * rng.uniform(0.95, 1.05)
            block(x, -y - place.tile_m, place.tile_m, place.tile_m, tile)
    grain = cv2.resize(rng.normal(0, 3, (len(texture) // 6, width // 6)), texture.shape[1::-1])
    grain[:fold] *= 0.3
    return cv2.GaussianBlur(cv2.convertScaleAbs(texture + grain[..., None]), (3, 3), 0)


class Scenery:
    """A place as seen by a camera that may slide along x but does not turn."""

    def __init__(self, place: Place, camera: Camera, rng: np.random.Generator) -> None:
        self._texture = _texture(place, rng)
        self._props = [
            (rng.uniform(0, 1.5) + x, seat(1.4) if x % 8 == 0 else _tree(place.leaves, rng))
            for x in range(0, REPEAT_M, 4)
        ]
        self._start_m = rng.uniform(0, REPEAT_M)
        columns, rows = np.meshgrid(*((np.arange(n) + 0.5 - n / 2) / camera.focal_px for n in camera.size))
        rays = np.dstack([columns, rows, np.ones_like(rows)]) @ camera.axes
        _, height, z = camera.position
        to_ground = height / np.maximum(-rays[..., 1], 1e-3)
        to_backdrop = (BACKDROP_Z_M - z) / np.maximum(rays[..., 2], 1e-3)
        hits = rays * np.minimum(to_ground, to_backdrop)[..., None] + (self._start_m, height, z)
        below_top_m = BACKDROP_HEIGHT_M - hits[..., 1] + BACKDROP_Z_M - hits[..., 2]
        self._columns = (hits[..., 0] % REPEAT_M * TEXELS_PER_M).astype(np.float32)
        self._rows = np.clip(below_top_m * TEXELS_PER_M, 0, len(self._texture) - 1).astype(np.float32)

    def backdrop(self, camera_x: float) -> NDArray[np.uint8]:
        """The picture of the ground and all that lies beyond the props."""
        columns = self._columns + float(camera_x % REPEAT_M * TEXELS_PER_M)
        return cv2.remap(self._texture, columns, self._rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    def props(self, centre_x: float) -> list[Capsule]:
        """The trees and benches, each at its repeat nearest to `centre_x`. Every place has both."""
        capsules = []
        for x, prop in self._props:
            x = centre_x + (x - self._start_m - centre_x + REPEAT_M / 2) % REPEAT_M - REPEAT_M / 2
            capsules += placed(prop, np.array([x, 0, BACKDROP_Z_M - 1.6]), -np.pi / 2)
        return capsules
