"""What `curate ingest` can be told."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict


class IngestOptions(TypedDict, total=False):
    # For every video that a table says nothing else about.
    kind: str | None
    label: str | None
    licence: str | None
    # Regular expressions, whose first capture in the path below the ingested folder is the label or the group.
    label_from: str | None
    group: str | None
    # From the words in names, folders and tables to classes.
    map: Mapping[str, str] | None
    table: str | Path | None
    # From our column names to the table's own.
    columns: Mapping[str, str] | None
    # The rate of folders of frames.
    fps: float | None
    # Each block of this many seconds is a group of its own.
    block_s: float | None
    max_per_hour: int | None
    # detr, none, or the path of an SSD MobileNet .tflite file.
    detector: str | None
    # The address of a Ray cluster, or local.
    ray: str | None
