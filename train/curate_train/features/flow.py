"""Optical flow between a sample's frames, without the camera's own motion."""

from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

ROWS, COLUMNS = 48, 36
BORDER = 3


def sample_flow(frames: NDArray[np.uint8]) -> NDArray[np.float32]:
    """How far each cell moves right and down to the next frame, in half cells. Shaped (9, 48, 36, 2)."""
    flow = _by_cell(fine_flow(small_grays(frames)))
    return flow - _camera_motion(flow)


def small_grays(frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The frames at a pixel for each half cell."""
    return np.stack([_shrunk(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), 2) for frame in frames])


def fine_flow(grays: NDArray[np.uint8]) -> NDArray[np.float32]:
    """How far each pixel moves, the camera's motion included."""
    # One matcher cannot serve two threads.
    matcher = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    matcher.setFinestScale(0)
    matcher.setVariationalRefinementIterations(2)
    return np.stack([matcher.calc(before, after, None) for before, after in pairwise(grays)])


def without_camera(fine: NDArray[np.float32]) -> NDArray[np.float32]:
    return fine - _camera_motion(_by_cell(fine))


def _camera_motion(flow: NDArray[np.float32]) -> NDArray[np.float32]:
    # A crop's top and sides are mostly background. Its bottom often cuts through the person.
    edges = [edge.reshape(len(flow), -1, 2) for edge in (flow[:, :BORDER], flow[:, :, :BORDER], flow[:, :, -BORDER:])]
    return np.median(np.concatenate(edges, axis=1), axis=1)[:, None, None]


def _by_cell(fine: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.stack([_shrunk(field, 1) for field in fine])


def _shrunk(picture: NDArray[Any], pixels_per_cell: int) -> NDArray[Any]:
    return cv2.resize(picture, (COLUMNS * pixels_per_cell, ROWS * pixels_per_cell), interpolation=cv2.INTER_AREA)
