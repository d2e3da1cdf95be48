"""A project's embedded samples and their labels, in memory and kept up to date."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from curate.assist.embedding import Embedding, embed_rows, embedding_cache, stored
from curate.assist.learning import UNKNOWN
from curate.assist.projecting import Projection
from curate.assist.space import Indices, Space
from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import Sample, read_samples

# What a sample can have in place of a class's id. UNKNOWN is open to a proposal, and SET_ASIDE is not.
REJECTED, SET_ASIDE = -2, -3

_ANSWER = (
    f"CASE WHEN state IN ('imported', 'reviewed') THEN class_id WHEN state = 'rejected' THEN {REJECTED}"
    f" WHEN flag != '' THEN {SET_ASIDE} ELSE {UNKNOWN} END"
)


class LoadedSamples:
    """Only what has changed is read again. For one thread at a time."""

    def __init__(self, folder: ProjectFolder) -> None:
        self._folder, self._cache = folder, embedding_cache(folder.root)
        self._revision = -1
        self._live: dict[str, Sample] = {}
        self._answers: dict[str, int] = {}
        self._waiting: dict[str, Sample] = {}
        self._failures: dict[str, str] = {}
        self._projection = Projection(self._cache)
        self._space: Space | None = None
        self._stale = False

    @property
    def unembedded(self) -> int:
        return len(self._waiting)

    def _catch_up(self) -> None:
        db = self._folder.db
        revision = db.revision()
        changed = db.rows(f"SELECT id, retired, {_ANSWER} FROM samples WHERE revision > ?", self._revision)
        if any(bool(retired) == (sample_id in self._live) for sample_id, retired, _ in changed):
            before, self._live = self._live, {sample.sample_id: sample for sample in read_samples(self._folder)}
            self._waiting = {key: each for key, each in self._live.items() if key in self._waiting or key not in before}
            self._notice([sample for key, sample in self._waiting.items() if key not in before])
            self._stale = True
        self._answers.update((sample_id, answer) for sample_id, _, answer in changed)
        self._revision = revision

    def _notice(self, samples: Sequence[Sample]) -> None:
        """Those of these samples that the cache holds by now wait no longer."""
        unread = [sample for sample in samples if sample.sha256 not in self._projection.rows]
        missing = {row["sha256"] for row in self._cache.missing(stored(unread))}
        for sample in samples:
            if sample.sha256 not in missing and sample.sample_id in self._waiting:
                del self._waiting[sample.sample_id]
                self._stale = True

    def embed(self, limit: int | None, ray: str | None) -> Embedding:
        """A filmstrip that fails is not tried again."""
        self._catch_up()
        if limit == 0:
            self._notice(list(self._waiting.values()))
        batch = list(islice((each for each in self._waiting.values() if each.sha256 not in self._failures), limit))
        self._failures |= embed_rows(self._folder.root, self._cache.missing(stored(batch)), ray)
        self._notice(batch)
        left = sum(sample.sha256 not in self._failures for sample in self._waiting.values())
        done = sum(sample.sample_id not in self._waiting for sample in batch)
        return Embedding(done, left, list(self._failures.values()))

    def space(self) -> Space | None:
        """The same object for as long as the same samples are embedded. None if none is."""
        self._catch_up()
        if self._stale:
            samples = [sample for key, sample in self._live.items() if key not in self._waiting]
            self._space = Space(samples, self._projection.vectors(samples)) if samples else None
            self._stale = False
        return self._space

    def answers(self, space: Space) -> Indices:
        """Each sample's class's id, or UNKNOWN, REJECTED or SET_ASIDE."""
        return np.array([self._answers.get(sample_id, UNKNOWN) for sample_id in space.rows], np.intp)
