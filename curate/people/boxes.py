"""Geometry of boxes, as arrays whose last axis is x1, y1, x2, y2."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.floating[Any]]


def sizes(boxes: Boxes) -> Boxes:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Boxes) -> Boxes:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def areas(boxes: Boxes) -> Boxes:
    sides = sizes(boxes)
    return sides[..., 0] * sides[..., 1]


def shared_areas(one: Boxes, other: Boxes) -> Boxes:
    sides = np.maximum(np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2]), 0)
    return sides[..., 0] * sides[..., 1]


def overlap(one: Boxes, other: Boxes) -> Boxes:
    """Intersection over union. Pass `one[:, None]` to get every pair."""
    shared = shared_areas(one, other)
    return shared / np.maximum(areas(one) + areas(other) - shared, 1e-12)


def share_inside(one: Boxes, other: Boxes) -> Boxes:
    """How much of `one` lies in `other`."""
    return shared_areas(one, other) / np.maximum(areas(one), 1e-12)


def grown(boxes: Boxes, share: float) -> Boxes:
    """With this share of the size added on every side."""
    room = share * sizes(boxes)
    return np.concatenate([boxes[..., :2] - room, boxes[..., 2:] + room], axis=-1)


def enclosing(boxes: Boxes) -> Boxes:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def clipped(boxes: Boxes, bounds: Any) -> Boxes:
    return np.clip(boxes, np.tile(bounds[:2], 2), np.tile(bounds[2:], 2))
