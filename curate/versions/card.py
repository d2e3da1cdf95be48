"""A version's dataset card: README.md, with its contact sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from curate.catalog.videos import Video
from curate.versions.contact_sheet import draw_contact_sheet
from curate.versions.freezing import Tables
from curate_schemas.progress import counted
from curate_schemas.version import ManifestRow, VersionRecord
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES, SPLITS

CARD_FILE = "README.md"
SHEET_FILE = "contact-sheet.jpg"


def write_card(
    folder: Path,
    project: Path,
    record: VersionRecord,
    tables: Tables,
    videos: Sequence[Video],
    left_out: Mapping[str, int],
    notes: Sequence[str],
) -> None:
    draw_contact_sheet(project, record.classes, tables.manifest).save(folder / SHEET_FILE, quality=85)
    sections = {
        f"# Version {record.name}{' (leaky)' if record.leaky else ''}": _opening(record, tables),
        "## Read first": [f"- {_text(note)}" for note in notes],
        "## Classes": _classes(record, tables),
        "## Kinds and states": _kinds_and_states(record, tables.manifest),
        "## Left out": _table(["reason", "samples"], left_out.items()) if left_out else [],
        "## Contact sheet": [f"![The middle frames of samples of each class, by split]({SHEET_FILE})"],
        "## Settings": _table(["setting", "value"], _settings(record)),
        "## Groups and sources": _sources(record, tables.manifest + tables.reserve, videos),
    }
    blocks = [f"{title}\n\n{body}\n" for title, lines in sections.items() if (body := "\n".join(lines))]
    (folder / CARD_FILE).write_text("\n".join(blocks), encoding="utf-8", newline="\n")


def _text(value: object) -> str:
    """Users' names stay text: no Markdown, HTML or line break in them takes effect."""
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(value).split()))


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(map(_text, row))} |"


def _opening(record: VersionRecord, tables: Tables) -> Iterator[str]:
    yield (
        f"{counted(len(tables.manifest), 'sample')} of {counted(len(record.classes), 'class')}. A sample is"
        f" {SAMPLE_FRAMES} crops of one person, {CROP_HEIGHT} high and {CROP_WIDTH} wide, taken at"
        f" {record.sampling.frames_per_s:g} a second."
    )
    yield "No group of test is in train or val." if record.leaky else "No group is in two splits."
    if record.test_kind:
        yield f"Test is all the {record.test_kind} footage, a kind that train and val do not hold."
    if record.folds:
        yield f"It has {record.folds} folds, and each group is the test of one. The counts below are the first fold's."
    yield f"\nContent hash: `{record.content_hash}`"


def _classes(record: VersionRecord, tables: Tables) -> Iterator[str]:
    samples = Counter((row["label"], row["split"]) for row in tables.manifest)
    copies = Counter(row["label"] for row in tables.manifest if row["parent_id"])
    reserve = Counter(row["label"] for row in tables.reserve)
    places = {(row["label"], row["split"], row["group"]) for row in tables.manifest + tables.reserve}
    groups = Counter(place[:2] for place in places)
    yield from _table(
        ["class", *SPLITS, "copies in train", "reserve", *(f"{split} groups" for split in SPLITS)],
        (
            [name, *(samples[name, s] for s in SPLITS), copies[name], reserve[name], *(groups[name, s] for s in SPLITS)]
            for name in record.classes
        ),
    )
    yield "\nCopies are augmented. The reserve is what balancing trimmed from val and test; scores include it."


def _kinds_and_states(record: VersionRecord, rows: Sequence[ManifestRow]) -> Iterator[str]:
    counts = Counter((row["label"], row["kind"], row["state"], row["split"]) for row in rows)
    cells = sorted({cell[:3] for cell in counts}, key=lambda cell: (record.classes.index(cell[0]), cell))
    return _table(["class", "kind", "state", *SPLITS], ([*cell, *(counts[*cell, s] for s in SPLITS)] for cell in cells))


def _settings(record: VersionRecord) -> Iterator[tuple[str, object]]:
    for section in ("sampling", "crop", "split", "augmentation"):
        for name, value in getattr(record, section).model_dump(mode="json").items():
            if value != {}:
                yield f"{section}.{name}", ", ".join(f"{v:g}" for v in value) if isinstance(value, list) else str(value)
    for name in ("only_reviewed", "per_class", "test_kind", "folds", "leaky", "reshuffled"):
        if value := getattr(record, name):
            yield name, value


def _sources(record: VersionRecord, rows: Sequence[ManifestRow], videos: Sequence[Video]) -> Iterator[str]:
    """By file name alone: a card is passed on, and a path says more about its owner than about the footage."""
    by_id = {video.id: video for video in videos}
    counts = Counter((row["group"], row["video_hash"], row["split"]) for row in rows if not row["parent_id"])
    licences = Counter(by_id[video_id].licence or "none noted" for video_id in {key[1] for key in counts})
    yield f"{counted(record.groups, 'group')}, of which {record.assumed_groups:,} are assumed and not stated."
    if record.assumed_groups:
        yield "An actor or a place that appears in two assumed groups can be on two sides."
    yield ""
    yield from _table(["licence", "videos"], sorted(licences.items()))
    yield ""
    yield from _table(
        ["group", "split", "video", "kind", "samples", "licence"],
        (
            [group, split, PurePath(by_id[video_id].path).name, by_id[video_id].kind, count, by_id[video_id].licence]
            for (group, video_id, split), count in sorted(counts.items())
        ),
    )
