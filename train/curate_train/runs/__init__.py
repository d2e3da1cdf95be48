"""From a version to a run, and from a run back to a model that predicts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from curate_schemas.errors import CurateError
from curate_schemas.run import Run, open_run
from curate_schemas.version import Version
from curate_schemas.words import SPLITS
from curate_train.models import MODELS, find_model
from curate_train.runs.naming import wanted_names

if TYPE_CHECKING:
    from curate_train.models.recipe import Recipe
    from curate_train.models.recogniser import Recogniser

MAX_SEED = 2**31 - 1


def train(
    version: Version,
    models: Sequence[str] = (),
    *,
    recipe: str = "tuned",
    name: str | None = None,
    epochs: int | None = None,
    batch: int | None = None,
    rate: float | None = None,
    seed: int = 0,
) -> list[Run]:
    """Train each model, or those of the original study, as a run each. All is checked before any begins."""
    models = list(dict.fromkeys(models)) or [each for each, model in MODELS.items() if model.in_study]
    recipes = [_recipe(model, recipe) for model in models]
    names = wanted_names(version, models, recipe, name)
    if epochs is not None:
        if epochs < 1:
            raise CurateError(f"A model cannot train for {epochs} epochs.", remedy="Ask for 1 or more.")
        recipes = [replace(each, epochs=epochs) for each in recipes]
    if not 0 <= seed <= MAX_SEED:
        raise CurateError(f"{seed} cannot be a seed.", remedy=f"Choose one from 0 to {MAX_SEED}.")
    _check_trainable(version)

    from curate_train.runs.making import Order, make_run

    return [
        make_run(version, Order(run_name, model, recipe, settings, seed))
        for run_name, model, settings in zip(names, models, recipes, strict=True)
    ]


def load_recogniser(folder: Path | str) -> "Recogniser":
    """The model in a run's folder, ready to predict. It needs no project."""
    run = open_run(Path(folder))
    _recipe(run.record.model, run.record.recipe)
    recogniser = find_model(run.record.model).recogniser()(run.record.classes, run.record.recipe)
    recogniser.load(run.folder)
    return recogniser


def _recipe(model: str, name: str) -> "Recipe":
    recipes = find_model(model).recogniser().RECIPES
    if name not in recipes:
        raise CurateError(f"{model} has no recipe '{name}'.", remedy=f"Choose from {', '.join(recipes)}.")
    return recipes[name]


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
