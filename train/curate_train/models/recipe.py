"""How a network is fitted, and what that costs."""

import math
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    # "sgd" has Nesterov momentum of 0.9 and a steady rate. "adamw" warms up for an epoch, then follows a cosine.
    # "ridge" is solved exactly on all of train, under a lighter penalty at each epoch; it has no rate or batch.
    optimiser: Literal["sgd", "adamw", "ridge"]
    loss: Literal["squared-error", "cross-entropy"]
    epochs: int
    rate: float = 0.0
    batch: int = 0
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    # Fitting stops after this many epochs without a lower val loss. None runs them all.
    patience: int | None = None
    # Whether confidence is afterwards scaled to match how often the model is right on val.
    calibrated: bool = False

    def rate_at(self, epochs_done: float) -> float:
        if self.optimiser == "sgd":
            return self.rate
        warm_up = min(1.0, self.epochs / 4)
        if epochs_done < warm_up:
            return self.rate * (0.1 + 0.9 * epochs_done / warm_up)
        return self.rate * (1 + math.cos(math.pi * (epochs_done - warm_up) / (self.epochs - warm_up))) / 2


@dataclass(frozen=True)
class Cost:
    """Roughly what one sample takes, on one core with bfloat16."""

    # To compute its cached features, to pass it through an epoch, and to predict it from those features.
    features_s: float
    epoch_s: float
    predict_s: float
    # What it adds to the memory that a batch needs.
    megabytes: float = 1.0
    # Once for each fitting, on any device.
    start_s: float = 15.0


def tuned(epochs: int, rate: float, batch: int, patience: int) -> Recipe:
    """What our recipes for the study's models share."""
    return Recipe(
        "adamw",
        "cross-entropy",
        epochs,
        rate,
        batch,
        weight_decay=0.05,
        label_smoothing=0.1,
        patience=patience,
        calibrated=True,
    )


# What the original study published for its VGG16 model.
STUDY_VGG16 = Recipe("sgd", "squared-error", epochs=10, rate=1e-4, batch=10)
