"""Finding the people in one picture: a quick look at all of it, and a closer one where they are small."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.glances import Glance
from curate.footage.picture import Picture, pixel_box, resized, size_with_area
from curate.footage.shots import content_box
from curate.people.boxes import Boxes, areas, clipped, enclosing, grown, overlap, share_inside, sizes
from curate.people.detectors import Detector

QUICK_PIXELS = 320 * 240
CLOSE_PIXELS = 512 * 384
# Heights in the network's pixels: below the first it misses people, and at the second it does well.
SMALL_PERSON = 56
CLEAR_PERSON = 80
# Every size that the network meets costs it a compilation, so sides are multiples of this.
SIDE_STEP = 32
# A box this many times wider than high holds someone who is lying.
LYING_SHAPE = 1.8
LOOK_BANDS = 3
LOOK_COLOURS = 64


class Detections(NamedTuple):
    boxes: Boxes
    scores: NDArray[np.float32]
    # The colours of head, trunk and legs as unit vectors, whose dot product is the likeness of two people.
    looks: NDArray[np.float32]

    def where(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Detections":
        return Detections(*(each[chosen] for each in self))


def _joined(one: Detections, other: Detections) -> Detections:
    return Detections(*(np.concatenate(pair) for pair in zip(one, other, strict=True)))


def find_people(detector: Detector, glance: Glance, known: Boxes, moving: Boxes | None) -> Detections:
    """The people at an instant. `known` are those last seen, and `moving` is what moves, if the camera does not."""
    picture = glance.picture
    content = np.array(content_box(glance.gray))
    shape = np.array(picture.geometry[:2])
    # The height that a box of the picture's whole height has in the quick look.
    quick_height = shape[1] * math.sqrt(QUICK_PIXELS / np.prod(sizes(content) * shape))

    def close_look(people: Boxes, region: Boxes) -> Detections:
        return _look(detector, picture, region, _close_pixels(people, region, content, quick_height))

    if moving is not None and len(known) and np.median(sizes(known)[:, 1]) * quick_height < SMALL_PERSON:
        # Before a still camera, whoever is new is moving, so the quick look would add nothing.
        found = close_look(known, _around(np.concatenate([known, moving]), quick_height, content))
    else:
        found = _look(detector, picture, content, QUICK_PIXELS)
        people = np.concatenate([known, found.boxes[found.scores >= detector.sure]])
        wanted = _worth_a_closer_look(people, np.empty((0, 4)) if moving is None else moving, quick_height)
        if len(wanted):
            region = _around(wanted, quick_height, content)
            close = close_look(people, region)
            # Someone whom the region's own edge cuts through is seen better in the quick look.
            inner = np.where(np.isclose(region, content), [-1, -1, 2, 2], grown(region, -0.01))
            close = close.where(share_inside(close.boxes, inner) > 0.999)
            doubled = (overlap(found.boxes[:, None], close.boxes) > 0.3).any(axis=1)
            found = _joined(close, found.where(~doubled & (share_inside(found.boxes, inner) < 0.999)))
    picture.forget_rgb()
    return found.where(distinct(found.boxes, found.scores, detector.certain))


def with_people_lying(detector: Detector, glance: Glance, found: Detections, missed: Boxes) -> Detections:
    """Detectors know people upright, so where someone who was lying is `missed`, the picture is turned on its side."""

    @cache
    def look(turns: int) -> Detections:
        return _look(detector, glance.picture, np.array(content_box(glance.gray)), QUICK_PIXELS, turns)

    widths, heights = (sizes(missed) * glance.picture.geometry[:2]).T
    for box in missed[widths > LYING_SHAPE * heights]:
        for turned in map(look, (1, 3)):
            fits = overlap(turned.boxes, box) * (turned.scores >= 0.5)
            if fits.max(initial=0) > 0.4:
                found = _joined(found, turned.where(np.array([fits.argmax()])))
                break
    return found


def _worth_a_closer_look(people: Boxes, moving: Boxes, quick_height: float) -> Boxes:
    """Small people who are all there is or who move, and small things that move where nobody was found."""
    small = sizes(people)[:, 1] * quick_height < SMALL_PERSON
    moving = moving[sizes(moving)[:, 1] * quick_height < SMALL_PERSON]
    moving = moving[~(share_inside(moving[:, None], grown(people[~small], 0.3)) > 0.3).any(axis=1)]
    if small.all():
        return np.concatenate([people, moving])
    return people[small & (share_inside(moving[:, None], people) > 0.3).any(axis=0)]


def _around(boxes: Boxes, quick_height: float, content: Boxes) -> Boxes:
    room = 0.5 * SMALL_PERSON / quick_height
    return clipped(enclosing(clipped(boxes, content)) + np.array([-room, -room, room, room]), content)


def _close_pixels(people: Boxes, region: Boxes, content: Boxes, quick_height: float) -> float:
    heights = sizes(people)[:, 1] * quick_height
    heights = heights[heights < SMALL_PERSON]
    zoom = np.clip(CLEAR_PERSON / np.median(heights), 1.5, 4) if len(heights) else 3
    return float(np.clip(QUICK_PIXELS * zoom**2 * areas(region) / areas(content), QUICK_PIXELS / 2, CLOSE_PIXELS))


def _look(detector: Detector, picture: Picture, region: Boxes, pixels: float, turns: int = 0) -> Detections:
    """`turns` are quarters, counter-clockwise."""
    if detector.side:
        size = detector.side, detector.side
    else:
        width, height = sizes(region) * picture.geometry[:2]
        width, height = size_with_area(width, height, pixels)
        size = max(2, round(width / SIDE_STEP)) * SIDE_STEP, max(2, round(height / SIDE_STEP - 0.01)) * SIDE_STEP
    rgb = picture.rgb(size, tuple(region))
    scores, boxes = (each[0] for each in detector.network(np.ascontiguousarray(np.rot90(rgb, turns))[None]))
    for _ in range(turns):
        boxes = boxes[:, [3, 0, 1, 2]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
    kept = (scores >= detector.possible) & (sizes(boxes).min(axis=1) > 0.005)
    looks = np.array([_colours(rgb, box) for box in boxes[kept]], np.float32).reshape(-1, LOOK_BANDS * LOOK_COLOURS)
    return Detections(np.tile(region[:2], 2) + boxes[kept] * np.tile(sizes(region), 2), scores[kept], looks)


def _colours(rgb: NDArray[np.uint8], box: Boxes) -> NDArray[np.float32]:
    # The sides of a box are mostly background.
    inset = 0.2 * (box[2] - box[0])
    left, top, right, bottom = pixel_box((box[0] + inset, box[1], box[2] - inset, box[3]), rgb.shape)
    colours = cv2.cvtColor(resized(rgb[top:bottom, left:right], (8, 8 * LOOK_BANDS)), cv2.COLOR_RGB2YCrCb)
    light = np.digitize(colours[..., 0], (45, 95, 160))
    red, blue = (np.digitize(colours[..., channel], (119, 128, 137)) for channel in (1, 2))
    bins = (16 * light + 4 * red + blue).reshape(LOOK_BANDS, -1) + LOOK_COLOURS * np.arange(LOOK_BANDS)[:, None]
    return np.sqrt(np.bincount(bins.ravel(), minlength=LOOK_BANDS * LOOK_COLOURS) / bins.size)


def distinct(boxes: Boxes, scores: NDArray[np.float32], certain: float) -> NDArray[np.intp]:
    """The detections that are not a double of a better one, a part of one, or a box around several."""
    overlaps, inside = overlap(boxes[:, None], boxes), share_inside(boxes[:, None], boxes)
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable").tolist():
        double = (overlaps[index, kept] > 0.6).any()
        suspect = (overlaps[index, kept] > 0.3).any() or (inside[kept, index] > 0.85).sum() >= 2
        if not (double or (suspect and scores[index] < certain)):
            kept.append(index)
    return np.array(kept, np.intp)
