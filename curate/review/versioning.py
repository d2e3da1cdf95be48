"""Making and exporting versions from the browser, and seeing their augmented copies before and after."""

from base64 import b64encode
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

from curate.review.closer_look import SampleRequest
from curate.review.corrections import Nothing
from curate.review.media import jpeg_file, known_sample
from curate.review.wall import Json, Wall
from curate_schemas.files import unused_name
from curate_schemas.progress import work_under_way
from curate_schemas.version import read_version, read_versions

# A browser never names a path, so that a reviewer cannot write elsewhere on the machine.
EXPORTS = "exports"
PREVIEWS = 7


class VersionRequest(BaseModel):
    ratios: tuple[float, float, float]
    balance: str
    augment: int | None = None
    only: str | None = None
    per_class: int | None = None
    dry_run: bool


class ExportRequest(BaseModel):
    version: str
    format: str = Field(pattern="^[a-z]+$")


def overview(wall: Wall, _: Nothing) -> Json:
    from curate.exchange.writers import WRITERS

    root, settings = wall.folder.root, wall.folder.settings
    return {
        "versions": {name: version.record.leaky for name, version in read_versions(root).items()},
        "formats": WRITERS,
        "split": settings.split.model_dump(),
        "augmentation": settings.augmentation.model_dump(),
    }


def make(wall: Wall, asked: VersionRequest) -> Json:
    from curate.versions.making import make_version

    options: Any = asked.model_dump()
    return asdict(make_version(wall.folder, options)) | {"folder": None, "made": not asked.dry_run}


def export(wall: Wall, asked: ExportRequest) -> Json:
    from curate.exchange.exporting import export_version

    version = read_version(wall.folder.root, asked.version).record.name
    exports = wall.folder.root / EXPORTS
    free = unused_name(exports, f"{version}-{asked.format}", "", ".zip")
    report = export_version(wall.folder, version, exports / free, {"format": asked.format})
    return asdict(report) | {"out": str(report.out)}


def work(_wall: Wall, _: Nothing) -> Json:
    return {"lines": work_under_way()}


def stored_copy(wall: Wall, parent_id: str, place: int) -> Response:
    copies = wall.focus.copies.get(parent_id, [])
    if place >= len(copies):
        raise HTTPException(404, "The version has no such copy.")
    return jpeg_file(wall.folder, copies[place]["path"])


def preview(wall: Wall, asked: SampleRequest) -> Json:
    """The copies that curate.toml's settings would make of a sample. Nothing is stored."""
    from curate.versions.copies import preview_copies

    folder = wall.folder
    copies = preview_copies(folder, known_sample(folder, asked.sample_id), folder.settings.augmentation, PREVIEWS)
    return {"copies": [f"data:image/jpeg;base64,{b64encode(copy).decode()}" for copy in copies]}
