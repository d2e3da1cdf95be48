"""What the wall reads: its pages, and the pulse that keeps a page and its counts current."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate, takewhile
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints
from starlette.exceptions import HTTPException

from curate.catalog.classes import read_classes
from curate.catalog.colours import class_colour
from curate.catalog.queues import QUEUES, Queue, QueueIndex, all_queues
from curate.catalog.samples import POOR_QUALITY, read_samples
from curate.review.focus import Focus, Verdict
from curate.review.page import project_key
from curate.review.presence import Presence, Seat
from curate.review.subject import Pick
from curate.review.worker import Worker

MAX_PAGE = 200
SELECTIONS_KEPT = 64
OPEN = ("unlabelled", "proposed")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^\P{C}+$")]
Json = dict[str, Any]


class Visitor(BaseModel):
    project: str
    browser: Name
    who: Name
    selections: list[str] = Field(default=[], max_length=4)


class PageRequest(Visitor):
    queue: str
    size: int = Field(ge=1, le=MAX_PAGE)
    # What this reviewer has already been shown in this queue.
    passed: list[str] = []
    # A page to show again, in place of the queue's next.
    again: list[str] | None = Field(default=None, max_length=MAX_PAGE)
    # Samples that the browser has decoded ahead. Those that nobody has answered since come before the queue's next.
    ready: list[str] = Field(default=[], max_length=MAX_PAGE)


class PulseRequest(Visitor):
    showing: list[str] = Field(max_length=MAX_PAGE)
    # From the last answer. While it stays the same, so does everything else.
    stamp: str = ""


class Wall:
    def __init__(self, focus: Focus, shared: bool) -> None:
        self.focus, self.folder, self._shared = focus, focus.folder, shared
        self.presence = Presence()
        folders = [self.folder.root, focus.run.folder] if focus.run else []
        self.explainer = Worker("curate.review.explaining", folders, self.folder.cache / "review" / "model.txt")
        # From the last audit: the class that each of these samples is likely to be.
        self.suspicions: dict[str, str] = {}
        self._offered: dict[str, Queue] = {}
        self._offers = 0
        self._launch = secrets.token_hex(4)
        self._index = QueueIndex(self.folder.db, focus.subject.video_ids)
        self._selections: dict[str, None] = {}
        self._selecting = threading.Lock()

    def opening(self) -> Json:
        subject, pick = self.focus.subject, self.focus.opening_pick()
        return {
            "project": project_key(self.folder),
            "launch": self._launch,
            "name": self.folder.root.name,
            "who": subject.who,
            "shared": self._shared,
            "run": subject.run,
            "against": subject.against,
            "version": subject.version,
            "leaky": self.focus.leaky,
            "pick": pick and pick.model_dump(),
            "videos": subject.video_ids and len(subject.video_ids),
            "frames_per_s": self.folder.settings.sampling.frames_per_s,
        }

    def expect_project(self, key: str) -> None:
        """A tab left open can outlive its review, and find another project's on the same port."""
        if key != project_key(self.folder):
            raise HTTPException(409, "This address now serves another project. Review this page's project again.")

    def select(self, sample_ids: Sequence[str]) -> str:
        """Fix a list of samples under a new name, so that a filter's pages hold still while their labels change."""
        name = secrets.token_hex(6)
        self._index.select(name, sample_ids)
        with self._selecting:
            self._selections[name] = None
            if len(self._selections) > SELECTIONS_KEPT:
                unused = next(iter(self._selections))
                del self._selections[unused]
                self._index.forget(unused)
        return name

    def offer(self, name: str, queue: Queue, sample_ids: Sequence[str]) -> None:
        """Add a queue of these samples in this order, or give it new ones."""
        self._index.select(name, sample_ids)
        with self._selecting:
            self._offered = self._offered | {
                name: queue._replace(where=f"NOT retired AND {queue.where}", listed_in=name)
            }
            self._offers += 1

    def corrected_verdicts(self) -> dict[str, Verdict]:
        """With today's labels. A sample that has none now is left out."""
        names, class_ids = {each.id: each.name for each in read_classes(self.folder)}, self._index.class_ids()
        return {
            sample_id: verdict._replace(label=names[class_ids[sample_id]])
            for sample_id, verdict in self.focus.verdicts.items()
            if class_ids.get(sample_id) in names
        }

    def pick(self, pick: Pick) -> Json:
        ids = self.focus.picked(pick, self.corrected_verdicts() if pick.corrected else self.focus.verdicts)
        return {"selection": self.select(ids), "stages": self.focus.stages(pick, ids)}

    def _admit(self, visitor: Visitor) -> None:
        self.expect_project(visitor.project)
        with self._selecting:
            for name in visitor.selections:
                if name not in self._selections:
                    raise HTTPException(410, "That selection has lapsed.")
                self._selections[name] = self._selections.pop(name)

    def tiles(self, sample_ids: Sequence[str]) -> list[Json]:
        """In the order asked for. Of two tiles of one sample, that with the higher `revision` is the newer."""
        revision, classes = self.folder.db.revision(), read_classes(self.folder)
        class_ids = {each.name: each.id for each in classes}
        tiles, verdicts, rivals = {}, self.focus.verdicts, self.focus.rival_verdicts
        for sample in read_samples(self.folder, ids=sample_ids):
            verdict, rival = verdicts.get(sample.sample_id), rivals.get(sample.sample_id)
            tiles[sample.sample_id] = {
                "id": sample.sample_id,
                "revision": revision,
                "class": class_ids.get(sample.label),
                "state": sample.flag or sample.state,
                "proposal": class_ids.get(sample.proposal),
                "confidence": sample.confidence,
                "verdict": verdict and verdict._asdict(),
                "rival": rival and rival._asdict(),
                "likely": class_ids.get(self.suspicions.get(sample.sample_id, "")),
                "copies": len(self.focus.copies.get(sample.sample_id, ())),
                "flaws": (sample.flaws or "poor") if sample.quality < POOR_QUALITY else "",
                "retired": bool(sample.retired),
                "video": PurePath(sample.video).name,
                "track_id": sample.track_id,
                "track": sample.track,
                "start_s": sample.start_s,
                "end_s": sample.end_s,
            }
        return [tiles[sample_id] for sample_id in sample_ids if sample_id in tiles]

    def _coming(self, asked: PageRequest) -> tuple[Queue, list[Seat], list[str]]:
        self._admit(asked)
        queue = (all_queues(read_classes(self.folder)) | self._offered).get(asked.queue, QUEUES["all"])
        passed = {*asked.passed, *(asked.again or ())}
        # A filter or a cell of the matrix means exactly those samples, whoever else is looking.
        seats = [] if asked.selections and asked.queue == "all" else self.presence.others(asked.browser)
        taken = {sample_id for seat in seats for sample_id in seat.sample_ids}
        ready = [tile["id"] for tile in self.tiles(asked.ready) if tile["state"] in OPEN and not tile["retired"]]
        head = self._index.first(queue, asked.selections, len(passed) + len(taken) + 2 * asked.size)
        waiting = [sample_id for sample_id in dict.fromkeys(ready + head) if sample_id not in passed]
        return queue, seats, (asked.again or []) + ([each for each in waiting if each not in taken] or waiting)

    def upcoming(self, asked: PageRequest) -> Json:
        """What the next page would be now, without claiming it."""
        return {"upcoming": self._coming(asked)[2][: asked.size]}

    def page(self, asked: PageRequest) -> Json:
        """The queue's next samples that no other browser is showing, and those likely to follow, to preload."""
        with self.presence.lock:
            queue, seats, coming = self._coming(asked)
            ids = asked.again or self._filling(coming, asked.size)
            tiles = self.tiles(ids)
            if queue.one_class and not asked.again:
                tiles = list(takewhile(lambda tile: tile["class"] == tiles[0]["class"], tiles))
                ids = ids[: len(tiles)]
            self.presence.sit(asked.browser, asked.who, ids)
        return {
            "tiles": tiles,
            "upcoming": coming[len(ids) :][: asked.size],
            "shared_with": sorted({seat.who for seat in seats if set(seat.sample_ids) & set(ids)}),
        }

    def _filling(self, sample_ids: Sequence[str], size: int) -> list[str]:
        """As many as make a page of that size together with their augmented copies, and at least one."""
        tiles = accumulate(1 + len(self.focus.copies.get(sample_id, ())) for sample_id in sample_ids[:size])
        return list(sample_ids[: max(1, sum(count <= size for count in tiles))])

    def pulse(self, asked: PulseRequest) -> Json:
        self._admit(asked)
        if asked.showing:
            self.presence.stay(asked.browser, asked.who, asked.showing)
        classes = read_classes(self.folder)
        state = (self.folder.db.revision(), tuple(classes), tuple(asked.selections), self._offers)
        stamp = f"{self._launch} {hash(state)}"
        others = sorted({seat.who for seat in self.presence.others(asked.browser)})
        answer: Json = {"launch": self._launch, "stamp": stamp, "others": others}
        if stamp == asked.stamp:
            return answer
        named = all_queues(classes)
        queues = [
            {"name": name, "title": queue.title, **count._asdict()}
            for (name, queue), count in zip(named.items(), self._index.counts(named, asked.selections), strict=True)
        ]
        for name, queue in self._offered.items():
            count = self._index.count_listed(queue, asked.selections)
            whole = self._index.count_listed(queue, []) if asked.selections else count
            queues.append({"name": name, "title": queue.title, "listed": whole._asdict(), **count._asdict()})
        return answer | {
            "revision": state[0],
            "selections": asked.selections,
            "classes": [asdict(each) | {"colour": class_colour(each.id)} for each in classes],
            "queues": queues,
            "tiles": self.tiles(asked.showing),
        }
