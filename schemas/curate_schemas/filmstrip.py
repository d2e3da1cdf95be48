"""The stored form of a sample: its ten crops side by side in one JPEG, the earliest on the left."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from curate_schemas.errors import CurateError
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES

JPEG_QUALITY = 88


def encode_filmstrip(frames: NDArray[np.uint8]) -> bytes:
    """The JPEG of RGB frames shaped (10, 200, 145, 3)."""
    jpeg = io.BytesIO()
    Image.fromarray(np.concatenate(list(frames), axis=1)).save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return jpeg.getvalue()


def read_frames(path: Path | str) -> NDArray[np.uint8]:
    """A sample's RGB frames, shaped (10, 200, 145, 3)."""
    try:
        with Image.open(path) as image:
            strip = np.asarray(image.convert("RGB")).reshape(CROP_HEIGHT, SAMPLE_FRAMES, CROP_WIDTH, 3)
    except (OSError, ValueError) as error:
        raise CurateError(
            f"The filmstrip {path} is missing or damaged ({error}).",
            remedy="Restore it from a backup, or delete it and ingest its video again.",
        ) from error
    return np.ascontiguousarray(strip.transpose(1, 0, 2, 3))
