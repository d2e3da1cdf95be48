"""`curate clean`: free only what no sample, version or label needs."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import filmstrip_path
from curate.versions.copies import COPIES_FOLDER
from curate_schemas.errors import CurateError
from curate_schemas.files import PARTIAL_SUFFIX, abandoned, delete
from curate_schemas.version import TABLE_NAMES, read_version, version_names

# The browser writes a filmstrip a moment before the catalog names it, and holds no lock meanwhile.
SETTLED_S = 60
_INTERRUPTED = "left by interrupted commands"
_FILMSTRIP = re.compile(r"[0-9a-f]{16}\.jpg")


@dataclass(frozen=True)
class CleanReport:
    dry_run: bool
    freed_bytes: int
    # Files by what they were.
    deleted: dict[str, int]
    cache_bytes: int


def clean(folder: ProjectFolder, *, dry_run: bool = False) -> CleanReport:
    deleted: Counter[str] = Counter()
    freed_bytes = 0
    with folder.exclusively("ingest"), folder.exclusively("split"):
        for what, path in list(_unneeded(folder)):
            deleted[what] += 1
            freed_bytes += _size(path)
            if not dry_run:
                delete(path)
    return CleanReport(dry_run, freed_bytes, dict(deleted), _size(folder.cache))


def _size(path: Path) -> int:
    return sum(each.lstat().st_size for each in (path.rglob("*") if path.is_dir() else [path]) if each.is_file())


def _settled(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > SETTLED_S


def _unneeded(folder: ProjectFolder) -> Iterator[tuple[str, Path]]:
    needed = _in_versions(folder.root)
    retired: set[str] = set()
    for sample_id, spare in folder.db.rows(
        "SELECT id, retired AND NOT drawn AND id NOT IN (SELECT sample_id FROM label_events WHERE sample_id NOT NULL)"
        # Undoing or redoing an import brings these back.
        " AND id NOT IN (SELECT value FROM track_swaps, json_each(sample_ids)) FROM samples"
    ):
        (retired if spare else needed).add(filmstrip_path(sample_id))
    for path in (folder.root / "samples").rglob("*"):
        name = path.relative_to(folder.root).as_posix()
        if name in needed or not path.is_file():
            continue
        if name in retired:
            yield "filmstrips of retired samples", path
        elif name.startswith(f"{COPIES_FOLDER}/") and _FILMSTRIP.fullmatch(path.name):
            yield "augmented copies that are in no version", path
        elif _settled(path) and (_FILMSTRIP.fullmatch(path.name) or path.match(f".*{PARTIAL_SUFFIX}")):
            yield _INTERRUPTED, path
    for path in folder.root.glob(f"runs/*/.*{PARTIAL_SUFFIX}"):
        if _settled(path):
            yield _INTERRUPTED, path
    for pattern in ("versions", "runs", "runs/*/evaluations", "exports"):
        for place in folder.root.glob(pattern):
            yield from ((_INTERRUPTED, path) for path in abandoned(place))


def _in_versions(root: Path) -> set[str]:
    """The filmstrips of every version and of its copies' parents. A version that cannot be read stops the cleaning."""
    paths = set()
    for name in version_names(root):
        try:
            version = read_version(root, name)
            for part, table in product((version, *version.folds), TABLE_NAMES):
                for row in part.stream(table):
                    paths |= {row["path"], filmstrip_path(row["parent_id"] or row["sample_id"])}
        except CurateError as error:
            raise CurateError(
                f"{error.cause} So there is no telling what {name} needs, and nothing was deleted.",
                remedy="Restore the version from a backup, or delete its folder.",
            ) from error
    return paths
