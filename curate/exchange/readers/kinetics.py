"""Kinetics: one label for a stretch of a video, in seconds, with its official split."""

from collections.abc import Iterator
from pathlib import Path

from curate.exchange.annotations import Annotated, Span
from curate.exchange.readers.text import number, read_json
from curate.ingest.sheets import read_sheet
from curate.ingest.spans import parse_time
from curate.ingest.statements import SPLIT_NAMES
from curate_schemas.errors import CurateError

_COLUMNS = {"file": "youtube_id", "start": "time_start", "end": "time_end"}


def read(path: Path) -> Iterator[Annotated]:
    if path.suffix.lower() == ".json":
        for video, entry in read_json(path).items():
            start_s, end_s = map(number, entry["annotations"]["segment"])
            span = Span(entry["annotations"].get("label") or "", start_s, end_s)
            yield _clip(path, video, span, entry.get("subset") or "")
        return
    for line, cells in read_sheet(path, _COLUMNS):
        try:
            if isinstance(cells, CurateError):
                raise cells
            if not cells["file"]:
                raise CurateError("It names no video.", remedy="Correct the line, or delete it.")
            span = Span(cells.get("label", ""), parse_time(cells["start"]), parse_time(cells["end"]))
        except CurateError as error:
            raise CurateError(f"{path}, line {line}: {error.cause}", error.remedy) from error
        yield _clip(path, cells["file"], span, cells.get("split", ""))


def _clip(path: Path, video: str, span: Span, split: str) -> Annotated:
    if span.end <= span.start:
        raise ValueError(f"the clip of {video} ends at {span.end:g} s, which is not after its start")
    # The usual downloads cut the stretch out, and most name the file after it.
    names = [f"{video}_{int(span.start):06}_{int(span.end):06}", video]
    found = Annotated(names, path, spans=[span] if span.label else [], rate=1, excerpt_s=(span.start, span.end))
    found.split = SPLIT_NAMES.get(split.strip().casefold())
    if split and not found.split:
        found.notes.append(f"{path.name}: '{split}' is not train, val or test, so it pins nothing.")
    return found
