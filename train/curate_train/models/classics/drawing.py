"""Rows of small pictures, for the figures of a report."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from curate_schemas.run import Strip
from curate_schemas.version import ManifestRow, Version

GAP = 3
DRAWN_SAMPLES = 3


def drawn_rows(version: Version) -> list[ManifestRow]:
    """The val sample that moves most in each of the first few classes."""
    liveliest = {row["label"]: row for row in sorted(version.rows("val"), key=lambda row: row["motion"])}
    return [liveliest[name] for name in version.record.classes if name in liveliest][:DRAWN_SAMPLES]


def sample_title(row: ManifestRow) -> str:
    return f"{row['label']}, from {Path(row['video']).name} in val"


def strip(label: str, pictures: Iterable[NDArray[np.float32]], zoom: int) -> Strip:
    """Gray pictures from 0 to 1, side by side."""
    tiles = [np.pad(each.repeat(zoom, 0).repeat(zoom, 1), ((0, 0), (0, GAP)), constant_values=0.5) for each in pictures]
    png = io.BytesIO()
    Image.fromarray((np.hstack(tiles)[:, :-GAP].clip(0, 1) * 255).round().astype(np.uint8)).save(png, "PNG")
    return Strip(label=label, png_base64=base64.b64encode(png.getvalue()).decode())
