"""`curate verify`: is everything that has a hash still what it was?"""

import hashlib
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import read_samples
from curate.catalog.videos import Video, read_videos
from curate.footage import sources
from curate.versions.freezing import Tables, content_hash
from curate.versions.leaks import find_leaks
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, progress
from curate_schemas.run import Run, damaged_run, read_run, run_names
from curate_schemas.version import Version, read_version, version_names

_REMAKE = "Restore a damaged version from a backup, or delete its folder and make a new one with `curate split`."
_RECUT = (
    "Restore damaged filmstrips from a backup. Or delete them: `curate ingest` cuts live samples again,"
    " and `curate split` with the same settings makes the same copies."
)


class Problem(NamedTuple):
    cause: str
    remedy: str


@dataclass(frozen=True)
class VerifyReport:
    versions: int
    filmstrips: int
    videos: int
    problems: list[Problem]
    notes: list[str]
    runs: int


def verify(folder: ProjectFolder) -> VerifyReport:
    problems = [
        Problem(f"catalog.sqlite is damaged: {finding}.", "Restore catalog.sqlite from a backup.")
        for (finding,) in folder.db.rows("PRAGMA quick_check")
        if finding != "ok"
    ]
    # Who needs each filmstrip, by its path and hash.
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for sample in read_samples(folder):
        users[sample.path, sample.sha256].append("the catalog")
    names = version_names(folder.root)
    for name in names:
        try:
            version = read_version(folder.root, name)
            filmstrips: set[tuple[str, str]] = set()
            for part in (version, *version.folds):
                tables = Tables(part.manifest, part.reserve, part.unlabelled)
                filmstrips.update((row["path"], row["sha256"]) for row in tables.rows)
                problems += [Problem(cause, _REMAKE) for cause in _version_faults(part, tables)]
        except CurateError as error:
            problems.append(Problem(error.cause, _REMAKE))
            continue
        for filmstrip in filmstrips:
            users[filmstrip].append(name)
    problems += _filmstrip_problems(folder.root, users)
    runs = run_names(folder.root)
    for name in runs:
        try:
            _check_run(read_run(folder.root, name))
        except CurateError as error:
            problems.append(Problem(error.cause, error.remedy))

    videos = read_videos(folder)
    present = [video for video in videos if Path(video.path).exists()]
    problems += _video_problems(present)
    absent = counted(len(videos) - len(present), "source video")
    notes = [f"Not checked, being absent: {absent}. Training needs none."] if present != videos else []
    return VerifyReport(len(names), len(users), len(present), problems, notes, len(runs))


def _file_fault(path: Path, sha256: str) -> str | None:
    """Why a file is not the one with this hash, or None if it is."""
    try:
        with path.open("rb") as file:
            return None if hashlib.file_digest(file, "sha256").hexdigest() == sha256 else "has changed"
    except OSError as error:
        return "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"


def _check_run(run: Run) -> None:
    """A run keeps no hashes. Its tables must agree with each other, and its models and arrays are zips with sums."""
    if not run.samples:
        raise damaged_run(run.folder / "samples.csv")
    for fold in run.folds:
        _check_run(fold)
    if not run.folds and not any(run.folder.glob("model.*")):
        raise damaged_run(run.folder / "model.*")
    for path in (*run.folder.glob("*.keras"), *run.folder.glob("*.npz")):
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    raise damaged_run(path)
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise damaged_run(path) from error


def _version_faults(version: Version, tables: Tables) -> Iterator[str]:
    record = version.record
    fold_hashes = [fold.record.content_hash for fold in version.folds]
    if content_hash(record, tables, fold_hashes) != record.content_hash:
        yield f"{version.folder} no longer has the content that its version.json states."
    yield from (f"{record.name} leaks: {leak}." for leak in find_leaks(tables.rows, leaky=record.leaky))


def _filmstrip_problems(root: Path, users: Mapping[tuple[str, str], Sequence[str]]) -> Iterator[Problem]:
    with progress("Checking filmstrips", len(users)) as advance:
        for (path, sha256), names in sorted(users.items()):
            if fault := _file_fault(root / path, sha256):
                yield Problem(f"{path} {fault}, and is in {', '.join(names)}.", _RECUT)
            advance(1)


def _video_problems(videos: Sequence[Video]) -> Iterator[Problem]:
    remedy = "Put a changed video back as it was, or ingest it again. Its samples and versions are not affected."
    with progress("Checking videos", sum(video.size for video in videos)) as advance:
        for video in videos:
            try:
                if sources.content_hash(Path(video.path)) != video.id:
                    yield Problem(f"{video.path} has changed since it was ingested.", remedy)
            except OSError as error:
                yield Problem(f"{video.path} cannot be read ({error.strerror}).", "Check its permissions.")
            advance(video.size)
