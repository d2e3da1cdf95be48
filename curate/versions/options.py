"""What a user may ask of `split`, checked and merged with curate.toml."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from pydantic import ValidationError

from curate.catalog.video_edits import named_kind
from curate_schemas.errors import CurateError
from curate_schemas.settings import Settings, validation_faults
from curate_schemas.versioning import MAX_COPIES, Augmentation, Splitting
from curate_schemas.words import SPLITS, Kind

MAX_FOLDS = 100


class SplitOptions(TypedDict, total=False):
    # The first four replace what curate.toml says.
    ratios: Sequence[float] | None
    balance: str | None
    seed: int | None
    # Copies of each train sample. 0 also turns off the topping up of rare classes.
    augment: int | None
    classes: Sequence[str] | None
    # "reviewed" leaves out labels that no person has checked.
    only: str | None
    # Samples of each class over the three splits, copies included.
    per_class: int | None
    test_kind: str | None
    # A number, or "groups" to leave one group out at a time.
    folds: int | str | None
    leaky: bool
    reshuffle: bool
    dry_run: bool


@dataclass(frozen=True)
class Request:
    split: Splitting
    augmentation: Augmentation
    classes: Sequence[str] | None = None
    only_reviewed: bool = False
    per_class: int | None = None
    test_kind: Kind | None = None
    folds: int | Literal["groups"] | None = None
    leaky: bool = False
    reshuffle: bool = False


def checked_request(settings: Settings, options: SplitOptions) -> Request:
    if unknown := options.keys() - SplitOptions.__annotations__.keys():
        raise TypeError(f"split() has no option '{min(unknown)}'")
    if (only := options.get("only")) not in (None, "reviewed"):
        raise CurateError(f"A version cannot be narrowed to '{only}'.", remedy="Use --only reviewed.")
    if (per_class := options.get("per_class")) is not None and per_class < len(SPLITS):
        raise CurateError(f"{per_class} a class cannot fill three splits.", remedy="Give --per-class 3 or more.")
    kind = options.get("test_kind")
    request = Request(
        split=_splitting(settings.split, options),
        augmentation=_augmentation(settings.augmentation, options.get("augment")),
        classes=options.get("classes"),
        only_reviewed=only is not None,
        per_class=per_class,
        test_kind=None if kind is None else named_kind(kind),
        folds=_folds(options.get("folds")),
        leaky=options.get("leaky", False),
        reshuffle=options.get("reshuffle", False),
    )
    ways = {
        "--folds": request.folds,
        "--test-kind": request.test_kind,
        "--leaky": request.leaky,
        "--reshuffle": request.reshuffle,
    }
    if len(asked := [name for name, value in ways.items() if value]) > 1:
        raise CurateError(f"{' and '.join(asked)} do not go together.", remedy="Make a version for each.")
    return request


def _splitting(stated: Splitting, options: SplitOptions) -> Splitting:
    given = {name: value for name, value in options.items() if name in Splitting.model_fields and value is not None}
    try:
        return Splitting.model_validate(stated.model_dump() | given)
    except ValidationError as error:
        raise CurateError(f"{validation_faults(error)}.", remedy="See `curate split --help`.") from error


def _augmentation(stated: Augmentation, copies: int | None) -> Augmentation:
    if copies is None:
        return stated
    if not 0 <= copies <= MAX_COPIES:
        raise CurateError(f"A sample cannot have {copies} copies.", remedy=f"Give --augment 0 to {MAX_COPIES}.")
    return stated.model_copy(update={"copies": copies, "top_up": copies})


def _folds(asked: int | str | None) -> int | Literal["groups"] | None:
    if asked is None:
        return None
    text = str(asked).strip().lower()
    if text == "groups":
        return "groups"
    if text not in map(str, range(2, MAX_FOLDS + 1)):
        raise CurateError(f"There cannot be '{asked}' folds.", remedy=f"Give 2 to {MAX_FOLDS}, or `groups`.")
    return int(text)
