"""A version's tables and record, and the hashes that pin them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from curate.catalog.samples import Sample
from curate.versions.balancing import Copy, Selection
from curate.versions.copies import StoredCopy
from curate_schemas.files import write_whole
from curate_schemas.version import ManifestRow, VersionRecord, table_bytes
from curate_schemas.words import SPLITS, Split

# Not `video`: the same content has the same hash wherever its footage lies.
_CONTENT = itemgetter("sample_id", "split", "label", "group", "kind", "parent_id", "sha256")
_PLACE = itemgetter("label", "group", "video_hash", "track", "start_s")


class Tables(NamedTuple):
    """Each is the file of its name."""

    manifest: list[ManifestRow]
    reserve: list[ManifestRow]
    unlabelled: list[ManifestRow]

    @property
    def rows(self) -> list[ManifestRow]:
        return self.manifest + self.reserve + self.unlabelled


def _row(sample: Sample, split: Split) -> ManifestRow:
    return {
        "sample_id": sample.sample_id,
        "split": split,
        "label": sample.label,
        "group": sample.group,
        "kind": sample.kind,
        "video": sample.video,
        "start_s": sample.start_s,
        "end_s": sample.end_s,
        "parent_id": "",
        "path": sample.path,
        "video_hash": sample.video_id,
        "track": sample.track,
        "state": sample.state,
        "quality": sample.quality,
        "motion": sample.motion,
        "box_height": sample.box_height,
        "people": sample.people,
        "sha256": sample.sha256,
    }


def tabulate(selection: Selection, stored: Mapping[Copy, StoredCopy], unlabelled: Iterable[Sample]) -> Tables:
    manifest = [_row(sample, split) for split in SPLITS for sample in selection.chosen[split]]
    for copy in selection.copies:
        row = _row(copy.parent, "train")
        row["parent_id"] = copy.parent.sample_id
        row["sample_id"], row["path"], row["sha256"] = stored[copy]
        manifest.append(row)
    # The sort is stable, so a copy follows its parent.
    manifest.sort(key=lambda row: (SPLITS.index(row["split"]), *_PLACE(row)))
    reserve = [_row(sample, split) for split, samples in selection.reserve.items() for sample in samples]
    return Tables(manifest, reserve, [_row(sample, "train") for sample in unlabelled])


def content_hash(record: VersionRecord, tables: Tables, fold_hashes: Sequence[str] = ()) -> str:
    """Equal for two versions with the same pixels under the same labels in the same splits."""
    digest = hashlib.sha256(record.model_dump_json(include={"classes", "sampling", "crop", "leaky"}).encode())
    for rows in tables:
        digest.update("\n".join("\t".join(_CONTENT(row)) for row in rows).encode() + b"\0")
    digest.update(" ".join(fold_hashes).encode())
    return digest.hexdigest()


def freeze(folder: Path, record: VersionRecord, tables: Tables, fold_hashes: Sequence[str] = ()) -> VersionRecord:
    """Write the tables and the record, which is returned with its hashes filled in."""
    hashes = {}
    for name, rows in tables._asdict().items():
        content = table_bytes(rows)
        write_whole(folder / f"{name}.csv", content, durable=True)
        hashes[f"{name}.csv"] = hashlib.sha256(content).hexdigest()
    record = record.model_copy(update={"tables": hashes, "content_hash": content_hash(record, tables, fold_hashes)})
    write_whole(folder / "version.json", f"{record.model_dump_json(indent=2)}\n".encode(), durable=True)
    return record
