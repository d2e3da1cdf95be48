"""Joints as numbers that do not depend on where a person stands, or how large they are."""

import numpy as np
from numpy.typing import NDArray

from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH
from curate_train.pretrained.movenet import EDGES, JOINTS, SEEN

Floats = NDArray[np.float32]

CROP_PIXELS = np.array([CROP_WIDTH, CROP_HEIGHT], np.float32)
FACE = slice(0, JOINTS.index("left shoulder"))
SHOULDERS = slice(FACE.stop, FACE.stop + 2)


def head_size(places: Floats) -> Floats:
    """From the middle of the face to that of the shoulders. It is one figure for all frames, which steadies it."""
    necks = places[..., FACE, :].mean(axis=-2) - places[..., SHOULDERS, :].mean(axis=-2)
    return np.median(np.linalg.norm(necks, axis=-1), axis=-1).clip(1e-3)


def describe_posture(joints: Floats) -> Floats:
    """A row for each sample of a batch shaped (samples, frames, joints, 3), in which others may follow MoveNet's.

    It holds each joint's place from the shoulders in heads, each limb's direction, and how those change.
    """
    places, trust = joints[..., :2] * CROP_PIXELS, (joints[..., 2:] / (2 * SEEN)).clip(0, 1)
    in_heads = (places - places[:, :, SHOULDERS].mean(axis=2, keepdims=True)) / head_size(places)[:, None, None, None]
    starts, ends = np.transpose(EDGES)
    limbs = in_heads[:, :, ends] - in_heads[:, :, starts]
    directions = limbs / np.linalg.norm(limbs, axis=-1, keepdims=True).clip(1e-3)
    # A head that is taken for very small must not drown the rest.
    parts = np.arcsinh(in_heads / 2) * trust, directions * np.minimum(trust[:, :, starts], trust[:, :, ends])
    posture = np.concatenate(parts, axis=2)
    described = posture, np.diff(posture, axis=1), posture.std(axis=1), trust.mean(axis=1)
    return np.concatenate([each.reshape(len(joints), -1) for each in described], axis=1)
