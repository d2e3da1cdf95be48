"""Pictures and clips for the browser. Each is found by a sample's id, so no request can name a file."""

import io
import re
from functools import lru_cache
from pathlib import Path, PurePath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import Sample, filmstrip_path, read_samples
from curate_schemas.words import SAMPLE_FRAMES

_FOREVER = {"cache-control": "private, max-age=31536000, immutable"}
_PREVIEWS_KEPT = 500


def preview_path(folder: ProjectFolder, sample_id: str) -> str:
    """FiftyOne wants a video file for each sample. There is none: `preview` encodes one when this path is asked for."""
    return f"{folder.cache}/previews/{sample_id}.mp4"


def preview_rate(sample: Sample) -> float:
    """The frames a second at which a sample moves as the person did."""
    return float(min(60, max(1, round((SAMPLE_FRAMES - 1) / max(sample.end_s - sample.start_s, 0.1)))))


def known_sample(folder: ProjectFolder, sample_id: str) -> Sample:
    found = read_samples(folder, ids=[sample_id])
    if not found:
        raise HTTPException(404, "The project has no such sample.")
    return found[0]


def filmstrip(folder: ProjectFolder, sample_id: str) -> Response:
    if not re.fullmatch("[0-9a-f]{2,64}", sample_id):
        raise HTTPException(404, "The project has no such sample.")
    return jpeg_file(folder, filmstrip_path(sample_id))


def jpeg_file(folder: ProjectFolder, path: str) -> Response:
    file = (folder.root / path).resolve()
    # The samples folder may itself be a link to a larger disk.
    if not (file.is_relative_to((folder.root / "samples").resolve()) or file.is_relative_to(folder.root / "versions")):
        raise HTTPException(403, "That file is outside the project.")
    try:
        jpeg = file.read_bytes()
    except OSError as error:
        raise HTTPException(404, "The filmstrip is missing.") from error
    # A browser must not keep one that is cut short, or it would go on showing that once it is mended.
    return Response(jpeg, media_type="image/jpeg", headers=_FOREVER if jpeg.endswith(b"\xff\xd9") else None)


@lru_cache(_PREVIEWS_KEPT)
def _encoded(path: Path, rate: float) -> bytes:
    from curate.footage.encoding import write_mp4
    from curate_schemas.filmstrip import read_frames

    clip = io.BytesIO()
    write_mp4(clip, read_frames(path), rate)
    return clip.getvalue()


def preview(folder: ProjectFolder, request: Request) -> Response:
    """Stands in for FiftyOne's /media, which serves any file that the user can read."""
    asked = request.query_params.get("filepath", "")
    sample_id = PurePath(asked).stem
    if asked != preview_path(folder, sample_id):
        raise HTTPException(403, "Only the project's samples are served.")
    sample = known_sample(folder, sample_id)
    clip = _encoded(folder.root / sample.path, preview_rate(sample))
    headers = _FOREVER | {"accept-ranges": "bytes"}
    # A browser can seek only in what it is given by ranges.
    wanted = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("range", ""))
    if wanted and (part := clip[int(wanted[1]) : int(wanted[2] or len(clip)) + 1]):
        headers["content-range"] = f"bytes {wanted[1]}-{int(wanted[1]) + len(part) - 1}/{len(clip)}"
        return Response(part, 206, headers, "video/mp4")
    return Response(clip, 200, headers, "video/mp4")
