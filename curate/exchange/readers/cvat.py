"""CVAT for video 1.1. Frames count from 0, and boxes are in pixels."""

import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from curate.exchange.annotations import Annotated, Mark, Person, Span
from curate.exchange.readers.text import number
from curate.ingest.markup import check_xml, unpacked
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted
from curate_schemas.settings import class_key
from curate_schemas.text import refuse_large

_ACTION_ATTRIBUTES = ("action", "actions", "activity", "behaviour", "behavior", "class", "label")
_NO_ACTION = ("", "none", "undefined", "unknown")
_AS_VIDEO = "Export each task on its own as 'CVAT for video 1.1'."


def read(path: Path) -> Iterator[Annotated]:
    root = _root(path)
    if root.tag != "annotations":
        raise ValueError("it has no <annotations>")
    if root.find("image") is not None:
        raise CurateError(f"{path} is 'CVAT for images', which has no tracks.", _AS_VIDEO)
    if len(tasks := root.findall("meta//task")) > 1:
        raise CurateError(f"{path} holds a project of {len(tasks)} tasks.", _AS_VIDEO)
    names = [root.findtext("meta//source"), root.findtext("meta//task/name")]
    found = Annotated([name for name in names if name], path, size="pixels")
    if (size := root.find("meta//original_size")) is not None:
        found.size = number(size.findtext("width")), number(size.findtext("height"))
    stop = root.findtext("meta//stop_frame")
    tracks = root.findall("track")
    for track in tracks:
        found.people.extend(_people(track, number(stop) if stop else None))
    if boxless := sum(track.find("box") is None for track in tracks):
        found.notes.append(f"{path.name}: left out {counted(boxless, 'track')} of shapes other than boxes.")
    yield found


def _root(path: Path) -> Element:
    refuse_large(path, path.stat().st_size)
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            xml = unpacked(path, archive, archive.getinfo("annotations.xml"))
    else:
        xml = path.read_bytes()
    check_xml(xml)
    return fromstring(xml)


def _mark(box: Element) -> Mark:
    x1, y1, x2, y2 = (number(box.attrib[side]) for side in ("xtl", "ytl", "xbr", "ybr"))
    return Mark(number(box.attrib["frame"]), (x1, y1, x2, y2), number(box.get("rotation", 0)))


def _people(track: Element, stop_frame: float | None) -> Iterator[Person]:
    """One for each stay in view. A box holds until the next says that it is outside, or the task ends."""
    boxes = sorted(track.findall("box"), key=lambda box: number(box.attrib["frame"]))
    runs = [(gone, list(run)) for gone, run in groupby(boxes, key=lambda box: box.get("outside") == "1")]
    for place, (gone, stay) in enumerate(runs):
        if gone:
            continue
        marks = [_mark(box) for box in stay]
        last = marks[-1]
        if place + 1 < len(runs):
            outside = _mark(runs[place + 1][1][0])
            if outside.at - 1 > last.at:
                share = 1 - 1 / (outside.at - last.at)
                x1, y1, x2, y2 = (was + share * (to - was) for was, to in zip(last.box, outside.box, strict=True))
                marks.append(Mark(outside.at - 1, (x1, y1, x2, y2), last.degrees))
        elif stop_frame is not None and stop_frame > last.at:
            marks.append(last._replace(at=stop_frame))
        yield Person(marks, track.get("label", ""), list(_attribute_spans(stay, marks)))


def _attribute_spans(boxes: list[Element], marks: list[Mark]) -> Iterator[Span]:
    since: dict[tuple[str, bool], float] = {}
    values: dict[str, str] = {}
    for box, mark in zip(boxes, marks, strict=False):
        values |= {each.get("name", ""): (each.text or "").strip() for each in box.findall("attribute")}
        now = {(name, False) for name, value in values.items() if value.lower() == "true"}
        now |= {
            (value, True)
            for name, value in values.items()
            if class_key(name) in _ACTION_ATTRIBUTES and class_key(value) not in _NO_ACTION
        }
        for word, certain in sorted(since.keys() - now):
            yield Span(word, since.pop((word, certain)), mark.at, certain)
        since = dict.fromkeys(sorted(now), mark.at) | since
    yield from (Span(word, start, marks[-1].at, certain) for (word, certain), start in since.items())
