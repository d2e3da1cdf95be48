"""The stored augmented copies, which every version that asks for the same copy shares."""

import hashlib
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from curate.catalog.classes import Classes
from curate.versions.balancing import Copy
from curate_schemas.errors import CurateError
from curate_schemas.files import write_whole
from curate_schemas.filmstrip import encode_filmstrip, read_frames
from curate_schemas.progress import progress
from curate_schemas.versioning import Augmentation
from curate_train.device import cores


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
    """Make the copies that are not on disk yet. A copy's id hashes all that decides its pixels, and seeds them."""
    recipes = {name: each.model_dump_json(exclude={"copies", "top_up", "skip"}) for name, each in effects.items()}

    def store(copy: Copy) -> StoredCopy:
        parent = copy.parent
        recipe = f"{parent.sample_id} {parent.sha256} {copy.number} {seed} {recipes[parent.label]}"
        sample_id = hashlib.sha256(recipe.encode()).hexdigest()[:16]
        path = f"samples/copies/{sample_id[:2]}/{sample_id}.jpg"
        if not _readable(project / path):
            from curate.samples.augmenting import augment

            frames = augment(read_frames(project / parent.path), effects[parent.label], int(sample_id, 16))
            write_whole(project / path, encode_filmstrip(frames))
        advance(1)
        return StoredCopy(sample_id, path, hashlib.sha256((project / path).read_bytes()).hexdigest())

    with progress("Augmenting", len(copies)) as advance, ThreadPoolExecutor(cores()) as workers:
        return dict(zip(copies, workers.map(store, copies), strict=True))


def _readable(filmstrip: Path) -> bool:
    try:
        read_frames(filmstrip)
    except CurateError:
        return False
    return True
