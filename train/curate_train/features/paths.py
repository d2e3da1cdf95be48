"""Dense points followed through a sample's flow, and what lies along each path."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_train.features.flow import fine_flow, small_grays, without_camera
from curate_train.features.motion import Floats, boundaries, by_direction, gradients
from curate_train.features.views import LightExtractor

STARTS, STEPS = (0, 3), 6
MAX_PATHS = 256
# In pixels of `small_grays`: between the points, the side of a cell around a path, and the least that is movement.
SPACING, CELL, STILL = 4, 8, 0.4
# Around a path there are two cells each way and three in time.
CELLS = 2 * 2 * 3
# The columns of a path's row, in order. "place" is its middle, as fractions of the crop.
SIZES = {"place": 2, "shape": 2 * STEPS, "hog": 8 * CELLS, "hof": 9 * CELLS, "mbh x": 8 * CELLS, "mbh y": 8 * CELLS}


def _at(pictures: Floats, steps: NDArray[np.intp], points: Floats) -> Floats:
    """The nearest pixel to each point, in the picture of its step."""
    x, y = np.moveaxis(points.round().astype(int).clip(0, np.array(pictures.shape[2:0:-1]) - 1), -1, 0)
    return pictures[steps, y, x]


def _corners(gray: NDArray[np.uint8]) -> Floats:
    """The points of a grid that have texture enough to be followed."""
    texture = cv2.cornerMinEigenVal(gray, 3)
    grid = texture[SPACING // 2 :: SPACING, SPACING // 2 :: SPACING]
    return np.argwhere(grid > 0.001 * texture.max())[:, ::-1].astype(np.float32) * SPACING + SPACING // 2


def _followed(grays: NDArray[np.uint8], flow: Floats) -> tuple[NDArray[np.intp], Floats]:
    """For each path that stays in the crop: the numbers of its frames, and its point in each."""
    corners = [_corners(grays[start]) for start in STARTS]
    steps = np.repeat(STARTS, list(map(len, corners)))[:, None] + np.arange(STEPS)
    smooth = np.stack([cv2.medianBlur(field, 3) for field in flow])
    points = [np.concatenate(corners)]
    for step in steps.T[:-1]:
        points.append(points[-1] + _at(smooth, step, points[-1]))
    paths = np.stack(points, axis=1)
    # At the edge, what enters or leaves the crop has no match, and its flow is a guess.
    inside = ((paths >= CELL) & (paths < np.subtract(grays.shape[2:0:-1], CELL))).all(axis=(1, 2))
    return steps[inside], paths[inside]


def _histograms(votes: Floats, steps: NDArray[np.intp], paths: Floats) -> Floats:
    sums = np.stack([cv2.blur(each, (CELL, CELL)) for each in votes])
    around = np.array([(-CELL, -CELL), (CELL, -CELL), (-CELL, CELL), (CELL, CELL)], np.float32) / np.float32(2)
    cells = _at(sums, steps[..., None], paths[:, :, None] + around)
    counts = cells.reshape(len(paths), 3, STEPS // 3, -1).sum(axis=2).reshape(len(paths), -1).clip(0)
    return np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1e-6))


class Paths(LightExtractor):
    """A row for each path that moves against the background. The rows left over are zeros."""

    key = "paths-1"
    shape: tuple[int, ...] = (MAX_PATHS, sum(SIZES.values()))

    def __call__(self, frames: NDArray[np.uint8]) -> NDArray[np.float16]:
        grays = small_grays(frames)
        seen = fine_flow(grays)
        own = without_camera(seen)
        steps, paths = _followed(grays, seen)
        moves = _at(own, steps, paths)
        lengths = np.linalg.norm(moves, axis=-1)
        # One step that is most of a path is a point that slipped.
        kept = np.flatnonzero((lengths.max(axis=1) > STILL) & (lengths.max(axis=1) < 0.7 * lengths.sum(axis=1)))
        kept = kept[np.linspace(0, len(kept) - 1, min(len(kept), MAX_PATHS)).astype(int)]
        rows = np.zeros(self.shape, np.float16)
        if len(kept):
            still = np.linalg.norm(own, axis=-1, keepdims=True) < STILL
            hof = np.concatenate([by_direction(own), still * np.float32(0.3 * STILL)], axis=-1)
            hog, mbh_x, mbh_y = map(by_direction, (gradients(grays[:-1].astype(np.float32)), *boundaries(own)))
            place = paths[kept].mean(axis=1) / grays.shape[2:0:-1]
            shape = moves[kept].reshape(len(kept), -1) / lengths[kept].sum(axis=1, keepdims=True)
            along = [_histograms(votes, steps[kept], paths[kept]) for votes in (hog, hof, mbh_x, mbh_y)]
            rows[: len(kept)] = np.hstack([place, shape, *along])
        return rows
