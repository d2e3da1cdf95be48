"""One archive that unpacks to a project holding just this version, to train on another machine."""

import re
import shlex
import sqlite3
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from curate.catalog.database import BUSY_TIMEOUT_S, create_catalog, failures_explained
from curate.catalog.folder import CATALOG_FILE, SETTINGS_FILE
from curate.catalog.samples import filmstrip_path
from curate.exchange.shipment import Shipment
from curate_schemas.errors import CurateError
from curate_schemas.files import scratch_folder
from curate_schemas.progress import progress
from curate_schemas.version import TABLE_NAMES

_SUFFIX = re.compile(r"(?<=.)\.(zip|tar|tar\.gz|tgz)$")
# Which rows of the catalog travel. A table's condition reads the tables above it, as they are in the new catalog.
_TRAVELLING = {
    "revision": "1",
    "classes": "1",
    "samples": "id IN wanted",
    "tracks": "id IN (SELECT track_id FROM samples)",
    "videos": "id IN (SELECT video_id FROM tracks)",
    "statements": "video_id IN (SELECT id FROM videos)",
    "parts": "video_id IN (SELECT id FROM videos)",
    "merges": "video_id IN (SELECT id FROM videos) AND other_id IN (SELECT id FROM videos)",
    "assignments": "video_id IN (SELECT id FROM videos)",
    "label_events": "track_id IN (SELECT id FROM tracks)",
    "batches": "id IN (SELECT batch FROM label_events)",
}


def archive_path(asked: Path) -> Path:
    return asked if _SUFFIX.search(asked.name) else asked.with_name(f"{asked.name}.zip")


def write_archive(shipment: Shipment) -> str:
    """Returns the commands that unpack it and train. It holds one folder, which is named after it."""
    out = shipment.out
    inner = _SUFFIX.sub("", out.name)
    with scratch_folder(out) as scratch:
        partial, files = scratch / "archive", _files(shipment, scratch / CATALOG_FILE)
        if out.suffix == ".zip":
            # Filmstrips are nearly all of it, and are compressed already.
            with zipfile.ZipFile(partial, "w", strict_timestamps=False) as zipped:
                for path, name in files:
                    zipped.write(path, f"{inner}/{name}")
        else:
            with tarfile.open(partial, "w" if out.suffix == ".tar" else "w:gz", dereference=True) as tarred:
                for path, name in files:
                    tarred.add(path, f"{inner}/{name}")
        if out.exists():
            raise CurateError(f"Another command has made {out} meanwhile.", remedy="Use that, or choose a new name.")
        partial.replace(out)
    unpack = "unzip -q" if out.suffix == ".zip" else "tar xf"
    return (
        f"{unpack} {shlex.quote(f'./{out.name}')} && cd {shlex.quote(f'./{inner}')}\n"
        "curate train\n"
        "# Then copy runs/NAME back into this project's runs/.\n"
    )


def _files(shipment: Shipment, catalog: Path) -> Iterator[tuple[Path, str]]:
    root, version = shipment.project.root, shipment.version
    yield root / SETTINGS_FILE, SETTINGS_FILE
    for path in sorted(version.folder.rglob("*")):
        if path.is_file():
            yield path, path.relative_to(root).as_posix()

    tables = [(part, table) for part in version.folds or [version] for table in TABLE_NAMES]
    packed, parents = set(), set()
    with progress("Packing", sum(1 for part, table in tables for _ in part.stream(table))) as advance:
        for row in (row for part, table in tables for row in part.stream(table)):
            if row["sample_id"] not in packed:
                packed.add(row["sample_id"])
                parents.add(row["parent_id"] or row["sample_id"])
                shipment.filmstrip(row)
                yield root / row["path"], row["path"]
            advance(1)
    for name in map(filmstrip_path, sorted(parents - packed)):
        yield root / name, name
    _copy_catalog(shipment.project.db.path, catalog, parents)
    yield catalog, CATALOG_FILE


def _copy_catalog(source: Path, target: Path, sample_ids: set[str]) -> None:
    create_catalog(target)
    with failures_explained(target), closing(sqlite3.connect(target, timeout=BUSY_TIMEOUT_S)) as db:
        db.execute("ATTACH ? AS whole", [str(source)])
        db.execute("CREATE TEMP TABLE wanted (id TEXT PRIMARY KEY)")
        with db:
            db.executemany("INSERT INTO wanted VALUES (?)", zip(sample_ids))
            db.execute("DELETE FROM main.revision")
            for table, condition in _TRAVELLING.items():
                db.execute(f"INSERT OR REPLACE INTO main.{table} SELECT * FROM whole.{table} WHERE {condition}")
