"""A sample's filmstrip with its skeleton, its optical flow or both drawn in."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH
from curate_train.features.flow import COLUMNS, ROWS, sample_flow
from curate_train.pretrained.movenet import EDGES, JOINTS, NAME_MOVENET, SEEN, MoveNet

# A crop is shown several times its size, where lines drawn at that size would be blurred.
ZOOM = 3
SIZE = ZOOM * CROP_WIDTH, ZOOM * CROP_HEIGHT
CELLS_PER_ARROW = 2
# Moves are drawn this many times as long as they are, and left out if the arrow is still shorter than these pixels.
ARROW_STRETCH, SHORTEST_ARROW = 2, 6
ARROW_COLOUR, OUTLINE = (255, 235, 60), (0, 0, 0)
SIDE_COLOURS = {"left": (0, 220, 255), "right": (255, 70, 200)}
MIDDLE_COLOUR = 255, 255, 255

Picture = NDArray[np.uint8]

_movenet = lru_cache(1)(MoveNet)


def overlaid(frames: NDArray[np.uint8], skeleton: bool, flow: bool, movenet: Path | None) -> bytes:
    """A JPEG."""
    pictures = [cv2.resize(frame, SIZE, interpolation=cv2.INTER_CUBIC) for frame in frames]
    if flow:
        moves = sample_flow(frames)
        # The last frame has no next, and shows how it was reached.
        for picture, each in zip(pictures, [*moves, moves[-1]], strict=True):
            _draw_flow(picture, each)
    if skeleton:
        if movenet is None:
            raise CurateError("The skeleton needs MoveNet.", f"{NAME_MOVENET} Then start the review again.")
        for picture, joints in zip(pictures, _movenet(movenet)(frames), strict=True):
            _draw_skeleton(picture, joints)
    return cv2.imencode(".jpg", cv2.cvtColor(np.hstack(pictures), cv2.COLOR_RGB2BGR))[1].tobytes()


def _draw_flow(picture: Picture, flow: NDArray[np.float32]) -> None:
    grid = COLUMNS // CELLS_PER_ARROW, ROWS // CELLS_PER_ARROW
    half_cell = np.divide(SIZE, (2 * COLUMNS, 2 * ROWS))
    arrows = cv2.resize(flow, grid, interpolation=cv2.INTER_AREA) * half_cell * ARROW_STRETCH
    places = np.argwhere(np.linalg.norm(arrows, axis=2) >= SHORTEST_ARROW)
    starts = (places[:, ::-1] + 0.5) * SIZE / grid
    lines = np.stack([starts, starts + arrows[tuple(places.T)]], axis=1).round().astype(int).tolist()
    for colour, width in ((OUTLINE, 3), (ARROW_COLOUR, 1)):
        for start, end in lines:
            cv2.arrowedLine(picture, start, end, colour, width, cv2.LINE_AA, tipLength=0.25)


def _draw_skeleton(picture: Picture, joints: NDArray[np.float32]) -> None:
    points = (joints[:, :2] * SIZE).round().astype(int).tolist()
    for start, end in EDGES:
        if min(joints[start, 2], joints[end, 2]) >= SEEN:
            side, other_side = (JOINTS[joint].split()[0] for joint in (start, end))
            colour = SIDE_COLOURS[side] if side == other_side else MIDDLE_COLOUR
            cv2.line(picture, points[start], points[end], OUTLINE, 6, cv2.LINE_AA)
            cv2.line(picture, points[start], points[end], colour, 3, cv2.LINE_AA)
