"""A sample's embedding: what X-CLIP sees in it, and how it moves."""

from itertools import accumulate
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_schemas.words import SAMPLE_FRAMES
from curate_train.features.flow import sample_flow
from curate_train.features.frozen import FrozenExtractor
from curate_train.features.motion import CROP_SIZE, FIGURE_SIZE, VIGOUR_SIZE, describe_motion
from curate_train.pretrained.xclip import FRAMES, HEIGHT, WIDTH, XCLIP_VIDEO


class Part(NamedTuple):
    size: int
    # Its share of the variance that a classifier is shown.
    say: float


# In order. "video" is X-CLIP's own embedding, in the space that it shares with sentences.
PARTS = {
    "video": Part(512, 0.25),
    "patches": Part(768, 0.25),
    "crop motion": Part(CROP_SIZE, 0.25),
    "figure motion": Part(FIGURE_SIZE, 0.15),
    "vigour": Part(VIGOUR_SIZE, 0.1),
}
_ENDS = list(accumulate(part.size for part in PARTS.values()))
COLUMNS = {name: slice(end - part.size, end) for (name, part), end in zip(PARTS.items(), _ENDS, strict=True)}


def balancing_scale(variances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Factors for centred embeddings that even out each part's columns, and give the part its say."""
    scale = np.empty_like(variances)
    for name, columns in COLUMNS.items():
        deviations = np.sqrt(variances[columns].clip(1e-6))
        # Columns that hardly vary are mostly noise, and are not raised all the way.
        evened = 1 / (deviations + 0.1 * deviations.mean())
        scale[columns] = evened * np.sqrt(PARTS[name].say) / np.linalg.norm(evened * deviations)
    return scale


def shown_to_xclip(frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
    chosen = frames[np.linspace(0, SAMPLE_FRAMES - 1, FRAMES).round().astype(int)]
    return np.stack([cv2.resize(frame, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) for frame in chosen])


class Embedder(FrozenExtractor):
    key = f"{XCLIP_VIDEO.key}-motion-1"
    shape: tuple[int, ...] = (_ENDS[-1],)

    def __init__(self) -> None:
        super().__init__(XCLIP_VIDEO)

    def __call__(self, frames: NDArray[np.uint8]) -> NDArray[np.float16]:
        summary = self.forward(shown_to_xclip(frames))[0][0]
        return np.concatenate([summary, describe_motion(sample_flow(frames))]).astype(np.float16)
