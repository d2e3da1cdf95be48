"""Small versions, and a small model to train on them."""

import hashlib
from types import SimpleNamespace
from typing import ClassVar

import numpy as np

from curate_schemas.filmstrip import encode_filmstrip
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.tables import write_table
from curate_schemas.version import MANIFEST_COLUMNS, VersionRecord, read_version
from curate_schemas.words import SPLITS
from curate_train.models.network import NetworkRecogniser
from curate_train.models.recipe import Cost, tuned

# The second is text that a page or a spreadsheet could take for something else.
CLASSES = ["rise", "=<i>fall</i>"]


def moving_block(rng, rising):
    """The two classes hold the same frames in opposite orders, so only motion tells them apart."""
    frames = np.full((10, 200, 145, 3), rng.integers(0, 90, 3), np.uint8)
    colour, left, top = rng.integers(150, 256, 3), rng.integers(10, 80), rng.integers(0, 25)
    for step, frame in enumerate(frames):
        frame[top + 13 * step :][:50, left : left + 50] = colour
    return frames[::-1] if rising else frames


def sample_rows(project, rng, split, count, group=None):
    """So many samples of each class. Each is its own video, and two videos of each class make a group."""
    (project / "samples").mkdir(parents=True, exist_ok=True)
    rows = []
    for index, label in enumerate(CLASSES * count):
        jpeg = encode_filmstrip(moving_block(rng, rising=label == "rise"))
        digest = hashlib.sha256(jpeg).hexdigest()
        (project / "samples" / f"{digest}.jpg").write_bytes(jpeg)
        row = dict.fromkeys(MANIFEST_COLUMNS, 0) | {"sample_id": digest[:16], "split": split, "label": label}
        row |= {"path": f"samples/{digest}.jpg", "sha256": digest, "video_hash": digest[:8], "parent_id": ""}
        rows.append(row | {"group": f"{group or split}{index // 4}", "kind": "game", "video": "<b>.mp4"})
    return rows


def freeze(folder, manifest, reserve=(), **record):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in {"manifest.csv": manifest, "reserve.csv": reserve}.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            write_table(file, MANIFEST_COLUMNS, (row.values() for row in rows))
    usual = {"name": folder.name, "content_hash": f"hash of {folder.name}", "classes": CLASSES}
    usual |= {"class_ids": dict(zip(CLASSES, (7, 3), strict=True))}
    usual |= {"sampling": Sampling(frames_per_s=8), "crop": Crop(mode="tight")}
    (folder / "version.json").write_text(VersionRecord(**usual | record).model_dump_json())


def write_version(project, train=12, val=2, test=2, reserve=1, **record):
    """A version with so many samples of each class in each split, and `reserve` more of the first class."""
    rng = np.random.default_rng(0)
    counts = {"train": train, "val": val, "test": test}
    manifest = [row for split, count in counts.items() for row in sample_rows(project, rng, split, count)]
    spare = [row for split in ("val", "test") for row in sample_rows(project, rng, split, reserve)[::2]]
    freeze(project / "versions" / "v1", manifest, spare, **record)
    return read_version(project)


def write_folds(project):
    """A version of three groups, each of which is test in one fold."""
    rng, folder = np.random.default_rng(0), project / "versions" / "v1"
    groups = [sample_rows(project, rng, "", 2, group=name) for name in "abc"]
    for fold in (3, 2, 1):
        rows = [row | {"split": split} for step, split in enumerate(SPLITS) for row in groups[(fold + step) % 3]]
        freeze(folder / "folds" / str(fold), rows, name="v1", folds=3, fold=fold)
    freeze(folder, rows, folds=3)
    return read_version(project)


class Speck(NetworkRecogniser):
    """The least network that learns the two classes, for tests of what all networks share."""

    RECIPES: ClassVar = {"tuned": tuned(epochs=4, rate=0.02, batch=8, patience=3)}
    COSTS: ClassVar = {"tuned": Cost(0, 0.01, 0.001)}
    mixed_precision = False

    def prepare(self, frames):
        grid = frames[::3, 10::20, 10::20].mean(axis=-1, keepdims=True, dtype=np.float32) / 255
        return grid - grid.min()

    def build(self):
        from curate_train.backend import keras

        maps = keras.Input((4, 10, 7, 1))
        x = keras.layers.Flatten()(keras.ops.mean(keras.layers.Identity(name="maps")(maps), axis=3))
        logits = keras.layers.Dense(len(self.classes), name="logits")(keras.layers.Dropout(0.1)(x * 4))
        return keras.Model(maps, keras.layers.Softmax(dtype="float32")(logits))


SPECK = SimpleNamespace(recogniser=lambda: Speck, in_study=False, summary="")
