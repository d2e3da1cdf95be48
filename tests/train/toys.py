"""Small versions, and a small model to train on them."""

import hashlib
from types import SimpleNamespace
from typing import ClassVar

import cv2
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
WALL = cv2.resize(np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8), (400, 400))


def moving_block(rng, rising, wall=0):
    """The two classes hold the same frames in opposite orders, so only motion tells them apart."""
    frames = np.full((10, 200, 145, 3), rng.integers(0, 90, 3), np.uint8) + wall
    colour, left, top = rng.integers(150, 256, 3), rng.integers(10, 80), rng.integers(0, 25)
    for step, frame in enumerate(frames):
        frame[top + 13 * step :][:50, left : left + 50] = colour - 3 * np.broadcast_to(wall, frame.shape)[:50, :50]
    return frames[::-1] if rising else frames


def panning(walker=False):
    frames = np.stack([WALL[:200, 4 * step :][:, :145] for step in range(10)])
    for step, frame in enumerate(frames if walker else []):
        frame[60:160, 30 + 4 * step :][:, :50] = WALL[300:, :50]
    return frames


def sample_rows(project, rng, split, count, group=None, wall=0):
    """So many samples of each class. Each is its own video, and two videos of each class make a group."""
    (project / "samples").mkdir(parents=True, exist_ok=True)
    rows = []
    for index, label in enumerate(CLASSES * count):
        jpeg = encode_filmstrip(moving_block(rng, label == "rise", wall))
        digest = hashlib.sha256(jpeg).hexdigest()
        (project / "samples" / f"{digest}.jpg").write_bytes(jpeg)
        row = dict.fromkeys(MANIFEST_COLUMNS, 0) | {"sample_id": digest[:16], "split": split, "label": label}
        row |= {"path": f"samples/{digest}.jpg", "sha256": digest, "video_hash": digest[:8], "parent_id": ""}
        rows.append(row | {"group": f"{group or split}{index // 4}", "kind": "game", "video": "<b>.mp4"})
    return rows


def freeze(folder, manifest, reserve=(), unlabelled=(), **record):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in {"manifest.csv": manifest, "reserve.csv": reserve, "unlabelled.csv": unlabelled}.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            write_table(file, MANIFEST_COLUMNS, (row.values() for row in rows))
    usual = {"name": folder.name, "content_hash": f"hash of {folder.name}", "classes": CLASSES}
    usual |= {"class_ids": dict(zip(CLASSES, (7, 3), strict=True))}
    usual |= {"sampling": Sampling(frames_per_s=8), "crop": Crop(mode="tight")}
    (folder / "version.json").write_text(VersionRecord(**usual | record).model_dump_json())


def write_version(project, train=12, val=2, test=2, reserve=1, wall=0, **record):
    """A version with so many samples of each class in each split, and `reserve` more of the first class."""
    rng = np.random.default_rng(0)
    counts = {"train": train, "val": val, "test": test}
    manifest = [row for split, count in counts.items() for row in sample_rows(project, rng, split, count, wall=wall)]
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


def write_movenet(path):
    """A .tflite file with MoveNet's inputs and outputs, which stands a fixed figure on whatever is brightest."""
    import tensorflow as tf

    figure = np.random.default_rng(0).uniform(-0.1, 0.1, (17, 2)).astype(np.float32)
    places = (np.arange(192, dtype=np.float32) + 0.5) / 192

    @tf.function(input_signature=[tf.TensorSpec((1, 192, 192, 3), tf.uint8)], autograph=False)
    def joints(picture):
        bright = tf.nn.relu(tf.reduce_max(tf.cast(picture[0], tf.float32), axis=-1) - 120) + 1e-6
        middle = [tf.reduce_sum(tf.reduce_sum(bright, axis) * places) / tf.reduce_sum(bright) for axis in (1, 0)]
        return tf.concat([tf.stack(middle) + figure, tf.fill((17, 1), 0.75)], axis=1)[None, None]

    path.write_bytes(tf.lite.TFLiteConverter.from_concrete_functions([joints.get_concrete_function()]).convert())
    return path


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


SPECK = SimpleNamespace(recogniser=lambda: Speck, in_study=False)
