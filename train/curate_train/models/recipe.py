"""How a network is fitted, and what that costs."""

import math
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    # "sgd" has Nesterov momentum of 0.9 and a steady rate. "adamw" warms up for an epoch, then follows a cosine.
    # "ridge" is solved exactly on all of train, under a lighter penalty at each epoch; it has no rate or batch.
    # So is "svm".
    optimiser: Literal["sgd", "adamw", "ridge", "svm"]
    loss: Literal["squared-error", "cross-entropy", "squared-hinge"]
    epochs: int
    rate: float = 0.0
    batch: int = 0
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    # Fitting stops after this many epochs without a lower val loss. None runs them all.
    patience: int | None = None
    # Whether confidence is afterwards scaled to match how often the model is right on val.
    calibrated: bool = False
    # Whether val's loss is taken after that scaling, at every epoch. A network that learns from nothing grows too sure
    # of itself early, and the plain loss would then keep an epoch that has learned little.
    calibrated_each_epoch: bool = False
    # Epochs of learning without labels, which come first.
    pretraining: int = 0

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
    # To pass it through an epoch of pretraining.
    pretraining_s: float = 0.0

    def fitting_s(self, recipe: Recipe, train: int, val: int, unlabelled: int = 0) -> float:
        """For so many samples whose features are cached, if it does not stop early."""
        epoch_s = train * self.epoch_s + val * self.predict_s
        return recipe.epochs * epoch_s + recipe.pretraining * (train + unlabelled) * self.pretraining_s


def tuned(epochs: int, rate: float, batch: int, patience: int) -> Recipe:
    """What our recipes for networks share."""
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


def classic(epochs: int, rate: float = 3e-3, batch: int = 16, pretraining: int = 0) -> Recipe:
    """What the recipes of the classic networks share."""
    return replace(tuned(epochs, rate, batch, epochs // 2), calibrated_each_epoch=True, pretraining=pretraining)


# What the original study published for its VGG16 model.
STUDY_VGG16 = Recipe("sgd", "squared-error", epochs=10, rate=1e-4, batch=10)
