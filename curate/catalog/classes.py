"""Classes: permanent ids and names in the catalog, with their keys and descriptions from curate.toml."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from curate.catalog.folder import ProjectFolder
from curate.catalog.labels import Decision
from curate_schemas.errors import CurateError
from curate_schemas.settings import ClassSettings, class_key
from curate_schemas.words import OTHER

OTHER_ID = 0
_OTHER = ClassSettings(name=OTHER, key="0", description="a person doing none of the other actions")


@dataclass(frozen=True)
class ActionClass:
    id: int
    name: str
    key: str
    description: str
    people: int
    target: int | None


class Classes:
    """A project's classes in the order of curate.toml, with `other` last."""

    def __init__(self, classes: list[ActionClass], merged: dict[int, tuple[str, int]]) -> None:
        self._by_id = {each.id: each for each in classes}
        self._merged_into = {old_id: into for old_id, (_, into) in merged.items()}
        self._former = {(class_key(name), into) for name, into in merged.values()}
        # A merged class's name still works, so that ingesting an old table again changes nothing.
        self._by_key = {class_key(name): self._by_id[into] for name, into in merged.values()}
        self._by_key |= {class_key(each.name): each for each in classes}

    def __iter__(self) -> Iterator[ActionClass]:
        return iter(self._by_id.values())

    def with_id(self, class_id: int) -> ActionClass:
        """The class that has this id, or took it over in a merge."""
        return self._by_id[self._merged_into.get(class_id, class_id)]

    def find(self, name: str) -> ActionClass | None:
        return self._by_key.get(class_key(name))

    def successor(self, name: str, class_id: int) -> ActionClass | None:
        """What a run's class is today. Runs pass between projects, so its id counts only if it had that name."""
        own = self._by_id.get(self._merged_into.get(class_id, class_id))
        return own if own and (class_key(name), own.id) in self._former else self.find(name)

    def names_today(self, class_ids: Mapping[str, int]) -> dict[str, str]:
        """Today's name for each class of a run."""
        return {name: found.name if (found := self.successor(name, each)) else name for name, each in class_ids.items()}

    def decision(self, label: str) -> Decision:
        """What a person means by a class's name, `rejected` or `unsure`."""
        match class_key(label):
            case "rejected":
                return "rejected"
            case "unsure":
                return "unsure"
        return self.named(label).id

    def named(self, name: str) -> ActionClass:
        if found := self.find(name):
            return found
        names = [each.name for each in self]
        close = difflib.get_close_matches(name.casefold(), names, n=1)
        choice = f"Did you mean '{close[0]}'? Otherwise" if close else f"Choose from {', '.join(names)}, or"
        raise CurateError(f"There is no class '{name}'.", remedy=f"{choice} add it with `curate classes add`.")


def read_classes(folder: ProjectFolder) -> Classes:
    """The classes as they are now. One that was typed into curate.toml gets its id here."""
    db = folder.db
    stated = {class_key(each.name): each for each in folder.settings.classes}
    other = stated.pop(OTHER, _OTHER)

    def stored() -> dict[str, tuple[int, str]]:
        rows = db.rows("SELECT id, name FROM classes WHERE merged_into IS NULL")
        return {class_key(name): (class_id, name) for class_id, name in rows}

    if stated.keys() - stored().keys():
        with db.transaction():
            known = stored()
            new = [(each.name,) for key, each in stated.items() if key not in known]
            db.write_many("INSERT INTO classes (name) VALUES (?)", new)

    known = stored()
    # A class deleted from curate.toml stays while anything refers to it: a label is never lost.
    for key in known.keys() - stated.keys() - {OTHER}:
        class_id, name = known[key]
        if db.value(
            "SELECT EXISTS (SELECT 1 FROM label_events WHERE class_id = ?1)"
            " OR EXISTS (SELECT 1 FROM proposals WHERE class_id = ?1)"
            " OR EXISTS (SELECT 1 FROM classes WHERE merged_into = ?1)",
            class_id,
        ):
            stated[key] = ClassSettings(name=name)
    classes = [
        ActionClass(*known[key], each.key, each.description, each.people, each.target)
        for key, each in (stated | {OTHER: other}).items()
    ]
    merged = db.rows("SELECT id, name, merged_into FROM classes WHERE merged_into IS NOT NULL")
    return Classes(classes, {class_id: (name, into) for class_id, name, into in merged})
