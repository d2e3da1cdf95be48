"""For each split, SPLIT_x.npy shaped N x 10 x H x W x C, and SPLIT_y.npy with each sample's line in classes.txt."""

import math
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

import numpy as np

from curate.exchange.shipment import Shipment
from curate_schemas.errors import CurateError
from curate_schemas.version import ManifestRow
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES

LOADING = """\
import numpy as np
x = np.load(f"{root}/train_x.npy", mmap_mode="r")
y = np.load(f"{root}/train_y.npy")
classes = open(f"{root}/classes.txt", encoding="utf-8").read().splitlines()
"""


def write(shipment: Shipment) -> None:
    shape = (SAMPLE_FRAMES, CROP_HEIGHT, CROP_WIDTH, 1 if shipment.gray else 3)
    needed, free = shipment.sizes.total() * math.prod(shape), shutil.disk_usage(shipment.out).free
    if needed > free:
        raise CurateError(
            f"The arrays need {needed / 1e6:,.0f} MB, and the disk has {free / 1e6:,.0f} MB free.",
            remedy="Export to another disk, or use --gray or --format tfrecord, which are smaller.",
        )
    with ExitStack() as files:
        # Appending, and not filling a memory map, keeps the pages out of this process's memory.
        def array(name: str, dtype: str, *shape: int) -> BinaryIO:
            file = files.enter_context((shipment.out / name).open("wb"))
            np.lib.format.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": shape})
            return file

        pixels = {split: array(f"{split}_x.npy", "|u1", size, *shape) for split, size in shipment.sizes.items()}
        labels = {split: array(f"{split}_y.npy", "<i8", size) for split, size in shipment.sizes.items()}

        def appended() -> Iterator[tuple[ManifestRow, str]]:
            for row, frames in shipment.each(shipment.frames):
                pixels[row["split"]].write(frames.data)
                labels[row["split"]].write(shipment.label_ids[row["label"]].to_bytes(8, "little"))
                yield row, f"{row['split']}_x.npy"

        shipment.write_manifest(appended())
