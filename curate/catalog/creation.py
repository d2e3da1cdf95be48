"""Making a new project, with its settings written out and commented."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError

from curate.catalog.database import create_catalog
from curate.catalog.folder import CATALOG_FILE, SETTINGS_FILE
from curate_schemas.errors import CurateError
from curate_schemas.files import write_whole
from curate_schemas.settings import ClassSettings, Settings, class_key, read_settings, validation_faults
from curate_schemas.words import OTHER

DEFAULT_SET = "four"
DIGIT_KEYS = "123456789"

_CLASSES_COMMENT = """\
# One [[classes]] block a class; `other` is built in. Rename and merge with `curate classes`.
# key: the keystroke in review. people: how many take part. target: the samples you want (optional).
"""


def ready_sets() -> dict[str, Path]:
    """The settings files of known data sets, which a wheel holds inside the package and a clone beside it."""
    package = Path(__file__).parents[1]
    folder = package / "datasets" if (package / "datasets").is_dir() else package.parent / "datasets"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def create_project(root: Path, classes: Sequence[str] | None, like: str | None) -> None:
    if (root / SETTINGS_FILE).exists():
        raise CurateError(f"{root} is already a project.", remedy="Use it as it is, or choose another folder.")
    sets = ready_sets()
    like = (like or DEFAULT_SET).lower()
    if like not in sets:
        raise CurateError(f"There are no ready settings for '{like}'.", remedy=f"Choose from {', '.join(sets)}.")
    settings = read_settings(sets[like])
    if classes is not None:
        settings = _with_classes(settings, classes)
    # The settings come last because they are what makes the folder a project.
    if not (root / CATALOG_FILE).exists():
        create_catalog(root / CATALOG_FILE)
    write_whole(root / SETTINGS_FILE, _commented(settings).encode(), durable=True)


def _with_classes(settings: Settings, names: Sequence[str]) -> Settings:
    known = {class_key(each.name): each.model_dump() for each in settings.classes}
    names = [name for name in names if class_key(name) not in ("", OTHER)]
    if not names:
        raise CurateError("No class was named.", remedy="Name them like this: --classes fight,run")
    classes = [
        known.get(class_key(name), {}) | {"name": name, "key": DIGIT_KEYS[place : place + 1]}
        for place, name in enumerate(names)
    ]
    try:
        return Settings.model_validate(settings.model_dump() | {"classes": classes})
    except ValidationError as error:
        raise CurateError(f"{validation_faults(error)}.", remedy="Choose other class names.") from error


def class_table(action: ClassSettings) -> dict[str, Any]:
    return action.model_dump(exclude_none=True)


def _commented(settings: Settings) -> str:
    text = _CLASSES_COMMENT + tomlkit.dumps({"classes": [class_table(each) for each in settings.classes]})
    for name, section in settings:
        if isinstance(section, BaseModel):
            text += f"\n[{name}]\n"
            for key, value in section.model_dump(mode="json", exclude_none=True).items():
                description = type(section).model_fields[key].description or ""
                text += "".join(f"# {line}\n" for line in description.splitlines())
                inline = tomlkit.inline_table() if isinstance(value, dict) else None
                if inline is not None:
                    inline.update(value)
                text += f"{key} = {tomlkit.item(value if inline is None else inline).as_string()}\n"
    return text
