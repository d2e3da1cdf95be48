"""One picture of a version: a row for each class, with samples of train, val and test from different groups."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.progress import counted, log
from curate_schemas.version import ManifestRow
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES, Split

MAX_CLASSES = 50
_TILES: dict[Split, int] = {"train": 6, "val": 3, "test": 3}
_WIDTH, _HEIGHT = CROP_WIDTH * 2 // 3, CROP_HEIGHT * 2 // 3
_CAPTION, _GAP = 22, 12


def draw_contact_sheet(project: Path, classes: Sequence[str], rows: Sequence[ManifestRow]) -> Image.Image:
    classes = classes[:MAX_CLASSES]
    cells = defaultdict(list)
    for row in rows:
        if not row["parent_id"]:
            cells[row["label"], row["split"]].append(row)
    width = sum(tiles * _WIDTH + _GAP for tiles in _TILES.values()) + _GAP
    sheet = Image.new("RGB", (width, len(classes) * (_HEIGHT + _CAPTION) + _GAP), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    unreadable = 0
    for line, name in enumerate(classes):
        left, top = _GAP, line * (_HEIGHT + _CAPTION) + _CAPTION
        for split, tiles in _TILES.items():
            draw.text((left, top - 4), f"{name[:30]}: {split}", "black", font, anchor="ls")
            for place, row in enumerate(_varied(cells[name, split], tiles)):
                try:
                    frame = Image.fromarray(read_frames(project / row["path"])[SAMPLE_FRAMES // 2])
                except CurateError:
                    unreadable += 1
                    continue
                sheet.paste(frame.resize((_WIDTH - 1, _HEIGHT)), (left + place * _WIDTH, top))
            left += tiles * _WIDTH + _GAP
    if unreadable:
        log.warning(
            "The contact sheet lacks %s. `curate verify` says why.", counted(unreadable, "unreadable filmstrip")
        )
    return sheet


def _varied(rows: Sequence[ManifestRow], count: int) -> list[ManifestRow]:
    """One of each group before a second of any. Ids are hashes, so their order is as good as a draw."""
    turns: dict[str, int] = defaultdict(int)
    queue = []
    for row in sorted(rows, key=lambda row: row["sample_id"]):
        turns[row["group"]] += 1
        queue.append((turns[row["group"]], row))
    return [row for _, row in sorted(queue, key=lambda waiting: waiting[0])[:count]]
