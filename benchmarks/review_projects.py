"""Large projects for the review benchmark, and the same samples as a stock FiftyOne data set."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from urllib.parse import quote

from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import regroup
from curate.catalog.samples import filmstrip_path, read_samples
from curate.footage.encoding import write_mp4
from curate.review.mongod import find_mongod, mongod_command
from curate.review.tether import Tethered
from curate_schemas.filmstrip import read_frames
from curate_schemas.words import CROP_HEIGHT, CROP_WIDTH, SAMPLE_FRAMES
from tests.assist.projects import CLASSES, embedded_project
from tests.catalogs import add_clip, new_folder

SAMPLES_A_VIDEO = 10
# Each sample has a file and a URL of its own, so no cache knows that the pictures repeat.
PICTURES = 200
STOCK_DATASET = "stock"


def _keep_pictures(source: Path, work: Path) -> list[Path]:
    """Copies of the filmstrips that the project `source` lends, on the disk that the large projects link to."""
    (work / "pictures").mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copy(strip, work / "pictures")) for strip in sorted(source.glob("samples/*/*.jpg"))[:PICTURES]]


def _link_filmstrips(folder: ProjectFolder, strips: list[Path]) -> None:
    for sample, strip in zip(read_samples(folder), cycle(strips)):
        path = folder.root / filmstrip_path(sample.sample_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.hardlink_to(strip)


def build(source: Path, work: Path, samples: int) -> None:
    """`work/project` and `work/stock` get the same imported samples."""
    folder, strips = new_folder(work / "project"), _keep_pictures(source, work)
    with folder.db.transaction():
        for index, label in zip(range(samples // SAMPLES_A_VIDEO), cycle(CLASSES)):
            add_clip(folder, f"{index}.mp4", label, samples=SAMPLES_A_VIDEO, group=f"g{index // 8}", regrouped=False)
        regroup(folder)
    _link_filmstrips(folder, strips)

    (work / "clips").mkdir()
    for strip in strips:
        write_mp4(strip.with_suffix(".mp4"), read_frames(strip), 12)
    for sample, strip in zip(read_samples(folder), cycle(strips)):
        (work / "clips" / f"{sample.sample_id}.mp4").hardlink_to(strip.with_suffix(".mp4"))
    with stock_environment(work) as environment:
        subprocess.run([sys.executable, "-m", __spec__.name, str(work)], env=environment, check=True)


def build_embedded(source: Path, work: Path, samples: int) -> None:
    """`work/project` gets unlabelled samples with made-up embeddings, for a review to learn from."""
    clips = samples // SAMPLES_A_VIDEO // len(CLASSES)
    folder, _ = embedded_project(work / "project", clips=clips, samples=SAMPLES_A_VIDEO)
    _link_filmstrips(folder, _keep_pictures(source, work))


@contextmanager
def stock_environment(work: Path) -> Iterator[dict[str, str]]:
    """The environment of a stock FiftyOne, with its mongod running."""
    (work / "stock").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        socket = Path(sockets) / "mongod.sock"
        mongod = Tethered(mongod_command(find_mongod(), work / "stock", socket), work / "stock.log")
        uri = f"mongodb://{quote(str(socket), safe='')}"
        try:
            yield os.environ | {"FIFTYONE_DATABASE_URI": uri, "FIFTYONE_DO_NOT_TRACK": "true"}
        finally:
            mongod.stop()


def _fill_stock(work: Path) -> None:
    import fiftyone as fo

    # Given here, so that FiftyOne never has to probe a file.
    metadata = {"frame_width": CROP_WIDTH + 1, "frame_height": CROP_HEIGHT, "total_frame_count": SAMPLE_FRAMES}
    metadata |= {"frame_rate": 12, "duration": SAMPLE_FRAMES / 12, "mime_type": "video/mp4"}
    dataset = fo.Dataset(STOCK_DATASET, persistent=True)
    samples = (
        fo.Sample(
            str(work / "clips" / f"{sample.sample_id}.mp4"),
            metadata=fo.VideoMetadata(**metadata),
            label=fo.Classification(label=sample.label),
            **{name: getattr(sample, name) for name in ("state", "kind", "video", "start_s", "end_s", "quality")},
        )
        for sample in read_samples(ProjectFolder(work / "project"))
    )
    dataset.add_samples(samples, progress=False)
    schema = {"type": "classification", "component": "dropdown", "classes": list(CLASSES), "attributes": []}
    dataset.set_label_schemas({"label": schema})
    dataset.activate_label_schemas()


if __name__ == "__main__":
    _fill_stock(Path(sys.argv[1]))
