"""Label Studio's JSON and JSON-MIN. Frames count from 1 at the project's rate, and boxes are percentages."""

import math
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from curate.exchange.annotations import Annotated, Mark, Person, Span
from curate.exchange.readers.text import number, read_json
from curate.footage.sources import VIDEO_SUFFIXES
from curate_schemas.text import read_text

# Label Studio counts frames at this rate, whatever the video's own, unless its config gives another.
DEFAULT_RATE = 24
_FRAME_RATE = re.compile(r"""framerate\s*=\s*["']([^"']*)""", re.IGNORECASE)
# Label Studio puts this before the name of a file that was uploaded to it.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def read(path: Path) -> Iterator[Annotated]:
    document = read_json(path)
    beside = [folder / "config.xml" for folder in (path.parent, path.parent.parent)]
    config = next((read_text(each) for each in beside if each.is_file()), "")
    for task in document if isinstance(document, list) else [document]:
        values = _values(task)
        found = Annotated(list(_names(task)), path, size=(100, 100), pivot=0)
        project = task.get("project")
        own_config = project.get("label_config", "") if isinstance(project, dict) else config
        found.rate = _timed_rate(values) or _configured_rate(own_config) or "frames"
        for value in values:
            found.people.extend(_people(value))
            for stretch in value.get("ranges", []):
                # A range holds its last frame, and so reaches to the start of the next.
                start, end = number(stretch["start"]) - 1, number(stretch["end"])
                found.spans += [Span(label, start, end) for label in value.get("timelinelabels", [])]
            found.spans += [Span(label, 0, math.inf, certain=False) for label in value.get("choices", [])]
        found.rate_in_doubt = any(span.certain for span in found.spans)
        if found.people or found.spans:
            yield found


def _values(task: dict[str, Any]) -> list[dict[str, Any]]:
    """The regions of the annotation that counts: the ground truth, or else the last. A task's predictions do not."""
    annotations = task.get("annotations") or [task.get("annotation") or task]
    if not (standing := [each for each in annotations if not each.get("was_cancelled")]):
        return []
    chosen = max(reversed(standing), key=lambda each: bool(each.get("ground_truth")))
    if "result" in chosen:
        return [region["value"] for region in chosen["result"] if "value" in region]
    # JSON-MIN has each control's regions under that control's name.
    return [
        each for regions in task.values() if isinstance(regions, list) for each in regions if isinstance(each, dict)
    ]


def _names(task: dict[str, Any]) -> Iterator[str]:
    data = task.get("data") or (task["task"].get("data", {}) if isinstance(task.get("task"), dict) else task)
    for key, value in data.items():
        if isinstance(value, str):
            address = urlsplit(value)
            name = PurePosixPath(parse_qs(address.query).get("d", [unquote(address.path)])[0])
            if key == "video" or name.suffix.lower() in VIDEO_SUFFIXES:
                yield str(name)
                yield _UPLOAD_PREFIX.sub("", name.name)


def _configured_rate(config: str) -> float | None:
    """None without a config, or where it takes the rate from each task's data."""
    if stated := _FRAME_RATE.search(config):
        return number(stated[1]) if stated[1][:1].isdigit() else None
    return DEFAULT_RATE if config else None


def _timed_rate(values: list[dict[str, Any]]) -> float | None:
    """Rectangles show the rate: a keyframe's `time` is its frame divided by it."""
    keys = [key for value in values for key in value.get("sequence", []) if key.get("time")]
    last = max(keys, key=lambda key: number(key["frame"]), default=None)
    return number(last["frame"]) / number(last["time"]) if last else None


def _people(value: dict[str, Any]) -> Iterator[Person]:
    """One for each stay in view. A keyframe that is not `enabled` is the last of a stay."""
    labels = value.get("labels") or [""]
    stays: list[list[Mark]] = [[]]
    for key in sorted(value.get("sequence", []), key=lambda key: number(key["frame"])):
        x, y, width, height = (number(key[name]) for name in ("x", "y", "width", "height"))
        stays[-1].append(Mark(number(key["frame"]) - 1, (x, y, x + width, y + height), number(key.get("rotation", 0))))
        if not key.get("enabled", True):
            stays.append([])
    if stays[-1]:
        stays[-1].append(stays[-1][-1]._replace(at=math.inf))
    return (Person(marks, label) for marks in stays if marks for label in labels)
