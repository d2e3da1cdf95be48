"""DETR-R50 as a detector of people."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_train.pretrained.runtime import Network, load_frozen
from curate_train.pretrained.weights import Weights

# RGB frames (N, H, W, 3) in; scores (N, K) and boxes (N, K, 4), as x1, y1, x2, y2 fractions, out.
Detector = Callable[[NDArray[np.uint8]], tuple[NDArray[np.float32], NDArray[np.float32]]]

PERSON = 1
CELL_PIXELS = 32
WAVES = 64
RANGES = Path(__file__).with_name("detr_ranges.json")


def _build(path: Path) -> Any:
    from curate_train.pretrained.detr_network import build_detr

    return build_detr(path)


def _quantise(graph: Any, weight_bits: int) -> None:
    from curate_train.pretrained.quantising import quantise

    quantise(graph, json.loads(RANGES.read_bytes()), weight_bits)


DETR = Network(
    Weights(
        "facebook/detr-resnet-50",
        revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
        sha256="830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
        megabytes=167,
    ),
    _build,
    graph="people-2",
    quantise=_quantise,
)


@lru_cache(maxsize=32)
def cell_positions(height: int, width: int) -> NDArray[np.float32]:
    """The sines and cosines that tell DETR where each cell of a picture lies, shaped (1, cells, 256)."""

    def along(pixels: int) -> NDArray[np.float64]:
        cells = -(-pixels // CELL_PIXELS)
        angles = np.outer(np.arange(1, cells + 1) * 2 * np.pi / cells, 1e-4 ** (np.arange(WAVES) / WAVES))
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(cells, -1)

    grid = np.concatenate(np.broadcast_arrays(along(height)[:, None], along(width)[None]), axis=-1)
    return grid.reshape(1, -1, 4 * WAVES).astype(np.float32)


def load_detr(streams: int = 1) -> Detector:
    """A detector for frames of any size, which `streams` threads can call at once."""
    network = load_frozen(DETR, streams)

    def detect(frames: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        logits, boxes = network(frames, cell_positions(*frames.shape[1:3]))
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        centres, halves = boxes[..., :2], boxes[..., 2:] / 2
        corners = np.concatenate([centres - halves, centres + halves], axis=-1)
        return odds[..., PERSON] / odds.sum(axis=-1), corners.clip(0, 1)

    return detect
