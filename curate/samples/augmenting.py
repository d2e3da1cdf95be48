"""Augmented copies of a sample. One draw serves all ten frames, so a copy moves as its parent does."""

import os

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_schemas.versioning import Augmentation

# Albumentations asks a server for its latest release when it is imported.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import albumentations


def augment(frames: NDArray[np.uint8], settings: Augmentation, seed: int) -> NDArray[np.uint8]:
    """A copy of frames shaped (10, 200, 145, 3). The same seed gives the same pixels."""
    shift, scale, rotate, colour = settings.shift, settings.scale, settings.rotate, settings.colour
    effects = [
        albumentations.HorizontalFlip(p=settings.flip),
        albumentations.Affine(
            translate_percent={"x": (-shift, shift), "y": (-shift, shift)},
            scale=(1 - scale, 1 + scale),
            keep_ratio=True,
            rotate=(-rotate, rotate),
            # A mirrored edge would add a second, ghostly person, and a black one would mark every copy.
            border_mode=cv2.BORDER_REPLICATE,
            p=float(any((shift, scale, rotate))),
        ),
        albumentations.ColorJitter(colour, colour, colour, hue=colour / 8, p=float(colour > 0)),
        albumentations.CoarseDropout(
            num_holes_range=(1, 1),
            hole_height_range=(0.1, 0.25),
            hole_width_range=(0.15, 0.35),
            fill=tuple(frames[0].mean(axis=(0, 1)).round().tolist()),
            p=settings.occlusion,
        ),
        albumentations.GaussianBlur(sigma_limit=(0.6, 1.5), p=settings.blur),
        albumentations.GaussNoise(std_range=(0.01, 0.04), p=settings.noise),
        albumentations.ImageCompression(quality_range=(25, 60), p=settings.compression),
    ]
    # With one seed for all, the effects would draw the same numbers, and so come and go together.
    for effect, own_seed in zip(effects, np.random.SeedSequence(seed).generate_state(len(effects)), strict=True):
        effect.set_random_seed(int(own_seed))
        frames = effect(images=frames)["images"]
    return np.ascontiguousarray(frames)
