"""Small clips, each unlike every other, for tests that need no detector."""

import zlib

import cv2
import numpy as np
import tomlkit

from tests.footage.forms import write

SIZE = (128, 96)


def frames(seed, duration_s=2.0, fps=24, place=None):
    """A striped figure that wanders over a textured place."""
    random = np.random.default_rng(seed)
    background = cv2.resize(np.random.default_rng(place or seed).integers(50, 200, (12, 16, 3), np.uint8), SIZE)
    figure = cv2.resize(random.integers(0, 255, (6, 3, 3), np.uint8), (24, 48), interpolation=cv2.INTER_NEAREST)
    stops = random.uniform(0, 1, (round(2 * duration_s) + 2, 2)) * (104, 48)
    for index in range(round(duration_s * fps)):
        left, top = (round(np.interp(2 * index / fps, range(len(stops)), side)) for side in stops.T)
        picture = background.copy()
        picture[top : top + 48, left : left + 24] = figure
        yield picture


def clip(path, duration_s=2.0, fps=24, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write(path, frames(zlib.crc32("/".join(path.parts[-2:]).encode()), duration_s, fps, **options), fps)


def by_name(rows, column):
    """The values that each video's rows have in a column, by the video's file name."""
    values = {}
    for row in rows:
        values.setdefault(row.video.rpartition("/")[2], set()).add(getattr(row, column))
    return values


def change_setting(project, name, value):
    path = project.root / "curate.toml"
    settings = tomlkit.parse(path.read_text())
    section, key = name.split(".")
    settings[section][key] = value
    path.write_text(tomlkit.dumps(settings))
