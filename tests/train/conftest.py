import hashlib

import numpy as np
import pytest

from curate_schemas.filmstrip import encode_filmstrip
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.tables import write_table
from curate_schemas.version import MANIFEST_COLUMNS, VersionRecord, read_version

# The second is text that a page or a spreadsheet could take for something else.
CLASSES = ["rise", "=<i>fall</i>"]


def moving_block(rng, rising):
    """The two classes hold the same frames in opposite orders, so only motion tells them apart."""
    frames = np.full((10, 200, 145, 3), rng.integers(0, 90, 3), np.uint8)
    colour, left, top = rng.integers(150, 256, 3), rng.integers(10, 80), rng.integers(0, 25)
    for step, frame in enumerate(frames):
        frame[top + 13 * step :][:50, left : left + 50] = colour
    return frames[::-1] if rising else frames


def write_version(project, train=12, val=2, test=2, reserve=1):
    """A version with so many samples of each class in each split, and `reserve` more of the first class."""
    rng = np.random.default_rng(0)
    (project / "samples").mkdir(parents=True)

    def sample(split, label):
        jpeg = encode_filmstrip(moving_block(rng, rising=label == "rise"))
        digest = hashlib.sha256(jpeg).hexdigest()
        (project / "samples" / f"{digest}.jpg").write_bytes(jpeg)
        row = dict.fromkeys(MANIFEST_COLUMNS, 0) | {"sample_id": digest[:16], "split": split, "label": label}
        row |= {"path": f"samples/{digest}.jpg", "sha256": digest, "video_hash": f"{split}-video", "group": split}
        return row.values()

    counts = {"train": train, "val": val, "test": test}
    tables = {
        "manifest.csv": [sample(split, label) for split, n in counts.items() for label in CLASSES * n],
        "reserve.csv": [sample(split, "rise") for split in ("val", "test") * reserve],
    }
    folder = project / "versions" / "v1"
    folder.mkdir(parents=True)
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            write_table(file, MANIFEST_COLUMNS, rows)
    record = VersionRecord(
        name="v1",
        content_hash="abc123",
        classes=CLASSES,
        class_ids=dict(zip(CLASSES, (7, 3), strict=True)),
        sampling=Sampling(frames_per_s=8),
        crop=Crop(mode="tight"),
    )
    (folder / "version.json").write_text(record.model_dump_json())
    return read_version(project)


@pytest.fixture(scope="session")
def make_version():
    return write_version


@pytest.fixture
def tiny_version(tmp_path):
    return write_version(tmp_path / "project", train=1, val=1, test=1, reserve=0)
