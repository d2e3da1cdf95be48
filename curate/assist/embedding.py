"""Filling the cache of embeddings, here or on a Ray cluster. The `xclip` model reads the same cache."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from curate.catalog.samples import Sample
from curate.cluster import RETRIES, ray_cluster, unseen_project
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress
from curate_train.features.cache import FeatureCache, Stored
from curate_train.features.embedding import Embedder

SAMPLES_PER_TASK = 16


class Embedding(NamedTuple):
    done: int
    # Still without an embedding, apart from the failures.
    left: int
    # A cause and a remedy for each filmstrip that could not be read.
    failures: list[str]


@cache
def _embedder() -> Embedder:
    return Embedder()


def embedding_cache(root: Path) -> FeatureCache:
    return FeatureCache(root, _embedder())


def stored(samples: Sequence[Sample]) -> list[Stored]:
    return [{"path": sample.path, "sha256": sample.sha256} for sample in samples]


def embed_rows(root: Path, rows: Sequence[Stored], ray: str | None) -> dict[str, str]:
    """Each is kept as it is done. Returns what went wrong, by the filmstrip's hash."""
    if not rows:
        return {}
    embedding_cache(root).check_space(len(rows))
    failures = {}
    outcomes = _on_ray(root, rows, ray) if ray else _here(root, rows)
    with progress("Embedding", len(rows)) as advance, closing(outcomes):
        for row, failure in zip(rows, outcomes, strict=True):
            if failure:
                failures[row["sha256"]] = failure
            advance(1)
    return failures


def _attempt(features: FeatureCache, row: Stored) -> str:
    try:
        features.compute(row)
    except CurateError as error:
        return f"{error.cause} {error.remedy}"
    return ""


def _here(root: Path, rows: Sequence[Stored]) -> Generator[str, None, None]:
    _embedder().load()
    workers = ThreadPoolExecutor(_embedder().streams)
    try:
        yield from workers.map(partial(_attempt, embedding_cache(root)), rows)
    finally:
        workers.shutdown(cancel_futures=True)


def _task(root: Path, rows: Sequence[Stored]) -> list[str]:
    if unseen := unseen_project(root):
        raise unseen
    # One sample at a time, since Ray gives a task one core.
    _embedder().load()
    return [_attempt(embedding_cache(root), row) for row in rows]


def _on_ray(root: Path, rows: Sequence[Stored], address: str) -> Generator[str, None, None]:
    with ray_cluster(address) as ray:
        remote = ray.remote(num_cpus=1, max_retries=RETRIES)(_task)
        starts = range(0, len(rows), SAMPLES_PER_TASK)
        for task in [remote.remote(root, rows[start : start + SAMPLES_PER_TASK]) for start in starts]:
            try:
                yield from ray.get(task)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except ray.exceptions.RayError as error:
                raise CurateError("Workers kept dying while embedding.", "Run the command again to go on.") from error
