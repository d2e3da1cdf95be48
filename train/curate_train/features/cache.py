"""Features in half precision, one file a sample, found by the hash of its filmstrip."""

import io
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.files import write_whole
from curate_schemas.filmstrip import read_frames
from curate_schemas.progress import progress

# The run itself, and the catalog, still have to be written afterwards.
SPARE_BYTES = 200_000_000


class Stored(TypedDict):
    """A sample's filmstrip, from the project, and its hash. A version's rows are such."""

    path: str
    sha256: str


class Extractor(Protocol):
    """A function from one sample's frames to an array, which `streams` threads can call at once."""

    # Names the function. Whatever changes its results must change this.
    key: str
    shape: tuple[int, ...]
    streams: int

    def load(self) -> None:
        """Do the slow part of starting, if it is not done yet."""

    def __call__(self, frames: NDArray[np.uint8]) -> NDArray[np.float16]: ...


def _npy(features: NDArray[np.float16]) -> bytes:
    file = io.BytesIO()
    np.save(file, features)
    return file.getvalue()


class FeatureCache:
    """One extractor's features of a project's samples. What is missing or cut short is computed again."""

    def __init__(self, project: Path, extractor: Extractor) -> None:
        self._project = project
        self._extractor = extractor
        self.folder = project / "cache" / "features" / extractor.key
        self._file_bytes = len(_npy(np.zeros(extractor.shape, np.float16)))

    def missing(self, rows: Sequence[Stored]) -> list[Stored]:
        """One row for each filmstrip whose features are still to be computed."""
        return list({row["sha256"]: row for row in rows if not self._holds(row)}.values())

    def fill(self, rows: Sequence[Stored]) -> None:
        """Compute what is missing. Each sample is kept as it is done, so an interrupted fill goes on."""
        missing = self.missing(rows)
        if not missing:
            return
        self.check_space(len(missing))
        self._extractor.load()
        workers = ThreadPoolExecutor(self._extractor.streams)
        try:
            with progress("Computing features", len(missing)) as advance:
                for _ in workers.map(self.compute, missing):
                    advance(1)
        finally:
            workers.shutdown(cancel_futures=True)

    def read(self, rows: Sequence[Stored]) -> NDArray[np.float16]:
        """The features of a batch."""
        for row in self.missing(rows):
            self.compute(row)
        features = np.empty((len(rows), *self._extractor.shape), np.float16)
        for row, place in zip(rows, features, strict=True):
            # Every file has the same header, and parsing it would take longer than all the rest.
            with open(self._path(row), "rb", buffering=0) as file:  # noqa: PTH123
                file.seek(self._file_bytes - place.nbytes)
                file.readinto(place.data)
        return features

    def _path(self, row: Stored) -> str:
        """As text, since making a `Path` for each sample would take as long as reading its file."""
        return f"{self.folder}/{row['sha256'][:2]}/{row['sha256']}.npy"

    def _holds(self, row: Stored) -> bool:
        try:
            return os.stat(self._path(row)).st_size == self._file_bytes  # noqa: PTH116
        except FileNotFoundError:
            return False

    def compute(self, row: Stored) -> None:
        """Compute and keep one sample's features. `streams` threads can call it at once."""
        frames = read_frames(self._project / row["path"], row["sha256"])
        write_whole(Path(self._path(row)), _npy(np.ascontiguousarray(self._extractor(frames))))

    def check_space(self, samples: int) -> None:
        needed = samples * self._file_bytes + SPARE_BYTES
        self.folder.mkdir(parents=True, exist_ok=True)
        free = shutil.disk_usage(self.folder).free
        if free < needed:
            raise CurateError(
                f"Training needs {needed / 1e9:.2f} GB for features in {self.folder.parent}, "
                f"and {free / 1e9:.2f} GB is free.",
                remedy="Free some disk space, or move the project to a larger disk.",
            )
