"""What a user may ask of `train`, checked before any work begins."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from curate_schemas.errors import CurateError
from curate_schemas.progress import log
from curate_schemas.version import Version
from curate_schemas.words import SPLITS
from curate_train.models import MODELS, find_model
from curate_train.models.recipe import Recipe

if TYPE_CHECKING:
    from curate_train.models.recogniser import Recogniser

MAX_SEED = 2**31 - 1
EXPLAINED, MAX_EXPLAINED = 3, 50
LIMITS = {"epochs": 10_000, "batch": 4096, "rate": 10}


class TrainOptions(TypedDict, total=False):
    # "tuned" by default, or "paper".
    recipe: str
    name: str | None
    # These three replace the recipe's.
    epochs: int | None
    batch: int | None
    rate: float | None
    seed: int
    # How many mistakes the report takes apart, at a few seconds each.
    explain: int


@dataclass(frozen=True)
class Order:
    """A run that is asked for."""

    version: Version
    model: str
    recipe: str
    settings: Recipe
    seed: int

    @property
    def hash(self) -> str:
        record = self.version.record
        asked = (record.name, record.content_hash, self.model, self.recipe, self.settings, self.seed)
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]

    @property
    def workshop(self) -> Path:
        """Holds the run until it is finished. The same order finds it again, and goes on."""
        return self.version.project / "cache" / "training" / self.hash

    def new_recogniser(self) -> "Recogniser":
        return find_model(self.model).recogniser()(self.version.record.classes, self.recipe)


def checked_orders(version: Version, models: Sequence[str], options: TrainOptions) -> list[Order]:
    """An order for each model, or for those of the original study."""
    if unknown := options.keys() - TrainOptions.__annotations__.keys():
        raise TypeError(f"train() has no option '{min(unknown)}'")
    models = list(dict.fromkeys(models)) or [each for each, model in MODELS.items() if model.in_study]
    recipe, seed = options.get("recipe", "tuned"), options.get("seed", 0)
    if not 0 <= seed <= MAX_SEED:
        raise CurateError(f"{seed} cannot be a seed.", remedy=f"Choose one from 0 to {MAX_SEED}.")
    if not 0 <= options.get("explain", EXPLAINED) <= MAX_EXPLAINED:
        raise CurateError(f"A report cannot explain {options['explain']} mistakes.", f"Ask for 0 to {MAX_EXPLAINED}.")
    orders = [Order(version, model, recipe, _settings(model, recipe, options), seed) for model in models]
    for part in version.folds or [version]:
        _check_trainable(part)
    return orders


def find_recipe(model: str, name: str) -> Recipe:
    recipes = find_model(model).recogniser().RECIPES
    if name not in recipes:
        raise CurateError(f"{model} has no recipe '{name}'.", remedy=f"Choose from {', '.join(recipes)}.")
    return recipes[name]


def _settings(model: str, name: str, options: Mapping[str, Any]) -> Recipe:
    recipe = find_recipe(model, name)
    changes = {option: options[option] for option in LIMITS if options.get(option) is not None}
    for option, value in changes.items():
        if not 0 < value <= LIMITS[option]:
            remedy = f"Give a number above 0, up to {LIMITS[option]:,}."
            raise CurateError(f"A model cannot train with --{option} {value}.", remedy)
        if not getattr(recipe, option):
            log.warning("%s is solved exactly, so --%s does not apply to it.", model, option)
    return replace(recipe, **{option: value for option, value in changes.items() if getattr(recipe, option)})


def _check_trainable(version: Version) -> None:
    name, classes = version.record.name, version.record.classes
    if len(classes) < 2:
        raise CurateError(
            f"Version {name} has only one class, so there is nothing to tell apart.",
            remedy="Label samples of another class, and run `curate split` again.",
        )
    for split in SPLITS:
        labels = {row["label"] for row in version.rows(split)}
        if not labels:
            raise CurateError(
                f"Version {name} has no {split} samples, and a run needs all three splits.",
                remedy="Make a version with three shares above zero: `curate split --ratios 70,15,15`.",
            )
        if strays := sorted(labels - set(classes)):
            raise CurateError(
                f"Version {name} has a sample labelled '{strays[0]}', which is not one of its classes.",
                remedy="A version is frozen: change labels in the project, and run `curate split` again.",
            )
