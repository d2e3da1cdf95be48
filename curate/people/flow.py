"""Motion between two instants: of the camera, of what is left after that, and of boxes."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.picture import resized
from curate.people.boxes import Boxes, centres, sizes

Gray = NDArray[np.uint8]

CHANGE_CELL = 4
# Brightness levels: less than the first is compression noise, and more than the second is something moving.
NOISE_LEVEL = 3
MOVING_LEVEL = 14
_FLOW = {"winSize": (11, 11), "maxLevel": 3, "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)}


def _grid(across: NDArray[np.float64], down: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)


_ON_PICTURE = _grid(np.linspace(0.06, 0.94, 7), np.linspace(0.15, 0.85, 4))
# Head and trunk move with the person. Legs swing, and the rest of a box is background.
_ON_PERSON = _grid(np.linspace(0.3, 0.7, 4), np.linspace(0.12, 0.65, 5))


class Stir(NamedTuple):
    """What changed since the instant before."""

    # How far the background moved, as fractions of the picture.
    pan: NDArray[np.float64]
    # The change of brightness that the pan does not explain, in cells.
    change: Gray
    repeated: bool


def _points_moved(before: Gray, after: Gray, points: NDArray[np.float64]) -> tuple[NDArray[np.float32], ...]:
    """Each point's shift in pixels, and how unlike its surroundings are after it (infinite where it was lost)."""
    start = points.astype(np.float32)
    end, found, errors = cv2.calcOpticalFlowPyrLK(before, after, start, None, **_FLOW)
    return end - start, np.where(found.ravel(), errors.ravel(), np.inf)


def stir_between(before: Gray, after: Gray) -> Stir:
    height, width = after.shape
    cells = max(1, width // CHANGE_CELL), max(1, height // CHANGE_CELL)
    difference = cv2.absdiff(before, after)
    change = resized(difference, cells)
    repeated = int(change.max()) <= NOISE_LEVEL
    pan = np.zeros(2)
    # A camera that moves changes most of the picture's edges, and this is far cheaper to test than to measure.
    if np.count_nonzero(change > NOISE_LEVEL) > 0.15 * change.size:
        shifts, errors = _points_moved(before, after, _ON_PICTURE * (width, height))
        if (found := np.isfinite(errors)).sum() >= 6:
            pan = np.median(shifts[found], axis=0)
            matrix = np.array([[1, 0, pan[0]], [0, 1, pan[1]]])
            aligned = cv2.warpAffine(before, matrix, (width, height), after.copy(), borderMode=cv2.BORDER_TRANSPARENT)
            change = resized(cv2.absdiff(aligned, after), cells)
    return Stir(pan / (width, height), change, repeated)


def moving_things(stir: Stir) -> Boxes | None:
    """Boxes around what moves, or None when so much does that it is the camera or the light."""
    moving = (stir.change > MOVING_LEVEL).astype(np.uint8)
    if np.abs(stir.pan).max() > 0.002 or moving.mean() > 0.08:
        return None
    joined = cv2.morphologyEx(moving, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    left, top, width, height, area = cv2.connectedComponentsWithStats(joined)[2][1:].T
    # A clock's digits are wider than high.
    upright = (area >= 3) & (height >= np.maximum(3, 0.7 * width))
    return np.stack([left, top, left + width, top + height], axis=1)[upright] / np.tile(moving.shape[::-1], 2)


def carry_boxes(before: Gray, after: Gray, boxes: Boxes) -> tuple[Boxes, NDArray[np.bool_]]:
    """Where the people in these boxes are an instant later, and for whom that can be trusted."""
    if len(boxes) == 0:
        return boxes, np.zeros(0, bool)
    scale = np.array(after.shape[::-1])
    points = (boxes[:, None, :2] + _ON_PERSON * sizes(boxes)[:, None]) * scale
    shifts, errors = _points_moved(before, after, points.reshape(-1, 2))
    shifts, errors = shifts.reshape(points.shape), errors.reshape(points.shape[:2])
    found = np.isfinite(errors)
    # The shift that most other points agree with, which a median blurs where half of them lie on the background.
    reach = np.maximum(1.0, 0.04 * np.sqrt(np.prod(sizes(boxes) * scale, axis=1)))[:, None, None]
    agree = (np.abs(shifts[:, :, None] - shifts[:, None]).max(axis=-1) < reach) & found[:, None] & found[:, :, None]
    voters = agree[np.arange(len(boxes)), agree.sum(axis=2).argmax(axis=1)]
    votes = voters.sum(axis=1)
    shift = (np.where(voters[..., None], shifts, 0).sum(axis=1) / np.maximum(votes, 1)[:, None]) / scale
    moved = boxes + np.tile(shift, 2)
    in_view = (np.abs(centres(moved) - 0.5) < 0.5).all(axis=1)
    return moved, (votes >= 0.3 * len(_ON_PERSON)) & in_view
