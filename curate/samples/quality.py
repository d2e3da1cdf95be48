"""How well a sample shows its person."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.catalog.samples import POOR_QUALITY
from curate.people.boxes import Boxes, share_inside, sizes
from curate_schemas.words import Box

EDGE = 0.01


def judge(
    frames: NDArray[np.uint8], instants: NDArray[np.void], windows: Boxes, content: Box, source_height: int
) -> tuple[float, str]:
    """A quality from 0 to 1, which is that of the worst aspect, and the names of the aspects that are poor."""
    boxes = instants["box"]
    # A waist-up shot is a usual way to frame someone, so the bottom edge does not count.
    at_edge = (np.abs(boxes - content) < EDGE)[:, :3].mean(axis=0)
    slim = np.clip(sizes(boxes)[:, 0] / np.maximum(sizes(boxes)[:, 1], 1e-6) / 0.3, 0, 1).mean()
    shown = share_inside(boxes, windows[0]).mean() if len(windows) == 1 else 1
    aspects = {
        "cut-off": min(1 - max(at_edge[[0, 2]]) * (1 - 0.65 * slim) - 0.15 * at_edge[1], 2 * shown - 1),
        "small": sizes(boxes)[:, 1].mean() * source_height / 80,
        "blurred": _sharpness(frames[2::5]) / 0.3,
        "identity": min(1 - np.quantile(instants["doubt"], 0.7) * 0.7, instants["confidence"].mean() + 0.1),
    }
    quality = round(float(np.clip(min(aspects.values()), 0, 1)), 3)
    return quality, " ".join(name for name, score in aspects.items() if score < POOR_QUALITY)


def _sharpness(frames: NDArray[np.uint8]) -> float:
    """Fine detail over coarse detail, which does not depend on contrast."""
    gray = cv2.cvtColor(np.concatenate(list(frames)), cv2.COLOR_RGB2GRAY)
    half = cv2.pyrDown(gray)
    fine, coarse = (cv2.norm(cv2.Laplacian(each, cv2.CV_16S)) / each.size**0.5 for each in (half, cv2.pyrDown(half)))
    return float(fine / max(coarse, 1e-6)) ** 2
