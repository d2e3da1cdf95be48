"""Proposals, search and the audit of one project, sharing one copy of its embeddings."""

import threading
from collections.abc import Collection, Sequence
from functools import partial

from threadpoolctl import threadpool_limits

from curate.assist.embedding import Embedding
from curate.assist.findings import Audit
from curate.assist.loading import LoadedSamples
from curate.assist.opinions import Lesson, Opinions
from curate.assist.publishing import Published
from curate.assist.searching import ANYONE, Map, Match, checked_sentence, lay_out, like_samples, like_sentence
from curate.assist.sentences import Describe, embed_sentences, remembered
from curate.assist.space import Space
from curate.catalog.classes import OTHER_ID, read_classes
from curate.catalog.folder import ProjectFolder
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted
from curate_schemas.settings import class_key
from curate_train.device import cores

PAGE = 48


def spare_a_core() -> None:
    """For a process that works beside a wall. BLAS's idle threads spin, and one that loses its core holds up all."""
    threadpool_limits(max(1, cores() - 1), "blas")


class Assistant:
    """Any thread may call any method, and any method may take seconds. Only embedded samples take part."""

    def __init__(
        self, folder: ProjectFolder, describe: Describe = embed_sentences, embedder: str = "`curate suggest`"
    ) -> None:
        """`embedder` names to the user what embeds samples."""
        self._folder, self._describe, self._remedy = folder, describe, f"{embedder} embeds them."
        self._remembered = partial(remembered, folder.cache, describe=describe)
        self._loaded = LoadedSamples(folder)
        self._lock = threading.RLock()
        self._opinions: Opinions | None = None
        self._teaching: list[str] | None = None
        self._published: Published | None = None
        self._map: tuple[Space, Map] | None = None

    def embed(self, limit: int | None = None, ray: str | None = None) -> Embedding:
        """Embed up to `limit` of the samples that lack it. A limit of 0 only counts them."""
        with self._lock:
            return self._loaded.embed(limit, ray)

    def _space(self) -> Space:
        with self._lock:
            if space := self._loaded.space():
                return space
            if self._loaded.unembedded:
                raise CurateError("No sample is embedded yet.", remedy=self._remedy)
            raise CurateError("The project has no samples.", remedy="Add some with `curate ingest`.")

    def _unembedded(self) -> list[str]:
        count = self._loaded.unembedded
        return [f"This leaves out {counted(count, 'sample')} with no embedding. {self._remedy}"] if count else []

    def learn(self) -> Lesson:
        """Learn from today's labels, in memory."""
        with self._lock:
            self._teaching = None
            try:
                space = self._space()
            except CurateError as error:
                self._opinions = None
                return Lesson(0, 0, "nothing", [f"{error.cause} {error.remedy}"])
            answers = self._loaded.answers(space)
            # A class that was deleted from curate.toml lingers while it is proposed, so it is proposed no more.
            stated = {class_key(each.name) for each in self._folder.settings.classes}
            classes = [
                each
                for each in read_classes(self._folder)
                if each.id == OTHER_ID or class_key(each.name) in stated or each.id in answers
            ]
            self._opinions = Opinions(space, answers, classes, self._remembered)
            return self._opinions.lesson._replace(lacks=self._opinions.lesson.lacks + self._unembedded())

    def publish(self, held: Collection[str] = (), limit: int = 200) -> int:
        """Write changed proposals in one short transaction, the queues' heads first. Returns how many are left.

        The proposals that `held` samples have stay as they are, so that a page does not change under a reviewer.
        """
        with self._lock:
            if self._opinions is None:
                return 0
            if self._published is None or self._published.space is not self._opinions.space:
                self._published = Published(self._folder.db, self._opinions.space)
            return self._published.update(self._opinions, self._teaching or self.teaching(), held, limit)

    def confident(self) -> dict[int, list[str]]:
        """By class id, the surest first."""
        with self._lock:
            return self._opinions.confident() if self._opinions else {}

    def teaching(self, size: int = PAGE) -> list[str]:
        with self._lock:
            if self._opinions and (self._teaching is None or len(self._teaching) < size):
                self._teaching = self._opinions.teaching(size)
            return (self._teaching or [])[:size]

    def unusable(self) -> list[str]:
        """Samples that look like those that people rejected. They get no proposal."""
        with self._lock:
            return self._opinions.unusable() if self._opinions else []

    def similar(self, sample_ids: Sequence[str], limit: int = 500) -> list[Match]:
        return like_samples(self._space(), sample_ids, limit)

    def matching(self, text: str, limit: int = 500) -> list[Match]:
        sentence, space = checked_sentence(text), self._space()
        return like_sentence(space, self._describe([sentence])[0], self._remembered([ANYONE])[0], limit)

    def map(self) -> Map:
        space = self._space()
        if self._map is None or self._map[0] is not space:
            self._map = space, lay_out(space)
        return self._map[1]

    def audit(self, version: str | None = None) -> Audit:
        """Leaks are looked for across the splits of `version`, or of the latest."""
        from curate.assist.auditing import audit

        with self._lock:
            space, unembedded = self._loaded.space(), self._unembedded()
        found = audit(self._folder, space, version, self._remembered)
        return found._replace(lacks=unembedded + found.lacks)
