"""The import formats, one file each, with `read(path)`, which gives what a file says of each video."""

from importlib import import_module
from types import ModuleType

READERS = {
    "cvat": "CVAT for video: annotations.xml, or the zip around it",
    "label-studio": "JSON with timeline labels, rectangles or choices",
    "ava": "CSV, with its action list beside it",
    "kinetics": "CSV or JSON",
    "mot": "gt.txt, with any labels.txt and seqinfo.ini",
}


def load_reader(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")
