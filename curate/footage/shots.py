"""Cuts, fades and black bars."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.footage.glances import Glance
from curate.footage.picture import pixel_box
from curate_schemas.words import WHOLE, Box

# How many instants on each side a change is compared with.
NEIGHBOURS = 3
CUT_CHANGE = 0.3
# A cut is this many times the change around it. In fast action no change could be, and this much more is enough.
CUT_PEAK, CUT_RISE = 2.5, 0.35
BAR_BRIGHTNESS = 20
# A dark scene that is filmed has noise above this.
PURE_BLACK = 3


def _change(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> float:
    """How unlike two thumbnails are, from 0 to 1, allowing for a moving camera and a change of light."""
    left, top, right, bottom = pixel_box(content_box(np.maximum(before, after)), before.shape)
    before, after = before[top:bottom, left:right], after[top:bottom, left:right]
    down, across = max(1, len(after) // 8), max(1, after.shape[1] // 8)
    return 1 - max(0.0, float(cv2.matchTemplate(before, after[down:-down, across:-across], cv2.TM_CCOEFF_NORMED).max()))


def with_cuts(glances: Iterable[Glance]) -> Iterator[Glance]:
    """The same glances, with `after_cut` set where the picture changes at once and stays changed."""
    window: deque[tuple[Glance, float] | None] = deque([None] * (2 * NEIGHBOURS + 1), 2 * NEIGHBOURS + 1)
    for glance in chain(glances, [None] * NEIGHBOURS):
        last = window[-1]
        window.append((glance, _change(last[0].thumb, glance.thumb) if last else 0.0) if glance else None)
        if centre := window[NEIGHBOURS]:
            centre[0].after_cut = centre[1] > CUT_CHANGE and _is_cut(list(window))
            yield centre[0]


def _is_cut(window: Sequence[tuple[Glance, float] | None]) -> bool:
    earlier, before, centre, after = window[NEIGHBOURS - 2 : NEIGHBOURS + 2]
    assert before and centre
    usual = float(np.median([each[1] for each in window if each and each is not centre]))
    if centre[1] < min(CUT_PEAK * usual, usual + CUT_RISE):
        return False
    # A flash, or someone passing the lens, is over at once.
    across = [(before, after), (earlier, centre)]
    return all(_change(one[0].thumb, other[0].thumb) > CUT_CHANGE for one, other in across if one and other)


def faded(contrasts: NDArray[np.float64], *, from_blank: bool, into_blank: bool) -> NDArray[np.bool_]:
    """Which instants of a shot belong to a fade from or into a blank picture."""

    def rising(values: NDArray[np.float64]) -> NDArray[np.bool_]:
        # The climb may pause for an instant, where a slow source repeats a frame.
        steps = np.append(values[2:] > 1.03 * values[:-2], [False, False])[: len(values)]
        top = int(np.argmin(steps))
        return (np.arange(len(values)) < top) & (values < 0.85 * values[top]) & (values[0] < 0.5 * values[top])

    return (rising(contrasts) & from_blank) | (rising(contrasts[::-1])[::-1] & into_blank)


def is_black_around(brightest: NDArray[np.uint8], content: Box) -> bool:
    """Whether what lies outside the box is certainly bars, and not just dark."""
    outside = np.ones(brightest.shape, bool)
    left, top, right, bottom = pixel_box(content, brightest.shape)
    outside[top:bottom, left:right] = False
    return not outside.any() or bool(np.median(brightest[outside]) <= PURE_BLACK)


def content_box(brightest: NDArray[np.uint8]) -> Box:
    """The picture without its black bars, given each pixel's highest brightness."""
    lit = brightest > BAR_BRIGHTNESS
    bars = []
    for axis in (0, 1):
        # A logo or a subtitle lights only a small part of a bar's line.
        shares = lit.mean(axis=axis)
        lines = np.flatnonzero(shares > 0.35 * shares.max())
        if len(lines) == 0:
            return WHOLE
        sides = np.array([lines[0], len(shares) - 1 - lines[-1]])
        # Bars come in pairs, so what is dark on one side alone is the scene.
        sides = np.minimum(sides, sides.min() + round(0.03 * len(shares)))
        # The line at a bar's edge is half dark.
        bars.append(np.minimum((sides + (sides > 0)) / len(shares), 0.4).tolist())
    (left, right), (top, bottom) = bars
    return left, top, 1 - right, 1 - bottom
