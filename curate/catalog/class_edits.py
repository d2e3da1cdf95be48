"""Adding, renaming and merging classes. The log and old versions hold ids, so neither changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit
from pydantic import ValidationError

from curate.catalog.classes import OTHER_ID, ActionClass, read_classes
from curate.catalog.creation import DIGIT_KEYS, class_table
from curate.catalog.folder import ProjectFolder
from curate.catalog.labels import refresh_labels
from curate_schemas.errors import CurateError
from curate_schemas.files import write_whole
from curate_schemas.settings import ClassSettings, Settings, class_key, validation_faults


@contextmanager
def _editing_classes(folder: ProjectFolder) -> Iterator[Any]:
    """The [[classes]] of curate.toml with the user's comments kept, inside a transaction that guards both files."""
    with folder.db.transaction():
        document = tomlkit.parse(folder.settings_path.read_text(encoding="utf-8-sig"))
        try:
            yield document.setdefault("classes", tomlkit.aot())
            Settings.model_validate(document.unwrap())
        except ValidationError as error:
            raise CurateError(f"{validation_faults(error)}.", remedy="Choose another name or key.") from error
        write_whole(folder.settings_path, tomlkit.dumps(document).encode(), durable=True)


def _place(tables: Any, action: ActionClass) -> int | None:
    keys = [class_key(table["name"]) for table in tables]
    return keys.index(class_key(action.name)) if class_key(action.name) in keys else None


def _changeable(folder: ProjectFolder, name: str) -> ActionClass:
    action = read_classes(folder).named(name)
    if action.id == OTHER_ID:
        raise CurateError("`other` is built in and cannot be changed.", remedy="Merge other classes into it.")
    return action


def add_class(
    folder: ProjectFolder, name: str, *, key: str | None = None, description: str = "", people: int = 1
) -> ActionClass:
    classes = read_classes(folder)
    if any(class_key(each.name) == class_key(name) for each in classes):
        raise CurateError(f"There is already a class '{name}'.", remedy="Choose another name.")
    if key is None:
        taken = {each.key for each in classes}
        key = next((digit for digit in DIGIT_KEYS if digit not in taken), "")
    with _editing_classes(folder) as tables:
        tables.append(class_table(ClassSettings(name=name, key=key, description=description, people=people)))
    return read_classes(folder).named(name)


def rename_class(folder: ProjectFolder, name: str, new_name: str) -> ActionClass:
    action = _changeable(folder, name)
    for each in read_classes(folder):
        if each != action and class_key(each.name) == class_key(new_name):
            raise CurateError(
                f"There is already a class '{each.name}'.", remedy="Join the two with `curate classes merge`."
            )
    db = folder.db
    with _editing_classes(folder) as tables:
        new_name = ClassSettings(name=new_name).name
        if (place := _place(tables, action)) is not None:
            tables[place]["name"] = new_name
        # A class that once had the new name, and was dropped unused, must not shadow this one.
        rows = db.rows("SELECT id, name FROM classes WHERE merged_into IS NULL AND id != ?", action.id)
        for unused in [class_id for class_id, old in rows if class_key(old) == class_key(new_name)]:
            db.write("UPDATE classes SET merged_into = ? WHERE id = ?", action.id, unused)
        # The old name stays as a merged class, so that folders and tables that use it keep working.
        db.write("INSERT INTO classes (name, merged_into) VALUES (?, ?)", action.name, action.id)
        db.write("UPDATE classes SET name = ? WHERE id = ?", new_name, action.id)
        db.write("UPDATE samples SET revision = ? WHERE ? IN (class_id, proposed_id)", db.revision(), action.id)
    return read_classes(folder).with_id(action.id)


def merge_classes(folder: ProjectFolder, name: str, into: str) -> ActionClass:
    """Every label of `name` counts as `into` from now on."""
    source, target = _changeable(folder, name), read_classes(folder).named(into)
    if source == target:
        raise CurateError(f"'{name}' and '{into}' are the same class.", remedy="Name two different classes.")
    db = folder.db
    with _editing_classes(folder) as tables:
        if (place := _place(tables, source)) is not None:
            del tables[place]
        db.write("UPDATE classes SET merged_into = ? WHERE ? IN (id, merged_into)", target.id, source.id)
        tracks = db.rows(
            "WITH merged AS (SELECT id FROM classes WHERE merged_into = ?)"
            " SELECT track_id FROM label_events WHERE class_id IN merged"
            " UNION SELECT track_id FROM proposals WHERE class_id IN merged",
            target.id,
        )
        refresh_labels(db, [track_id for (track_id,) in tracks])
    return target
