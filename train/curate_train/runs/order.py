"""What a user may ask of `train`, checked before any work begins."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, get_args

from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, listed, log
from curate_schemas.run import Choices, Fusion
from curate_schemas.version import Version
from curate_schemas.words import SPLITS
from curate_train.models import MODELS, ExtraJoints, find_model
from curate_train.models.recipe import Recipe

if TYPE_CHECKING:
    from curate_train.models.recogniser import Recogniser

MAX_EXTRA_JOINTS = 32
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
    # Epochs of learning without labels, instead of the recipe's. 0 leaves it out.
    pretrain: int | None
    # MoveNet's .tflite file, for the models that read pose.
    movenet: str | Path | None
    extra_joints: ExtraJoints | None
    fusion: Fusion | None


@dataclass(frozen=True)
class Order:
    """A run that is asked for."""

    version: Version
    model: str
    recipe: str
    settings: Recipe
    seed: int
    choices: Choices = field(default_factory=Choices)
    extra_joints: ExtraJoints = field(default_factory=dict)

    @cached_property
    def hash(self) -> str:
        record = self.version.record
        asked = (record.name, record.content_hash, self.model, self.recipe, self.settings, self.seed)
        chosen = (self.choices.model_dump(exclude={"movenet"}), sorted(self.extra_joints.items()))
        return hashlib.sha256(repr((asked, chosen)).encode()).hexdigest()[:16]

    @property
    def workshop(self) -> Path:
        """Holds the run until it is finished. The same order finds it again, and goes on."""
        return self.version.project / "cache" / "training" / self.hash

    def new_recogniser(self) -> "Recogniser":
        return new_recogniser(self.model, self.version.record.classes, self.recipe, self.choices)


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
    orders = [
        Order(version, model, recipe, _settings(model, recipe, options), seed, *_chosen(version, model, options))
        for model in models
    ]
    _warn_of_unused(models, recipe, options)
    for part in version.folds or [version]:
        _check_trainable(part)
    return orders


def new_recogniser(model: str, classes: Sequence[str], recipe: str, choices: Choices) -> "Recogniser":
    recogniser = find_model(model).recogniser()(classes, recipe)
    recogniser.choose(choices)
    return recogniser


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
    if (epochs := options.get("pretrain")) is not None:
        if not 0 <= epochs <= LIMITS["epochs"]:
            raise CurateError(f"A model cannot train with --pretrain {epochs}.", f"Give 0 to {LIMITS['epochs']:,}.")
        changes["pretraining"] = epochs
    return replace(recipe, **{option: value for option, value in changes.items() if getattr(recipe, option)})


def _chosen(version: Version, model: str, options: TrainOptions) -> tuple[Choices, ExtraJoints]:
    takes, choices = find_model(model).recogniser().TAKES, Choices()
    if "fusion" in takes:
        choices.fusion = options.get("fusion") or "average"
        if choices.fusion not in get_args(Fusion):
            raise CurateError(f"There is no fusion '{choices.fusion}'.", f"Choose from {', '.join(get_args(Fusion))}.")
    if "movenet" in takes:
        from curate_train.pretrained.movenet import NAME_MOVENET, MoveNet, named_movenet

        if not (path := named_movenet(options.get("movenet"))):
            raise CurateError(f"{model} reads pose, and no pose network is named.", NAME_MOVENET)
        choices.movenet, choices.movenet_sha256 = str(path), MoveNet(path).sha256
    joints = (options.get("extra_joints") or {}) if "joints" in takes else {}
    if joints:
        choices.extra_joints = _joint_names(version, joints)
    return choices, joints


def _joint_names(version: Version, joints: ExtraJoints) -> list[str]:
    names, given = sorted({name for _, name, _ in joints}), {sample_id for sample_id, _, _ in joints}
    if len(names) > MAX_EXTRA_JOINTS:
        raise CurateError(
            f"There are {len(names):,} extra joints ({listed(names)}).", f"Give at most {MAX_EXTRA_JOINTS}."
        )
    train = version.rows("train")
    if not (having := sum(row["sample_id"] in given for row in train)):
        raise CurateError(
            f"None of the extra joints belongs to a train sample of {version.record.name}.",
            remedy="Take the sample ids from the version's manifest.csv.",
        )
    log.info("Extra joints (%s) are given for %d of %s.", listed(names), having, counted(len(train), "train sample"))
    return names


def _warn_of_unused(models: Sequence[str], recipe: str, options: Mapping[str, Any]) -> None:
    taken = {option for model in models for option in find_model(model).recogniser().TAKES}
    taken |= {"pretrain" for model in models if find_recipe(model, recipe).pretraining}
    for option in ("movenet", "extra_joints", "fusion", "pretrain"):
        flag = option.removeprefix("extra_")
        if options.get(option) is not None and flag not in taken:
            log.warning("--%s does not apply to %s.", flag, listed(models))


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
