"""A sample as a MongoDB document. Writing these directly is some twenty times quicker than FiftyOne's own way."""

import hashlib
import json
from os.path import commonpath
from pathlib import Path
from typing import Any

from bson import ObjectId

from curate.catalog.samples import Sample
from curate.catalog.videos import read_videos
from curate.exchange.writers.fiftyone import clip_metadata
from curate.review.focus import Focus
from curate.review.media import preview_path, preview_rate

Document = dict[str, Any]

# Each document keeps what was last pushed to it, and only a difference from that is an edit made in FiftyOne.
PUSHED = "metadata.pushed"
EDITED = {
    "$or": [
        {"$ne": [{"$ifNull": ["$label.label", ""]}, f"${PUSHED}.label"]},
        {"$ne": [{"$ifNull": ["$tags", []]}, f"${PUSHED}.tags"]},
        {"$ne": [{"$ifNull": ["$label.tags", []]}, []]},
    ]
}
_COPIED = (
    "sample_id",
    "state",
    "kind",
    "group",
    "track",
    "start_s",
    "end_s",
    "quality",
    "motion",
    "box_height",
    "people",
)
_COPIED_IF_SET = ("flag", "flaws", "proposal")


def object_id(name: str) -> ObjectId:
    """The same in every rebuild, so that a saved view which lists samples stays true."""
    return ObjectId(hashlib.sha256(name.encode()).digest()[:12])


class Documents:
    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        self._splits, self._verdicts = focus.splits(), focus.verdicts
        folders = [Path(video.path).parent for video in read_videos(focus.folder)]
        self._footage = f"{commonpath(folders)}/" if folders else ""

    def content(self, sample: Sample, tags: list[str]) -> Document:
        """The fields that follow the catalog."""
        sample_id, verdict = sample.sample_id, self._verdicts.get(sample.sample_id)
        fields: Document = {name: getattr(sample, name) for name in _COPIED}
        fields |= {name: getattr(sample, name) or None for name in _COPIED_IF_SET}
        fields |= {
            "filepath": preview_path(self._focus.folder, sample_id),
            "video": sample.video.removeprefix(self._footage),
            "split": self._splits.get(sample_id),
            "mistaken": verdict and verdict.label != verdict.predicted,
            "tags": tags,
        }
        labels = {
            "label": sample.label and {"label": sample.label},
            "version_label": verdict and {"label": verdict.label},
            "prediction": verdict and {"label": verdict.predicted, "confidence": verdict.confidence},
        }
        digest = hashlib.sha256(json.dumps([fields, labels]).encode()).hexdigest()[:16]
        for name, label in labels.items():
            fields[name] = (
                {"_id": object_id(sample_id + name), "_cls": "Classification", "tags": [], **label} if label else None
            )
        pushed = {"label": sample.label, "tags": tags, "digest": digest}
        fields["metadata"] = clip_metadata(preview_rate(sample)) | {"pushed": pushed}
        return fields
