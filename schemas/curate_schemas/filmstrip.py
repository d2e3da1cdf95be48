"""The stored form of a sample: its ten crops side by side in one JPEG, the earliest on the left."""

import hashlib
import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from curate_schemas.errors import CurateError, damaged
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES

JPEG_QUALITY = 88
_MEND = "`curate verify` lists all damage, and how to mend it."


def encode_filmstrip(frames: NDArray[np.uint8]) -> bytes:
    """The JPEG of RGB frames shaped (10, 200, 145, 3)."""
    jpeg = io.BytesIO()
    Image.fromarray(np.concatenate(list(frames), axis=1)).save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return jpeg.getvalue()


def filmstrip_bytes(path: Path | str, sha256: str | None = None) -> bytes:
    """A sample's JPEG, which must have this hash if one is given."""
    try:
        jpeg = Path(path).read_bytes()
    except OSError as error:
        raise damaged(f"The filmstrip {path}", _MEND, error) from error
    if sha256 and hashlib.sha256(jpeg).hexdigest() != sha256:
        raise CurateError(f"The filmstrip {path} has changed since it was made.", _MEND)
    return jpeg


def read_frames(path: Path | str, sha256: str | None = None) -> NDArray[np.uint8]:
    """A sample's RGB frames, shaped (10, 200, 145, 3). Most damage decodes without an error: only a hash shows it."""
    try:
        with JpegImageFile(io.BytesIO(filmstrip_bytes(path, sha256))) as image:
            if image.size != (SAMPLE_FRAMES * CROP_WIDTH, CROP_HEIGHT):
                raise ValueError(f"it is {image.width} x {image.height} pixels")
            strip = np.asarray(image.convert("RGB")).reshape(CROP_HEIGHT, SAMPLE_FRAMES, CROP_WIDTH, 3)
    except (OSError, ValueError, SyntaxError) as error:
        raise damaged(f"The filmstrip {path}", _MEND, error) from error
    return np.ascontiguousarray(strip.transpose(1, 0, 2, 3))
