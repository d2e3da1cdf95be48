"""MOTChallenge. Frames count from 1, and boxes are in pixels."""

import configparser
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from curate.exchange.annotations import Annotated, Mark, Person, Span
from curate.exchange.readers.text import bad_row, number, read_rows
from curate_schemas.text import read_text

# Without labels.txt: no class, pedestrian, person on a vehicle and static person.
_PEOPLE = (-1, 1, 2, 7)
# A person who is missing for more frames than this, and for longer than is usual in the file, has left the view.
_MAX_GAP = 5
_COLUMNS = "frame,id,left,top,width,height,..."


def read(path: Path) -> Iterator[Annotated]:
    found = _sequence(path)
    listing = path.with_name("labels.txt")
    labels = dict(enumerate(map(str.strip, read_text(listing).splitlines()), 1)) if listing.is_file() else {}
    tracks: dict[float, dict[float, tuple[Mark, str]]] = defaultdict(dict)
    left_out: Counter[str] = Counter()
    for line, cells in read_rows(path):
        try:
            frame, identity, left, top, width, height, *rest = map(number, cells if cells[1:] else cells[0].split())
        except ValueError as error:
            raise bad_row(path, line, _COLUMNS) from error
        # The older layout has a place in the world where the newer has a class and a visibility.
        kind = int(rest[1]) if len(rest) in (2, 3) else -1
        if rest[:1] == [0]:
            left_out["marked to be ignored"] += 1
        elif identity < 0:
            left_out["of no track"] += 1
        elif not labels and kind not in _PEOPLE:
            left_out["not of people"] += 1
        else:
            tracks[identity][frame] = Mark(frame - 1, (left, top, left + width, top + height)), labels.get(kind, "")
    found.notes += [f"{path.name}: left out the boxes that are {why}: {count:,}." for why, count in left_out.items()]
    if any(0 in rows for rows in tracks.values()):
        found.notes.append(f"{path.name} has a frame 0, so its frames are taken to count from 0 and not from 1.")
        tracks = {key: {at: (m._replace(at=at), n) for at, (m, n) in rows.items()} for key, rows in tracks.items()}
    for rows in tracks.values():
        frames = np.array(sorted(rows))
        steps = np.diff(frames)
        for stay in np.split(frames, np.flatnonzero(steps > max(_MAX_GAP, 2 * min(steps, default=0))) + 1):
            found.people.append(_person([rows[frame] for frame in stay]))
    yield found


def _person(rows: list[tuple[Mark, str]]) -> Person:
    marks = [mark for mark, _ in rows]
    starts = [(mark.at, label) for place, (mark, label) in enumerate(rows) if not place or label != rows[place - 1][1]]
    if len(starts) == 1:
        return Person(marks, starts[0][1])
    ends = [*(start for start, _ in starts[1:]), marks[-1].at]
    return Person(marks, spans=[Span(label, start, end) for (start, label), end in zip(starts, ends, strict=True)])


def _sequence(path: Path) -> Annotated:
    """A tracker's results are named after their sequence. Ground truth lies inside it."""
    folder = path.parent.parent if path.parent.name in ("gt", "det") else path.parent
    info = configparser.ConfigParser(interpolation=None)
    if (folder / "seqinfo.ini").is_file():
        info.read_string(read_text(folder / "seqinfo.ini"))
    stated = info["Sequence"] if info.has_section("Sequence") else info["DEFAULT"]
    found = Annotated([], path, size="pixels", fps=number(stated["frameRate"]) if "frameRate" in stated else None)
    if (frames := folder / stated.get("imDir", "img1")).is_dir():
        found.frames = frames
    if "name" in stated:
        found.names = [stated["name"], folder.name]
    if "imWidth" in stated and "imHeight" in stated:
        found.size = number(stated["imWidth"]), number(stated["imHeight"])
    return found
