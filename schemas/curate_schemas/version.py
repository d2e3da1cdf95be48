"""A version on disk: a frozen selection of samples, readable without the catalog."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, Field, TypeAdapter
from typing_extensions import TypedDict

from curate_schemas.errors import CurateError, damaged, undamaged
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.tables import read_table, write_table
from curate_schemas.versioning import Augmentation, Splitting
from curate_schemas.words import Kind, Split

VERSION_FORMAT = 1
FOLDS_FOLDER = "folds"
_REMAKE = "Restore it from a backup, or make a new version with `curate split`."

TableName = Literal["manifest", "reserve", "unlabelled"]
TABLE_NAMES: tuple[TableName, ...] = get_args(TableName)


class ManifestRow(TypedDict):
    """A row of manifest.csv, reserve.csv or unlabelled.csv, in the order of the columns."""

    sample_id: str
    split: Split
    label: str
    group: str
    kind: str
    video: str
    start_s: float
    end_s: float
    parent_id: str
    path: str
    video_hash: str
    track: int
    state: str
    quality: float
    motion: float
    box_height: float
    people: int
    sha256: str


MANIFEST_COLUMNS = tuple(ManifestRow.__annotations__)


def table_bytes(rows: Iterable[ManifestRow]) -> bytes:
    """The file of these rows, whose hash a version keeps."""
    text = io.StringIO()
    write_table(text, MANIFEST_COLUMNS, map(itemgetter(*MANIFEST_COLUMNS), rows))
    return text.getvalue().encode()


class VersionRecord(BaseModel):
    """version.json."""

    format: int = VERSION_FORMAT
    # It becomes part of paths.
    name: str = Field(pattern=r"^v\d{1,9}$")
    content_hash: str
    classes: list[str]
    # Names change; an id still finds the class after it is renamed or merged.
    class_ids: dict[str, int]
    sampling: Sampling
    crop: Crop
    # Train and val were split by sample, so val flatters any model. Test is still unseen groups.
    leaky: bool = False
    split: Splitting = Splitting()
    augmentation: Augmentation = Augmentation()
    only_reviewed: bool = False
    per_class: int | None = None
    test_kind: Kind | None = None
    reshuffled: bool = False
    # How many folds the version has, and in a fold's own record, which one this is, from 1.
    folds: int = 0
    fold: int | None = None
    groups: int = 0
    assumed_groups: int = 0
    # The SHA-256 of each table beside this record.
    tables: dict[str, str] = {}


@dataclass(frozen=True)
class Version:
    """The folder `versions/NAME` of a project, or one fold of it. Each row's `path` starts at `project`."""

    folder: Path
    record: VersionRecord

    @property
    def project(self) -> Path:
        return self.folder.parents[1 if self.record.fold is None else 3]

    @property
    def folds(self) -> list["Version"]:
        """Each fold of a cross-validation, or nothing. The version's own tables are those of its first fold."""
        numbers = range(1, self.record.folds + 1) if self.record.fold is None else ()
        return [_open_version(self.folder / FOLDS_FOLDER / str(number)) for number in numbers]

    @cached_property
    def manifest(self) -> list[ManifestRow]:
        """The balanced selection."""
        return list(self.stream("manifest"))

    @cached_property
    def reserve(self) -> list[ManifestRow]:
        """Val and test samples that were trimmed for balance."""
        return list(self.stream("reserve"))

    @cached_property
    def unlabelled(self) -> list[ManifestRow]:
        """Samples of train's groups that have no label."""
        return list(self.stream("unlabelled"))

    def rows(self, split: Split) -> list[ManifestRow]:
        """What a model fits (train) or is scored on (val and test, with their reserve)."""
        return [row for row in self.manifest + self.reserve if row["split"] == split]

    def stream(self, table: TableName = "manifest") -> Iterator[ManifestRow]:
        """A table's rows one by one, so that memory does not grow with the version."""
        path, row_type = self.folder / f"{table}.csv", TypeAdapter(ManifestRow)

        def rows() -> Iterator[ManifestRow]:
            return map(row_type.validate_python, read_table(path))

        try:
            with path.open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
            stated = self.record.tables.get(path.name, found)
            # An editor, or git on Windows, saves the same rows as other bytes.
            if stated != found and stated != hashlib.sha256(table_bytes(rows())).hexdigest():
                raise CurateError(f"{path} has changed, and a version is frozen.", _REMAKE)
            yield from rows()
        except (OSError, ValueError) as error:
            raise damaged(path, _REMAKE, error) from error


def version_names(project: Path) -> list[str]:
    """A project's versions, oldest first."""
    names = [path.name for path in (project / "versions").glob("v*") if path.name[1:].isdecimal()]
    return sorted(names, key=lambda name: int(name[1:]))


def read_version(project: Path, name: str | None = None) -> Version:
    """The named version of a project, or its latest."""
    names = version_names(project)
    if not names:
        raise CurateError("The project has no version yet.", remedy="Make one with `curate split`.")
    name = (name or names[-1]).lower()
    if name not in names:
        raise CurateError(f"There is no version '{name}'.", remedy=f"Choose from {', '.join(names)}.")
    return _open_version(project / "versions" / name)


def read_versions(project: Path) -> dict[str, Version]:
    """Every version of a project whose record can be read, oldest first."""
    return undamaged(lambda name: _open_version(project / "versions" / name), version_names(project))


def _open_version(folder: Path) -> Version:
    path = folder / "version.json"
    try:
        record = VersionRecord.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise damaged(path, _REMAKE, error) from error
    if record.format > VERSION_FORMAT:
        raise CurateError(f"Version {record.name} was made by a newer curate.", remedy="Upgrade curate to read it.")
    if set(record.classes) != record.class_ids.keys():
        raise damaged(path, _REMAKE, ValueError("its classes and class_ids differ"))
    return Version(folder, record)
