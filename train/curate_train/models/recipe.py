"""How a network is fitted."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    # "sgd" has Nesterov momentum of 0.9 and a steady rate. "adamw" warms up for an epoch, then follows a cosine.
    optimiser: Literal["sgd", "adamw"]
    rate: float
    loss: Literal["squared-error", "cross-entropy"]
    batch: int
    epochs: int
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    # Fitting stops after this many epochs without a lower val loss. None runs them all.
    patience: int | None = None


# What the original study published for its VGG16 model.
STUDY_VGG16 = Recipe("sgd", rate=1e-4, loss="squared-error", batch=10, epochs=10)
