"""The export formats, one file each.

A format has `write(shipment)`, which fills a folder, and `LOADING`, the Python that reads the folder `root`.
`project` is an archive instead.
"""

from importlib import import_module
from types import ModuleType

WRITERS = {
    "videos": "split/class/id.mp4",
    "frames": "split/class/id/ with ten numbered images",
    "npy": "arrays that can be memory-mapped",
    "tfrecord": "shards for tf.data",
    "huggingface": "a videofolder for datasets",
    "mmaction": "clips and lists for MMAction2",
    "ava": "AVA's CSV, with the source videos",
    "cvat": "CVAT for video, with the source videos",
    "fiftyone": "a FiftyOneDataset",
    "project": "an archive of a project with just this version",
}


def load_writer(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
