"""AVA: a row for each person at each whole second of a source video, with that second's frame."""

import csv
import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image

from curate.exchange.originals import Action, Original, ship_originals
from curate.exchange.shipment import Shipment
from curate.footage.reader import open_reader

# A box this far beyond the end of its track is still about where the person is.
HELD_S = 0.25

LOADING = """\
import datumaro
dataset = datumaro.Dataset.import_from(root, "ava")
"""


def write(shipment: Shipment) -> None:
    folder = shipment.out / "annotations"
    folder.mkdir()
    entries = (
        f"label {{\n  name: {json.dumps(name, ensure_ascii=False)}\n  label_id: {place + 1}\n}}\n"
        for name, place in shipment.label_ids.items()
    )
    (folder / "ava_action_list_v2.2.pbtxt").write_text("".join(entries), encoding="utf-8")
    with ExitStack() as files:
        tables = {
            split: csv.writer(
                files.enter_context((folder / f"ava_{split}_v2.2.csv").open("w", encoding="utf-8", newline="")),
                lineterminator="\n",
            )
            for split in shipment.sizes
        }
        for original in ship_originals(shipment):
            keyframes = _keyframes(original)
            for (second, person), action in sorted(keyframes.items()):
                box = (f"{side:.3f}" for side in action.track.boxes_at(np.array([second]))[0].clip(0, 1))
                action_id = shipment.label_ids[action.label] + 1
                tables[action.split].writerow([original.path.stem, f"{second:04}", *box, action_id, person])
            _write_frames(original, {second for second, _ in keyframes}, shipment.out / "frames" / original.path.stem)


def _keyframes(original: Original) -> dict[tuple[int, int], Action]:
    """By second and person, the action that fills most of the half second on either side."""
    last = max(0, math.ceil(original.video.duration_s) - 1)
    filled: dict[tuple[int, int], Counter[Action]] = defaultdict(Counter)
    for action in original.actions:
        track = action.track
        near = range(round(action.start_s), min(round(action.end_s), last) + 1)
        seconds = [second for second in near if track.start_s - HELD_S <= second <= track.end_s + HELD_S]
        for second in seconds or [min(round((action.start_s + action.end_s) / 2), last)]:
            filled_ms = round(1000 * (min(action.end_s, second + 0.5) - max(action.start_s, second - 0.5)))
            filled[second, action.person][action] = filled_ms
    return {key: actions.most_common(1)[0][0] for key, actions in filled.items()}


def _write_frames(original: Original, seconds: Collection[int], folder: Path) -> None:
    folder.mkdir(parents=True)
    size = (original.video.width, original.video.height)
    with open_reader(original.path) as reader:
        pictures = reader.pictures(max(0, min(seconds) - 1))
        picture = next(pictures)
        for second in sorted(seconds):
            while picture.time_s < second - 1e-3 and (later := next(pictures, None)):
                picture = later
            Image.fromarray(picture.rgb(size)).save(folder / f"{folder.name}_{second:04}.jpg", quality=90)
