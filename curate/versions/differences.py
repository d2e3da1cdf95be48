"""`curate diff`: what changed between two versions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from curate.catalog.folder import ProjectFolder
from curate_schemas.version import ManifestRow, Version, VersionRecord, read_version

_SETTINGS = {"sampling", "crop", "split", "augmentation", "leaky", "only_reviewed", "per_class", "test_kind", "folds"}


class Change(NamedTuple):
    """A label and a split are empty on the side that lacks the sample."""

    sample_id: str
    video: str
    start_s: float
    old_label: str
    new_label: str
    old_split: str
    new_split: str


@dataclass(frozen=True)
class Differences:
    """A version holds a sample if its manifest or reserve has the sample or a copy of it."""

    old: str
    new: str
    same_content: bool
    added: list[Change]
    removed: list[Change]
    # Not the samples of a class that was only renamed.
    relabelled: list[Change]
    moved: list[Change]
    copies_added: int
    copies_removed: int
    settings: list[str]


def diff_versions(folder: ProjectFolder, old_name: str, new_name: str) -> Differences:
    old, new = read_version(folder.root, old_name), read_version(folder.root, new_name)
    before, after = _samples(old), _samples(new)
    old_copies, new_copies = ({row["sample_id"] for row in each.manifest if row["parent_id"]} for each in (old, new))

    def change(sample_id: str) -> Change:
        was, now = before.get(sample_id), after.get(sample_id)
        row = now or before[sample_id]
        labels = (was["label"] if was else "", now["label"] if now else "")
        splits = (was["split"] if was else "", now["split"] if now else "")
        return Change(sample_id, row["video"], row["start_s"], *labels, *splits)

    both = [change(sample_id) for sample_id in after if sample_id in before]
    old_ids, new_ids = old.record.class_ids, new.record.class_ids
    return Differences(
        old=old.record.name,
        new=new.record.name,
        same_content=old.record.content_hash == new.record.content_hash,
        added=[change(sample_id) for sample_id in after if sample_id not in before],
        removed=[change(sample_id) for sample_id in before if sample_id not in after],
        relabelled=[each for each in both if old_ids.get(each.old_label) != new_ids.get(each.new_label)],
        moved=[each for each in both if each.old_split != each.new_split],
        copies_added=len(new_copies - old_copies),
        copies_removed=len(old_copies - new_copies),
        settings=list(_changed_settings(old.record, new.record)),
    )


def _samples(version: Version) -> dict[str, ManifestRow]:
    return {row["parent_id"] or row["sample_id"]: row for row in version.manifest + version.reserve}


def _changed_settings(old: VersionRecord, new: VersionRecord) -> Iterator[str]:
    if old.classes != new.classes:
        yield f"classes: {', '.join(old.classes)} -> {', '.join(new.classes)}"
    before, after = (record.model_dump(mode="json", include=_SETTINGS) for record in (old, new))
    for name, was in before.items():
        if isinstance(was, dict):
            yield from (f"{name}.{key}: {was[key]} -> {now}" for key, now in after[name].items() if was[key] != now)
        elif was != after[name]:
            yield f"{name}: {was} -> {after[name]}"
