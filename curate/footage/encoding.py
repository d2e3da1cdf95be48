"""Writing video that a browser plays: H.264 in yuv420p, with even sides."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray


def write_mp4(
    target: Path | BinaryIO, frames: Iterable[NDArray[np.uint8]], fps: float, *, crf: int = 21, preset: str = "veryfast"
) -> None:
    """Encode RGB frames of one size. An odd side grows by one repeated pixel. A lower `crf` keeps more detail."""
    with av.open(target, "w", format="mp4") as container:
        # These two make the bytes repeatable, which x264's AVX-512 code is not. One thread is also faster on a clip.
        options = {"crf": str(crf), "preset": preset, "threads": "1", "x264-params": "cpu-independent=1"}
        stream = container.add_stream("libx264", rate=Fraction(fps).limit_denominator(1001), options=options)
        stream.cctx.pix_fmt = "yuv420p"
        for index, pixels in enumerate(frames):
            height, width = pixels.shape[:2]
            if index == 0:
                stream.cctx.width, stream.cctx.height = width + width % 2, height + height % 2
            even = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(even, format="rgb24")))
        container.mux(stream.encode())
