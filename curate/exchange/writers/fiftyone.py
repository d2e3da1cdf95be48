"""A FiftyOneDataset of clips, tagged by split. It is written directly, since FiftyOne's exporter needs a database."""

import json
from collections.abc import Iterator
from typing import Any

from curate.exchange.shipment import FACTS, Shipment, facts
from curate_schemas.version import ManifestRow
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES

# The release whose layout this is. Later ones migrate it as they load it.
LAYOUT_OF = "1.22.1"

LOADING = """\
import fiftyone as fo
dataset = fo.Dataset.from_dir(root, dataset_type=fo.types.FiftyOneDataset)
counts = dataset.match_tags("train").count_values("ground_truth.label")
"""


def write(shipment: Shipment) -> None:
    (shipment.out / "metadata.json").write_text(json.dumps(_dataset(shipment)))
    (shipment.out / "frames.json").write_text('{"frames": []}')
    with (shipment.out / "samples.json").open("w") as file:

        def listed() -> Iterator[tuple[ManifestRow, str]]:
            clips = shipment.each(lambda row: shipment.write_clip(row, f"data/{row['sample_id']}.mp4"))
            for place, (row, name) in enumerate(clips):
                file.write(f"{',' if place else ''}\n{json.dumps(_sample(shipment, row, name))}")
                yield row, name

        file.write('{"samples": [')
        shipment.write_manifest(listed())
        file.write("\n]}\n")


def _sample(shipment: Shipment, row: ManifestRow, name: str) -> dict[str, object]:
    known, rate = facts(row), shipment.version.record.sampling.frames_per_s
    label = {"_id": {"$oid": row["sha256"][:24]}, "_cls": "Classification", "tags": [], "label": known.pop("label")}
    return known | {
        "filepath": name,
        "tags": [row["split"]],
        "_media_type": "video",
        # FiftyOne shuffles and takes samples by this number, which it keeps just below 1.
        "_rand": 0.999 + int(row["sample_id"][:8], 16) / 16**8 / 1000,
        "ground_truth": label,
        "metadata": clip_metadata(rate) | {"size_bytes": (shipment.out / name).stat().st_size, "encoding_str": "avc1"},
    }


def clip_metadata(rate: float) -> dict[str, object]:
    """What FiftyOne would find by opening a sample's clip."""
    return {
        "_cls": "VideoMetadata",
        "mime_type": "video/mp4",
        "frame_width": CROP_WIDTH + CROP_WIDTH % 2,
        "frame_height": CROP_HEIGHT,
        "frame_rate": rate,
        "total_frame_count": SAMPLE_FRAMES,
        "duration": SAMPLE_FRAMES / rate,
    }


def _fields(**kinds: str) -> list[dict[str, Any]]:
    fields = []
    for name, kind in kinds.items():
        field = {
            "name": name,
            "db_field": "_id" if name == "id" else name,
            "ftype": f"fiftyone.core.fields.{kind}Field",
        }
        fields.append(field | ({"subfield": "fiftyone.core.fields.StringField"} if kind == "List" else {}))
    return fields


def _embedded(name: str, document: str, **kinds: str) -> dict[str, Any]:
    [field] = _fields(**{name: "EmbeddedDocument"})
    return field | {"embedded_doc_type": f"fiftyone.core.{document}", "fields": _fields(**kinds)}


def _dataset(shipment: Shipment) -> dict[str, object]:
    record = shipment.version.record
    common = _fields(id="ObjectId", _dataset_id="ObjectId", created_at="DateTime", last_modified_at="DateTime")
    whole = dict.fromkeys(("size_bytes", "frame_width", "frame_height", "total_frame_count"), "Int")
    others = {"mime_type": "String", "encoding_str": "String", "frame_rate": "Float", "duration": "Float"}
    return {
        "name": record.name,
        "version": LAYOUT_OF,
        "media_type": "video",
        "default_classes": record.classes,
        "info": {"version": record.name, "content_hash": record.content_hash, "leaky": record.leaky},
        "sample_fields": [
            *common,
            *_fields(filepath="String", tags="List", _media_type="String", _rand="Float"),
            _embedded("metadata", "metadata.VideoMetadata", **whole, **others),
            _embedded(
                "ground_truth", "labels.Classification", id="ObjectId", tags="List", label="String", confidence="Float"
            ),
            *_fields(**{name: "Float" if name.endswith("_s") else "String" for name in FACTS if name != "label"}),
        ],
        "frame_fields": [*common, *_fields(frame_number="FrameNumber", _sample_id="ObjectId")],
    }
