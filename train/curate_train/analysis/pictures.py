"""Filmstrips as pictures that a page can hold inside itself."""

import base64
import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES

SHOWN_SIZE = (96 * SAMPLE_FRAMES, 132)
GLOW = np.array([255, 90, 0])


def inline_filmstrip(path: Path, heat: NDArray[np.float32] | None = None) -> str | None:
    """A data URL, lit up where `heat` is high. None if the filmstrip is not here, as for a run from elsewhere."""
    try:
        frames = read_frames(path)
    except CurateError:
        return None
    if heat is not None:
        grids = [Image.fromarray(grid).resize((CROP_WIDTH, CROP_HEIGHT), Image.Resampling.BICUBIC) for grid in heat]
        share = 0.75 * np.array(grids).clip(0, 1)[..., None]
        frames = ((1 - share) * frames.mean(axis=-1, keepdims=True) + share * GLOW).astype(np.uint8)
    jpeg = io.BytesIO()
    Image.fromarray(np.concatenate(list(frames), axis=1)).resize(SHOWN_SIZE).save(jpeg, "JPEG", quality=70)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
