"""The short vectors of a project's embeddings. A large project keeps them in one file, which loads at once."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile

import numpy as np

from curate.assist.embedding import stored
from curate.assist.space import Axes, Vectors
from curate.catalog.samples import Sample
from curate_schemas.files import write_whole
from curate_schemas.progress import progress
from curate_train.features.cache import FeatureCache

# Whatever changes the axes or the vectors must change this.
PACK_FILE = "packed-1.npz"
AXES_SAMPLES = 1500
# The axes are found again once the samples that came after them are this share of those that came before.
AXES_GROWTH = 0.5
CHUNK = 2000
# Fewer than this are read one by one as fast as the pack is written.
WORTH_PACKING = 2000


class Projection:
    def __init__(self, cache: FeatureCache) -> None:
        self._cache, self._path = cache, cache.folder / PACK_FILE
        self._axes: Axes | None = None
        self._vectors: Vectors | None = None
        # By a filmstrip's hash.
        self.rows: dict[str, int] = {}
        self._room = self._unpacked = 0
        # A pack that is missing or damaged is made again.
        with suppress(OSError, BadZipFile, EOFError, ValueError, KeyError), self._path.open("rb") as file:
            pack = np.load(file)
            axes, vectors = ([pack[f"{kind.__name__}.{name}"] for name in kind._fields] for kind in (Axes, Vectors))
            self.rows, self._room = _numbers(pack["hashes"].astype(str).tolist()), int(pack["room"])
            self._axes, self._vectors = Axes(*axes), Vectors(*vectors)

    def vectors(self, samples: Sequence[Sample]) -> Vectors:
        """Of these embedded samples. Any others are forgotten."""
        new = [sample for sample in samples if sample.sha256 not in self.rows]
        if self._axes and self._vectors and len(new) <= self._room:
            axes, rows, parts, room = self._axes, self.rows, [self._vectors], self._room - len(new)
        else:
            axes = Axes.of(self._cache.read(stored(samples[:: len(samples) // AXES_SAMPLES + 1])))
            rows, parts, room, new = {}, [], int(AXES_GROWTH * len(samples)), list(samples)
        rows = rows | _numbers([sample.sha256 for sample in new], sum(len(part.extent) for part in parts))
        with progress("Reading embeddings", len(new)) as advance:
            for start in range(0, len(new), CHUNK):
                parts.append(axes.project(self._cache.read(stored(new[start : start + CHUNK]))))
                advance(len(parts[-1].extent))
        hashes = [sample.sha256 for sample in samples]
        vectors, order = Vectors.joined(parts) if new else parts[0], np.array([rows[each] for each in hashes])
        del parts
        if not np.array_equal(order, np.arange(len(vectors.extent))):
            vectors = vectors.take(order)
        self._axes, self._vectors, self.rows, self._room = axes, vectors, _numbers(hashes), room
        self._unpacked += len(new)
        if self._unpacked >= WORTH_PACKING:
            self._pack(axes, vectors, hashes)
        return vectors

    def _pack(self, axes: Axes, vectors: Vectors, hashes: Sequence[str]) -> None:
        arrays = {f"{type(of).__name__}.{name}": each for of in (axes, vectors) for name, each in of._asdict().items()}
        file = BytesIO()
        np.savez(file, hashes=np.array(hashes, "S"), room=self._room, **arrays)
        # On a full disk, the next start is only slower.
        with suppress(OSError):
            write_whole(self._path, file.getvalue())
        self._unpacked = 0


def _numbers(hashes: Sequence[str], first: int = 0) -> dict[str, int]:
    return {each: row for row, each in enumerate(hashes, first)}
