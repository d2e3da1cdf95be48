"""The models' help on the wall: proposals that follow the review, search, the map, and the audit."""

import threading
import time

from pydantic import BaseModel, Field

from curate.catalog.classes import read_classes
from curate.catalog.queues import UNCHECKED, Queue, read_newest_work
from curate.review.backstage import HEAD_START_S
from curate.review.corrections import Nothing
from curate.review.focus import listing_stages
from curate.review.wall import MAX_PAGE, Json, Wall
from curate.review.worker import Worker
from curate_schemas.errors import CurateError
from curate_schemas.progress import spoken_duration

LOOK_EVERY_S = 0.25
EMBEDDED_AT_ONCE = 16
# While a long embedding runs, what is done so far is learned from this often.
LEARN_EVERY_S = 20
# A keystroke waits for the transaction that writes proposals, so each is small, and the catalog rests between them.
PUBLISHED_AT_ONCE = 64
PUBLISH_EVERY_S = 0.15
SHOWN_FINDINGS, SHOWN_FAILURES = 30, 3

LEARNED_QUEUES = {
    "teaching": Queue("Teaches most", f"{UNCHECKED} AND flag = ''"),
    "confident": Queue("Confident", "state = 'proposed'", "class_id", one_class=True),
    "unusable": Queue("Likely unusable", UNCHECKED),
}


class Search(BaseModel):
    like: list[str] = Field(default=[], max_length=MAX_PAGE)
    text: str = ""
    # Or exactly these samples, as of one finding.
    ids: list[str] = []


class Groups(BaseModel):
    groups: list[str] = Field(min_length=2)


class Assistance:
    """Embedding takes minutes and a large download, so it waits to be asked. Learning then goes on by itself."""

    def __init__(self, wall: Wall) -> None:
        self._wall, self._folder = wall, wall.folder
        self._worker = Worker(
            "curate.review.assisting", [wall.folder.root], wall.folder.cache / "review" / "assist.txt"
        )
        self._ended = threading.Event()
        self._starting = threading.Lock()
        self._learner: threading.Timer | None = None
        self._embeds, self._requests = False, 0
        self._status: Json = {}
        self._audit: Json | None = None

    def resume(self) -> None:
        """Start learning if there are embeddings to learn from, without the seconds that counting them takes."""
        if any((self._folder.cache / "features").glob("xclip-*")):
            self._start(HEAD_START_S)

    def _start(self, delay_s: float = 0) -> None:
        with self._starting:
            if self._learner is None:
                self._learner = threading.Timer(delay_s, self._keep_learning)
                self._learner.daemon = True
                self._learner.start()

    def close(self) -> None:
        self._ended.set()
        self._worker.close()

    def _news(self) -> object:
        """Changes whenever there may be something new to learn."""
        return read_newest_work(self._folder.db), list(read_classes(self._folder)), self._requests

    def _keep_learning(self) -> None:
        learned, embedding = None, False
        while not self._ended.wait(LOOK_EVERY_S):
            try:
                # After a failure too, it waits for news.
                if (news := self._news()) != learned or embedding:
                    learned, embedding = news, False
                    embedding = self._embed(news)
                    self._learn(news)
            except CurateError as error:
                self._embeds = embedding = False
                self._status |= {"trouble": str(error)}

    def _embed(self, news: object) -> bool:
        """Embed for a while if asked to, or until there is news. Returns whether to go on afterwards."""
        until = time.monotonic() + LEARN_EVERY_S
        left = self._embed_some(0)
        while left and self._embeds and time.monotonic() < until:
            began = time.monotonic()
            left = self._embed_some(EMBEDDED_AT_ONCE)
            time_left = spoken_duration((time.monotonic() - began) * left / EMBEDDED_AT_ONCE)
            self._status |= {"time_left": time_left}
            if self._news() != news:
                break
        return bool(left and self._embeds)

    def _embed_some(self, limit: int) -> int:
        """Returns how many are left."""
        embedding = self._worker.ask("embed", limit)
        self._status |= {"unembedded": embedding["left"], "failures": embedding["failures"][:SHOWN_FAILURES]}
        return embedding["left"]

    def _learn(self, news: object) -> None:
        lesson = self._worker.ask("learn")
        lists = lesson.pop("lists")
        left = self._worker.ask("publish", self._wall.presence.shown(), PUBLISHED_AT_ONCE)
        for name, queue in LEARNED_QUEUES.items():
            self._wall.offer(name, queue, lists[name])
        self._status |= {"lesson": lesson, "trouble": ""}
        # A newer label makes the rest out of date, and the next lesson publishes its own.
        while left and not self._ended.wait(PUBLISH_EVERY_S) and self._news() == news:
            left = self._worker.ask("publish", self._wall.presence.shown(), PUBLISHED_AT_ONCE)

    def status(self, _: Nothing) -> Json:
        self._start()
        check = self._worker.ask("estimate")
        return self._status | {"embedding": self._embeds, "check": check, "audit": self._audit}

    def toggle_embedding(self, _: Nothing) -> Json:
        self._embeds, self._requests = not self._embeds, self._requests + 1
        self._status |= {"trouble": "", "time_left": ""}
        return {}

    def search(self, asked: Search) -> Json:
        question = ("similar", asked.like) if asked.like else ("matching", asked.text)
        ids = asked.ids or self._worker.ask(*question)
        return {"selection": self._wall.select(ids), "stages": listing_stages(ids)}

    def check(self, _: Nothing) -> Json:
        self._wall.offer("check", Queue("Random check", "1"), self._worker.ask("check"))
        return {}

    def draw_map(self, _: Nothing) -> Json:
        self._worker.ask("map")
        return {}

    def audit(self, _: Nothing) -> Json:
        found = self._worker.ask("audit")
        for check, (title, ids) in found["queues"].items():
            self._wall.offer(f"audit-{check}", Queue(title, "1"), ids)
        suspected = [each for each in reversed(found["findings"]) if each["suggestion"]]
        self._wall.suspicions = {sample: each["suggestion"] for each in suspected for sample in each["sample_ids"]}
        # The other checks name single samples, which their queues show better than a list could.
        general = [each for each in found["findings"] if each["check"] in ("leak", "shortcut", "coverage")]
        shown = [each | {"sample_ids": each["sample_ids"][:MAX_PAGE]} for each in general[:SHOWN_FINDINGS]]
        self._audit = {"findings": shown, "more": len(general) - len(shown), "lacks": found["lacks"]}
        return {}

    def merge(self, asked: Groups) -> Json:
        from curate.catalog.video_edits import merge_groups

        name = merge_groups(self._folder, asked.groups)[0].group_name
        # Other leaks may name a group that is now gone.
        for finding in self._audit["findings"] if self._audit else []:
            finding["groups"] = list(
                dict.fromkeys(name if each in asked.groups else each for each in finding["groups"])
            )
        return {}
