"""AVA. A row is one action of one person at a whole second, and speaks for half a second on either side."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from curate.exchange.annotations import Annotated, Mark, Person, Span
from curate.exchange.readers.text import bad_row, number, read_rows
from curate_schemas.text import read_text
from curate_schemas.words import Box

# AVA annotates this stretch of each film, and many people keep only that.
ANNOTATED_S = (900, 1801)
_COLUMNS = "video,second,x1,y1,x2,y2,action,person"


def read(path: Path) -> Iterator[Annotated]:
    names = _action_names(path.parent)
    boxes: dict[str, dict[float, dict[float, Box]]] = defaultdict(lambda: defaultdict(dict))
    actions: dict[tuple[str, float], dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
    for line, cells in read_rows(path):
        # Two cells name a keyframe with nobody in it.
        if len(cells) == 2:
            continue
        try:
            video, *numbers, action, identity = cells
            second, x1, y1, x2, y2, person = map(number, [*numbers, identity])
            boxes[video][person][second] = (x1, y1, x2, y2)
            if action:
                actions[video, person][names.get(number(action), action.removesuffix(".0"))].add(second)
        except ValueError as error:
            raise bad_row(path, line, _COLUMNS) from error
    for video, people in boxes.items():
        found = Annotated([video], path, rate=1, reach_s=0.5, excerpt_s=ANNOTATED_S)
        # AVA's own boxes are fractions. Datumaro writes pixels.
        if max(max(box) for seen in people.values() for box in seen.values()) > 1.5:
            found.size = "pixels"
        for person, seen in people.items():
            for stay in _runs(seen):
                spans = [
                    Span(name, run[0], run[-1])
                    for name, seconds in actions[video, person].items()
                    for run in _runs(seconds.intersection(stay))
                ]
                found.people.append(Person([Mark(second, seen[second]) for second in stay], spans=spans))
        yield found


def _runs(seconds: Iterable[float]) -> list[list[float]]:
    runs: list[list[float]] = []
    for second in sorted(seconds):
        if not runs or second - runs[-1][-1] > 1:
            runs.append([])
        runs[-1].append(second)
    return runs


def _action_names(folder: Path) -> dict[float, str]:
    """From the lists beside the file. Without one, an action is called by its number."""
    names: dict[float, str] = {}
    for listing in sorted({*folder.glob("*.pbtxt"), *folder.glob("*action_list*")}):
        for entry in re.findall(r'\{((?:"(?:[^"\\\n]|\\.){0,1000}+"|[^{}"]){0,1000}+)\}', read_text(listing)):
            if name := re.search(r'\bname\s*:\s*"((?:[^"\\]|\\.)*)"', entry):
                # Protocol buffers leave out an id of 0.
                stated = re.search(r"\b(?:label_)?id\s*:\s*(\d+)", entry.replace(name[0], ""))
                names[int(stated[1]) if stated else 0] = re.sub(r"\\(.)", r"\1", name[1])
    return names
