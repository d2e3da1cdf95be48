"""What this machine has of all that curate needs, and how to get the rest."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import av

from curate.review.mongod import find_mongod, local_mongod
from curate_schemas.errors import CurateError
from curate_train.device import NVIDIA_DEVICES, device_name, has_gpu
from curate_train.pretrained.detr import DETR
from curate_train.pretrained.vgg16 import VGG16_BLOCK4
from curate_train.pretrained.xclip import TOKENIZER, WEIGHTS

DECODERS = ("h264", "hevc", "vp9", "av1", "mpeg4", "mpeg2video", "gif")
ENCODERS = ("libx264",)


class Check(NamedTuple):
    name: str
    # `absent` is no fault: it is downloaded at first use.
    state: Literal["ok", "absent", "fault"]
    detail: str
    remedy: str = ""


def check_machine(*, fetch: bool) -> list[Check]:
    """Contacts no network, unless it is to `fetch` what is absent."""
    files: dict[str, Callable[[], Path | None]] = {
        f"{each.name}/{each.file_name}": each.file if fetch else each.local_file
        for each in (DETR.weights, VGG16_BLOCK4.weights, WEIGHTS, TOKENIZER)
    }
    files["mongod"] = find_mongod if fetch else local_mongod
    return [_device(), _codecs(), *(_file(name, find) for name, find in files.items())]


def _device() -> Check:
    if any(map(Path.exists, NVIDIA_DEVICES)) and not has_gpu():
        return Check(
            "device", "absent", f"{device_name()}; the GPU is unused", "Install the extra: uv sync --extra gpu"
        )
    return Check("device", "ok", device_name())


def _codecs() -> Check:
    if missing := [name for name in (*DECODERS, *ENCODERS) if name not in av.codecs_available]:
        return Check("codecs", "fault", f"no {', '.join(missing)}", "Install the `av` package from its own wheel.")
    return Check("codecs", "ok", f"FFmpeg {av.ffmpeg_version_info}")


def _file(name: str, find: Callable[[], Path | None]) -> Check:
    try:
        path = find()
    except CurateError as error:
        return Check(name, "fault", error.cause, error.remedy)
    if path is None:
        return Check(name, "absent", "downloaded at first use", "To work offline later: curate doctor --fetch")
    return Check(name, "ok", str(path))
