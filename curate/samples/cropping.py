"""From a person's boxes to the ten crops of a sample."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.picture import Geometry, Picture, resized
from curate.people.boxes import Boxes, centres, clipped, enclosing, grown, sizes
from curate.people.subject import within_reach
from curate_schemas.slicing import Crop
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, Box

CROP_SIZE = np.array([CROP_WIDTH, CROP_HEIGHT])
# To stay inside the picture, a crop may lose this share of the width or height that the movement covers.
SPARE_SHARE = 0.06


def crop_windows(boxes: Boxes, others: Boxes, content: Box, geometry: Geometry, crop: Crop) -> tuple[Box, ...]:
    """The part of the picture that a sample shows: one window, or with `tight` one for each frame.

    `boxes` are the person's ten, and `others`, shaped (people, 10, 4), everyone else's.
    """
    if crop.mode == "tight":
        windows = clipped(grown(boxes, crop.margin / 2), content)
    else:
        needed = boxes
        if crop.mode == "context":
            needed = np.concatenate([boxes, *others[within_reach(boxes, others).mean(axis=1) > 0.3]])
        # The margin comes from the person's size and not the movement's, which for a runner is far wider.
        room = np.tile(crop.margin * sizes(boxes).mean(axis=0), 2) * [-1, -1, 1, 1]
        windows = undistorted(enclosing(needed), content, geometry, room)[None]
    return tuple(map(tuple, windows.round(4).tolist()))


def undistorted(needed: Boxes, content: Box, geometry: Geometry, room: Boxes | float = 0.0) -> Boxes:
    """A window in the shape of a crop around `needed`, with `room` if there is space, and shifted into the picture.

    It reaches outside the picture only where it could not otherwise show the person.
    """
    bounds = np.array(content)
    # The size, as fractions of the picture, of a window at one source pixel to a crop pixel.
    unit = CROP_SIZE / geometry[:2]
    needed = clipped(needed, bounds)
    roomy = clipped(needed + room, bounds)
    fitting = (sizes(bounds) / unit).min()
    least = (sizes(needed) / unit * [1 - SPARE_SHARE, 1 - SPARE_SHARE / 4]).max()
    size = unit * max(min((sizes(roomy) / unit).max(), fitting), least, 1e-3)
    slack = sizes(bounds) - size
    corner = np.clip(centres(roomy) - size / 2, bounds[:2], bounds[:2] + np.maximum(slack, 0))
    corner = np.where(slack < 0, bounds[:2] + slack / 2, corner)
    return np.concatenate([corner, corner + size])


def cut_crop(picture: Picture, window: Box, content: Box) -> NDArray[np.uint8]:
    """One crop. What lies outside the picture is filled with its blurred colours, since black bars are a cue."""
    outer = np.array(window)
    inner = clipped(outer, content)
    margins = np.abs(inner - outer) / np.tile(sizes(outer), 2) * np.tile(CROP_SIZE, 2)
    left, top, right, bottom = np.minimum(margins.round(), np.tile(CROP_SIZE // 2 - 1, 2)).astype(int).tolist()
    pixels = picture.rgb((CROP_WIDTH - left - right, CROP_HEIGHT - top - bottom), tuple(inner))
    if left == top == right == bottom == 0:
        return pixels
    mirrored = cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_REFLECT)
    filled = resized(cv2.blur(resized(mirrored, (18, 25)), (5, 5)), (CROP_WIDTH, CROP_HEIGHT))
    filled[top : CROP_HEIGHT - bottom, left : CROP_WIDTH - right] = pixels
    return filled
