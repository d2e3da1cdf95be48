"""Keeping FiftyOne's database and the catalog in step, both ways. Edits are drained before anything is pushed."""

import logging
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pymongo import UpdateOne

from curate.catalog.classes import read_classes
from curate.catalog.labels import Author, Decision, label_samples
from curate.catalog.queues import read_sample_ids
from curate.catalog.review_state import change_tags, read_tags
from curate.catalog.samples import Sample, read_samples
from curate.review.focus import Focus
from curate.review.mirror.dataset import dress_dataset, evaluate_run, open_dataset, plot_map
from curate.review.mirror.documents import EDITED, PUSHED, Document, Documents, object_id
from curate.review.mirror.keepsakes import restore_keepsakes, save_keepsakes
from curate.review.page import map_path
from curate_schemas.errors import CurateError
from curate_schemas.version import version_names

# Few enough that reading them never keeps a keystroke's commit waiting for long.
CHUNK = 1000

log = logging.getLogger(__name__)


class Mirror:
    def __init__(self, focus: Focus) -> None:
        self.focus, self._folder = focus, focus.folder
        self.dataset = open_dataset()
        self._samples = self.dataset._sample_collection
        self._lock = threading.RLock()
        self._drained = datetime.now(UTC)
        self._classes: object = None
        self._revision = 0
        self._versions: list[str] = []
        self._documents = Documents(focus)
        self._drain_samples(focus.subject.who, {})
        restore_keepsakes(self.dataset, self._folder.db)
        self._push_everything()
        evaluate_run(self.dataset, focus)
        self.push()

    def keep_up(self) -> None:
        """A catalog that is busy or broken for now is tried again at the next call."""
        try:
            with self._lock:
                self._drain_samples(self.focus.subject.who, {"last_modified_at": {"$gte": self._drained}})
                self.push()
        except CurateError as error:
            log.warning("%s", error)

    def drain(self, who: str | None = None) -> None:
        """Move what was done in FiftyOne into the catalog."""
        with self._lock:
            self._drain_samples(who or self.focus.subject.who, {})
            save_keepsakes(self.dataset, self._folder.db)

    def push(self) -> None:
        """Bring FiftyOne up to date with the catalog. Quick when nothing has changed."""
        with self._lock:
            renamed = False
            if (classes := list(read_classes(self._folder))) != self._classes:
                dress_dataset(self.dataset, self.focus, read_classes(self._folder))
                # A run's labels and predictions go by today's names too.
                renamed, self._classes = bool(self._classes and self.focus.run), classes
            if renamed or version_names(self._folder.root) != self._versions:
                self._documents = Documents(self.focus)
                self._push_everything()
            elif (revision := self._folder.db.revision()) != self._revision:
                changed = read_samples(self._folder, changed_after=self._revision)
                for start in range(0, len(changed), CHUNK):
                    self._push(changed[start : start + CHUNK])
                self._revision = revision
            if (drawn := map_path(self._folder)).exists():
                plot_map(self.dataset, drawn)
                drawn.unlink()

    def _push_everything(self) -> None:
        """Compare every sample, since the cache may be older or newer than the catalog, or of another focus."""
        self._revision, self._versions = self._folder.db.revision(), version_names(self._folder.root)
        live = read_sample_ids(self._folder.db, self.focus.subject.video_ids)
        ids = list(dict.fromkeys([*live, *self.focus.frozen_ids]))
        kept: set[Any] = set()
        for start in range(0, len(ids), CHUNK):
            kept |= self._push(read_samples(self._folder, ids=ids[start : start + CHUNK]))
        stale = [each["_id"] for each in self._samples.find({}, ["_id"]) if each["_id"] not in kept]
        for start in range(0, len(stale), CHUNK):
            self._samples.delete_many({"_id": {"$in": stale[start : start + CHUNK]}})

    def _push(self, samples: Sequence[Sample]) -> set[Any]:
        """Write the samples that differ, and remove those that no longer belong. Returns the ids of the rest."""
        wanted = {object_id(each.sample_id): each for each in samples if self.focus.shows(each)}
        if gone := [object_id(each.sample_id) for each in samples if not self.focus.shows(each)]:
            self._samples.delete_many({"_id": {"$in": gone}})
        found = self._samples.find({"_id": {"$in": list(wanted)}}, [f"{PUSHED}.digest"])
        digests = {each["_id"]: each["metadata"]["pushed"]["digest"] for each in found}
        tags = read_tags(self._folder.db, [each.sample_id for each in samples])
        now = datetime.now(UTC)
        fixed = {"_media_type": "video", "_dataset_id": self.dataset._doc.id, "created_at": now}
        new, updates = [], []
        for key, sample in wanted.items():
            content = self._documents.content(sample, tags.get(sample.sample_id, []))
            content["last_modified_at"] = now
            if key not in digests:
                # FiftyOne shuffles by this number, and expects it between 0.999 and 1.
                new.append({"_id": key, "_rand": 0.999 + int(str(key), 16) / 2**96 / 1000, **fixed, **content})
            elif digests[key] != content["metadata"]["pushed"]["digest"]:
                # An edit that has not been drained yet is left for the drain, which pushes afterwards.
                updates.append(UpdateOne({"_id": key, "$expr": {"$not": [EDITED]}}, {"$set": content}))
        if new:
            self._samples.insert_many(new)
        if updates:
            self._samples.bulk_write(updates, ordered=False)
        return set(wanted)

    def _drain_samples(self, who: str, among: Document) -> None:
        started = datetime.now(UTC)
        found = self._samples.find(among | {"$expr": EDITED}, ["sample_id", "label", "tags", PUSHED])
        if edited := {each["sample_id"]: each for each in found}:
            samples = read_samples(self._folder, ids=edited)
            self._record(who, [(sample, edited[sample.sample_id]) for sample in samples])
            tags = read_tags(self._folder.db, edited)
            updates = []
            for sample in read_samples(self._folder, ids=edited):
                seen = edited[sample.sample_id]
                content = self._documents.content(sample, tags.get(sample.sample_id, []))
                if content["label"] and seen.get("label"):
                    # The editor, which may still be open, knows the label by its id and the sample by its time stamp.
                    content["label"]["_id"] = seen["label"]["_id"]
                unchanged = {"_id": seen["_id"], "label": seen.get("label"), "tags": seen.get("tags")}
                updates.append(UpdateOne(unchanged, {"$set": content}))
                # If it was edited again meanwhile, the next drain must measure from what this one recorded.
                pushed = content["metadata"]["pushed"]
                updates.append(UpdateOne({"_id": seen["_id"]}, {"$set": {PUSHED: pushed}}))
            if updates:
                self._samples.bulk_write(updates)
        self._drained = started

    def _record(self, who: str, edits: Sequence[tuple[Sample, Document]]) -> None:
        classes = read_classes(self._folder)
        decisions: list[tuple[str, Decision]] = []
        added, removed = [], []
        for sample, document in edits:
            pushed, label = document["metadata"]["pushed"], document.get("label") or {}
            name = label.get("label") or ""
            if name != pushed["label"]:
                try:
                    decisions.append((sample.sample_id, classes.decision(name or "unsure")))
                except CurateError as error:
                    log.warning("%s The label is put back.", error.cause)
            # A sample has one label, so a tag on that label is kept as a tag of the sample.
            tags = {*(document.get("tags") or []), *(label.get("tags") or [])}
            added += [(sample.sample_id, tag) for tag in tags - set(pushed["tags"])]
            removed += [(sample.sample_id, tag) for tag in set(pushed["tags"]) - tags]
        with self._folder.db.transaction():
            if decisions:
                label_samples(self._folder.db, decisions, Author(who, "fiftyone"))
            change_tags(self._folder.db, added, removed)
