"""Improved dense trajectories (Wang et al., 2011 and 2013)."""

from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_train.features.paths import SIZES, Paths
from curate_train.models.arrays import read_arrays
from curate_train.models.classics.described import Described
from curate_train.models.classics.fisher import Codebook
from curate_train.models.linear import Floats, spread
from curate_train.models.recipe import Cost
from curate_train.models.recogniser import Course, Fitted

CODEBOOKS_FILE = "codebooks.npz"
CODEBOOK_SAMPLES, CODEBOOK_PATHS = 400, 15_000
DESCRIPTORS = list(SIZES)[1:]


def _columns(paths: NDArray[np.float16]) -> list[Floats]:
    """The places, and each descriptor, of the rows that hold a path."""
    return np.split(paths[paths.any(axis=1)].astype(np.float32), list(accumulate(SIZES.values()))[:-1], axis=1)


class Trajectories(Described):
    """A path lasts half a second as published, which is 6 steps here and not 15. There is one scale, at most 256 paths
    a sample, and 24 Gaussians in place of 256.

    The camera's motion is a shift, taken from the crop's edges; the paper fits a homography to the whole picture.
    A crop is centred on its person, so each descriptor is also given its place.
    """

    COSTS: ClassVar = {"tuned": Cost(0.03, 0.001, 0.002, start_s=5)}
    extractor = Paths()

    def fit(self, course: Course) -> Fitted:
        rows = spread(course.version.rows("train"), CODEBOOK_SAMPLES)
        places, *descriptors = _columns(np.concatenate(self.stored_inputs(course.version.project, rows)))
        if len(places) < 2:
            raise CurateError("Nothing moves in train, so there are no trajectories.", "Choose another model.")
        some = np.random.default_rng(course.seed).permutation(len(places))[:CODEBOOK_PATHS]
        self._codebooks = [Codebook.learn(each[some], places[some], course.seed) for each in descriptors]
        return super().fit(course)

    def describe(self, inputs: NDArray[Any]) -> Floats:
        def encoded(places: Floats, *descriptors: Floats) -> Floats:
            pairs = zip(self._codebooks, descriptors, strict=True)
            return np.concatenate([codebook.encode(each, places) for codebook, each in pairs])

        return np.stack([encoded(*_columns(paths)) for paths in inputs])

    def save(self, folder: Path) -> None:
        super().save(folder)
        books = zip(DESCRIPTORS, self._codebooks, strict=True)
        arrays = {f"{name} {part}": array for name, book in books for part, array in book._asdict().items()}
        np.savez(folder / CODEBOOKS_FILE, **arrays)

    def load(self, folder: Path) -> None:
        self._codebooks = []
        for name in DESCRIPTORS:
            parts = zip(Codebook._fields, Codebook.shapes(SIZES[name]), strict=True)
            shapes = {f"{name} {part}": shape for part, shape in parts}
            self._codebooks.append(Codebook(*read_arrays(folder / CODEBOOKS_FILE, **shapes)))
        super().load(folder)
