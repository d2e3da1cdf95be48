"""The stored augmented copies, which every version that asks for the same copy shares."""

import hashlib
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from curate.catalog.classes import Classes, read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import Sample
from curate.versions.balancing import Copy
from curate_schemas.errors import CurateError
from curate_schemas.files import write_whole
from curate_schemas.filmstrip import encode_filmstrip, read_frames
from curate_schemas.progress import progress
from curate_schemas.versioning import Augmentation
from curate_train.device import cores

COPIES_FOLDER = "samples/copies"


class StoredCopy(NamedTuple):
    sample_id: str
    path: str
    sha256: str


def effects_by_class(settings: Augmentation, classes: Classes) -> dict[str, Augmentation]:
    """Each class's settings, with the effects that it opts out of set to nothing."""
    effects = dict.fromkeys((each.name for each in classes), settings)
    for name, skipped in settings.skip.items():
        if (found := classes.find(name)) is None:
            raise CurateError(
                f"curate.toml's augmentation skips effects for '{name}', which is not a class.",
                remedy=f"Write one of {', '.join(effects)} there.",
            )
        effects[found.name] = effects[found.name].model_copy(update=dict.fromkeys(skipped, 0.0))
    return effects


def store_copies(
    project: Path, copies: Collection[Copy], effects: Mapping[str, Augmentation], seed: int
) -> dict[Copy, StoredCopy]:
    """Make the copies that are not on disk yet."""

    def store(copy: Copy) -> StoredCopy:
        settings = effects[copy.parent.label]
        sample_id = _copy_id(copy, settings, seed)
        path = f"{COPIES_FOLDER}/{sample_id[:2]}/{sample_id}.jpg"
        if not _readable(project / path):
            write_whole(project / path, _filmstrip(project, copy, settings, seed))
        advance(1)
        return StoredCopy(sample_id, path, hashlib.sha256((project / path).read_bytes()).hexdigest())

    with progress("Augmenting", len(copies)) as advance, ThreadPoolExecutor(cores()) as workers:
        return dict(zip(copies, workers.map(store, copies), strict=True))


def preview_copies(folder: ProjectFolder, sample: Sample, settings: Augmentation, count: int) -> list[bytes]:
    """The filmstrips of the first copies that a version with these settings would make of a sample."""
    own = effects_by_class(settings, read_classes(folder)).get(sample.label, settings)
    seed = folder.settings.split.seed
    return [_filmstrip(folder.root, Copy(sample, number + 1), own, seed) for number in range(count)]


def _copy_id(copy: Copy, settings: Augmentation, seed: int) -> str:
    """It hashes all that decides the copy's pixels, and seeds them."""
    effects = settings.model_dump_json(exclude={"copies", "top_up", "skip"})
    recipe = f"{copy.parent.sample_id} {copy.parent.sha256} {copy.number} {seed} {effects}"
    return hashlib.sha256(recipe.encode()).hexdigest()[:16]


def _filmstrip(project: Path, copy: Copy, settings: Augmentation, seed: int) -> bytes:
    from curate.samples.augmenting import augment

    draw = int(_copy_id(copy, settings, seed), 16)
    return encode_filmstrip(augment(read_frames(project / copy.parent.path, copy.parent.sha256), settings, draw))


def _readable(filmstrip: Path) -> bool:
    try:
        read_frames(filmstrip)
    except CurateError:
        return False
    return True
