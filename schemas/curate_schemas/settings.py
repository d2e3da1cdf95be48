"""curate.toml: a project's classes and settings."""

import re
import tomllib
import unicodedata
from collections import Counter
from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from curate_schemas.errors import CurateError
from curate_schemas.slicing import Crop, Sampling, Section
from curate_schemas.text import read_text
from curate_schemas.versioning import Augmentation, Splitting

MAX_SETTINGS_MB = 1
# tomllib's time and memory grow with the square of a key's length.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){32}""")
MAX_CLASS_NAME = 100
# `curate label` takes these in the place of a class.
RESERVED_NAMES = ("rejected", "unsure", "unlabelled")


def class_key(name: str) -> str:
    """What two spellings of one class share: `Kick Ball`, `kick-ball` and `kick_ball` are the same."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


class ClassSettings(Section):
    name: str
    key: str = Field(default="", max_length=1)
    description: str = ""
    people: int = Field(default=1, ge=1)
    target: int | None = Field(default=None, ge=1)

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        name = name.strip()
        if not class_key(name) or len(name) > MAX_CLASS_NAME or not name.isprintable():
            raise ValueError(f"a class name is 1 to {MAX_CLASS_NAME} printable characters")
        if class_key(name) in RESERVED_NAMES:
            raise ValueError(f"'{name}' is a state and cannot name a class")
        return name

    @field_validator("key", mode="before")
    @classmethod
    def _digit_as_text(cls, key: object) -> object:
        return str(key) if isinstance(key, int) else key


class Settings(Section):
    classes: tuple[ClassSettings, ...] = ()
    sampling: Sampling = Sampling()
    crop: Crop = Crop()
    augmentation: Augmentation = Augmentation()
    split: Splitting = Splitting()

    @field_validator("classes")
    @classmethod
    def _distinct(cls, classes: tuple[ClassSettings, ...]) -> tuple[ClassSettings, ...]:
        names = [class_key(each.name) for each in classes]
        keys = [each.key.casefold() for each in classes if each.key]
        for what, values in (("name", names), ("key", keys)):
            if twice := next((value for value, count in Counter(values).items() if count > 1), None):
                raise ValueError(f"two classes have the {what} '{twice}'")
        return classes


def validation_faults(error: ValidationError) -> str:
    """Pydantic's findings in the words of a settings file."""
    faults = []
    for fault in error.errors():
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        unknown = fault["type"] == "extra_forbidden"
        what = "no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {what}" if place else what)
    return "; ".join(faults)


def read_settings(path: Path) -> Settings:
    remedy = "Correct the file; docs/settings.md lists every setting."
    text = read_text(path, MAX_SETTINGS_MB)
    try:
        if _DEEP_KEY.search(text):
            raise ValueError("a key has more than 32 parts")
        return Settings.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise CurateError(f"{path}: {validation_faults(error)}.", remedy=remedy) from error
    except (ValueError, RecursionError) as error:
        raise CurateError(f"{path} is not valid TOML: {error}.", remedy=remedy) from error
