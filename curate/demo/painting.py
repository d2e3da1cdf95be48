"""A camera, and shaded capsules painted through it with a depth buffer. Units are metres and y is up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]
Colour = tuple[int, int, int]

NEAREST_M = 1.0
_RING = np.array([(np.cos(turn), 0, np.sin(turn)) for turn in np.arange(10) * np.pi / 5])


class Capsule(NamedTuple):
    """A rod with round ends. `breadth` widens it in one direction, as a chest is wider than it is deep."""

    start: ArrayLike
    end: ArrayLike
    start_radius: float
    end_radius: float
    colour: Colour
    breadth: ArrayLike = (0, 0, 0)


@dataclass(frozen=True)
class Camera:
    position: Vector
    axes: Vector  # rows: right, down, ahead
    focal_px: float
    size: tuple[int, int]

    def project(self, points: ArrayLike) -> Vector:
        """Column, row and depth of each point."""
        seen = (np.asarray(points) - self.position) @ self.axes.T
        seen[..., :2] *= self.focal_px / np.maximum(seen[..., 2:], NEAREST_M)
        seen[..., :2] += np.array(self.size) / 2
        return seen


def _on_screen(capsules: Sequence[Capsule], camera: Camera) -> tuple[Vector, Vector, Vector, Vector]:
    """Each capsule's projected ends, their radii and its breadth in pixels, and the box around it."""
    ends = camera.project(np.array([(capsule.start, capsule.end) for capsule in capsules]))
    px_per_m = camera.focal_px / np.maximum(ends[..., 2], NEAREST_M)
    radii = px_per_m * [(capsule.start_radius, capsule.end_radius) for capsule in capsules]
    breadths = np.array([capsule.breadth for capsule in capsules]) @ camera.axes.T * px_per_m[:, :1]
    reach = np.hypot(radii[..., None], breadths[:, None, :2])
    boxes = np.hstack([(ends[..., :2] - reach).min(axis=1), (ends[..., :2] + reach).max(axis=1)])
    return ends, radii, breadths, boxes


def bounding_box(capsules: Sequence[Capsule], camera: Camera) -> Vector:
    """x1, y1, x2, y2 as fractions of the picture, hidden parts included."""
    boxes = _on_screen(capsules, camera)[3] / np.tile(camera.size, 2)
    return np.clip([*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)], 0, 1)


def cast_shadows(frame: NDArray[np.uint8], capsules: Sequence[Capsule], camera: Camera, sun: Vector) -> None:
    """Darken the ground where the capsules hide the sun."""
    ends = np.array([(capsule.start, capsule.end) for capsule in capsules], float)
    radii = np.array([(capsule.start_radius, capsule.end_radius) for capsule in capsules])
    grounded = ends - ends[..., 1:2] * sun / sun[1]
    outlines = camera.project(grounded[:, :, None] + 1.2 * radii[..., None, None] * _RING)
    light = np.full(frame.shape[:2], 255, np.uint8)
    for outline in outlines[outlines[..., 2].min(axis=(1, 2)) > NEAREST_M]:
        cv2.fillConvexPoly(light, cv2.convexHull(outline[..., :2].reshape(-1, 2).astype(np.int32)), 175)
    cv2.multiply(frame, cv2.cvtColor(cv2.blur(light, (5, 3)), cv2.COLOR_GRAY2RGB), frame, 1 / 255)


def paint(frame: NDArray[np.uint8], capsules: Sequence[Capsule], camera: Camera, sun: Vector) -> None:
    """Draw the capsules over the frame, lit from the direction `sun`."""
    ends, radii, breadths, boxes = _on_screen(capsules, camera)
    windows = np.clip(np.add(boxes, (-1, -1, 2, 2)), 0, np.tile(camera.size, 2)).astype(int)
    columns, rows = (np.arange(length, dtype=np.float32) + 0.5 for length in camera.size)
    nearest = np.full(frame.shape[:2], np.inf, np.float32)
    sun_x, sun_y, _ = camera.axes @ sun
    lighting = np.array([0.36 * sun_x, 0.36 * sun_y, 0.34, 0.64])
    # Far ones go first, so that a soft edge blends with what is really behind it.
    for index in np.argsort(-ends[..., 2].mean(axis=1), kind="stable"):
        left, top, right, bottom = windows[index].tolist()
        (x0, y0, z0), (x1, y1, z1) = ends[index].tolist()
        if left == right or top == bottom or min(z0, z1) < NEAREST_M:
            continue
        (r0, r1), (broad_x, broad_y, broad_z) = radii[index].tolist(), breadths[index].tolist()
        x, y = columns[left:right] - x0, rows[top:bottom, None] - y0
        length_squared = (x1 - x0) ** 2 + (y1 - y0) ** 2 + 1e-6
        along = (x * ((x1 - x0) / length_squared) + y * ((y1 - y0) / length_squared)).clip(0, 1)
        radius = r0 + along * (r1 - r0)
        normal_x = (x - along * (x1 - x0)) / (radius * (1 + (broad_x / r0) ** 2) ** 0.5)
        normal_y = (y - along * (y1 - y0)) / (radius * (1 + (broad_y / r0) ** 2) ** 0.5)
        off_axis = normal_x * normal_x + normal_y * normal_y
        normal_z = np.sqrt(np.maximum(1 - off_axis, 0))
        bulge_m = (1 + (broad_z / r0) ** 2) ** 0.5 * z0 / camera.focal_px
        depth = z0 + along * (z1 - z0) - normal_z * radius * bulge_m
        window = np.s_[top:bottom, left:right]
        cover = ((1 - off_axis) * radius * 0.5 + 0.5).clip(0, 1) * (depth < nearest[window])
        np.copyto(nearest[window], depth, where=cover > 0.5)
        normals = cv2.merge((normal_x, normal_y, normal_z))
        shaded = cv2.convertScaleAbs(cv2.transform(normals, np.outer(capsules[index].colour, lighting)))
        frame[window] = cv2.blendLinear(shaded, frame[window], cover, 1 - cover)
