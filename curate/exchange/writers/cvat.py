"""CVAT for video 1.1: annotations/NAME.xml for each videos/NAME, with a track for each action."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from curate.catalog.videos import Video
from curate.exchange.originals import Action, Original, ship_originals
from curate.exchange.shipment import Shipment

LOADING = """\
# In CVAT: make a task from videos/NAME with the labels of classes.txt, and upload annotations/NAME.xml as CVAT 1.1.
import datumaro
dataset = datumaro.Dataset.import_from(f"{root}/annotations", "cvat")
"""


def write(shipment: Shipment) -> None:
    (shipment.out / "annotations").mkdir()
    for original in ship_originals(shipment):
        root = Element("annotations")
        _texts(root, version="1.1")
        root.append(_meta(original, shipment.label_ids))
        root.extend(_track(number, action, original.video) for number, action in enumerate(original.actions))
        indent(root)
        ElementTree(root).write(shipment.out / "annotations" / f"{original.path.stem}.xml", "utf-8", True)


def _texts(parent: Element, **children: object) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = str(text)


def _meta(original: Original, classes: Iterable[str]) -> Element:
    video, meta = original.video, Element("meta")
    task = SubElement(meta, "task")
    _texts(task, name=original.path.stem, size=video.frames, mode="interpolation", overlap=0)
    _texts(task, subset="+".join(sorted({action.split for action in original.actions})))
    _texts(task, start_frame=0, stop_frame=video.frames - 1, frame_filter="", source=original.path.name)
    labels = SubElement(task, "labels")
    for name in classes:
        _texts(SubElement(labels, "label"), name=name, type="rectangle", attributes="")
    _texts(SubElement(task, "original_size"), width=video.width, height=video.height)
    return meta


def _track(number: int, action: Action, video: Video) -> Element:
    track = action.track
    inner_s = track.times_s[(action.start_s < track.times_s) & (track.times_s < action.end_s)]
    times_s = np.concatenate([[action.start_s], inner_s, [action.end_s]])
    frames = np.interp(times_s, track.times_s, track.instants["frame"]).round().astype(int).tolist()
    pixels = track.boxes_at(times_s).clip(0, 1) * np.tile([video.width, video.height], 2)
    boxes = dict(zip(frames, pixels, strict=True))
    # CVAT carries a track on to the end of the video unless a box says that it has left.
    if frames[-1] + 1 < video.frames:
        boxes[frames[-1] + 1] = pixels[-1]
    element = Element("track", id=str(number), label=action.label, source="file")
    for frame, box in boxes.items():
        flags = {"outside": str(int(frame > frames[-1])), "occluded": "0", "keyframe": "1"}
        sides = {name: f"{side:.2f}" for name, side in zip(("xtl", "ytl", "xbr", "ybr"), box, strict=True)}
        SubElement(element, "box", {"frame": str(frame), **flags, **sides, "z_order": "0"})
    return element
