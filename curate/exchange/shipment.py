"""One export under way: what every writer needs of a version, in memory that does not grow with it."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from curate.catalog.folder import ProjectFolder
from curate.footage.encoding import write_mp4
from curate_schemas.filmstrip import filmstrip_bytes, read_frames
from curate_schemas.progress import progress
from curate_schemas.tables import write_table
from curate_schemas.version import ManifestRow, Version
from curate_schemas.words import CROP_WIDTH, Split
from curate_train.device import cores

Made = TypeVar("Made")

# Close to the filmstrip's own quality.
CLIP_CRF = 18
# What an export says of a sample. A source is named without its folders, which are its owner's business.
FACTS = ("sample_id", "split", "label", "group", "kind", "video", "start_s", "end_s", "parent_id", "state")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_names(names: Iterable[str]) -> list[str]:
    """A name for each that is one harmless part of a path, and unlike the others on any file system."""
    taken: dict[str, str] = {}
    for name in names:
        short = name.encode()[:150].decode(errors="ignore")
        plain = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.=+@ ]|[. ]$', "_", short)
        plain = unique = f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain
        number = len(taken)
        while unique.casefold() in taken:
            unique = f"{plain}_{(number := number + 1)}"
        taken[unique.casefold()] = unique
    return list(taken.values())


def facts(row: ManifestRow) -> dict[str, object]:
    return {name: value for name, value in row.items() if name in FACTS} | {"video": Path(row["video"]).name}


@dataclass(frozen=True)
class Shipment:
    project: ProjectFolder
    version: Version
    out: Path
    gray: bool

    @cached_property
    def sizes(self) -> Counter[Split]:
        """The samples of each split that has any."""
        return Counter(row["split"] for row in self.version.stream())

    @cached_property
    def label_ids(self) -> dict[str, int]:
        """Each class's line in classes.txt, from 0."""
        return {name: place for place, name in enumerate(self.version.record.classes)}

    @cached_property
    def _class_folders(self) -> dict[str, str]:
        return dict(zip(self.label_ids, file_names(self.label_ids), strict=True))

    def by_class(self, row: ManifestRow) -> str:
        """split/class/id."""
        return f"{row['split']}/{self._class_folders[row['label']]}/{row['sample_id']}"

    def filmstrip(self, row: ManifestRow) -> bytes:
        """The sample's JPEG, checked against its hash."""
        return filmstrip_bytes(self.version.project / row["path"], row["sha256"])

    def frames(self, row: ManifestRow) -> NDArray[np.uint8]:
        """Shaped (10, 200, 145, 3), or with one channel if the export is gray."""
        frames = read_frames(self.version.project / row["path"], row["sha256"])
        if not self.gray:
            return frames
        return np.asarray(Image.fromarray(frames.reshape(-1, CROP_WIDTH, 3)).convert("L")).reshape(*frames.shape[:3], 1)

    def write_clip(self, row: ManifestRow, name: str) -> str:
        """Write the sample as the MP4 of this name, which is returned."""
        (self.out / name).parent.mkdir(parents=True, exist_ok=True)
        write_mp4(self.out / name, self.frames(row), self.version.record.sampling.frames_per_s, crf=CLIP_CRF)
        return name

    def each(self, make: Callable[[ManifestRow], Made]) -> Iterator[tuple[ManifestRow, Made]]:
        """Each row of the manifest in order with what was made of it, using every core and reading only a few ahead."""
        ahead: deque[tuple[ManifestRow, Future[Made]]] = deque()
        with progress("Exporting", self.sizes.total()) as advance, ThreadPoolExecutor(cores()) as workers:
            rows = self.version.stream()
            while True:
                while len(ahead) < 4 * cores() and (row := next(rows, None)):
                    ahead.append((row, workers.submit(make, row)))
                if not ahead:
                    return
                row, making = ahead.popleft()
                yield row, making.result()
                advance(1)

    def write_manifest(self, placed: Iterable[tuple[ManifestRow, str]]) -> None:
        """manifest.csv, with each sample's `path` in the export."""
        with (self.out / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
            write_table(file, [*FACTS, "path"], ([*map(facts(row).get, FACTS), path] for row, path in placed))
