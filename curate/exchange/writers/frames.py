"""split/class/id/01.jpg to 10.jpg."""

from PIL import Image

from curate.exchange.shipment import Shipment
from curate_schemas.version import ManifestRow

JPEG_QUALITY = 95

LOADING = """\
import numpy as np, pathlib, PIL.Image
samples = sorted(pathlib.Path(root).glob("train/*/*"))
frames = np.stack([PIL.Image.open(path) for path in sorted(samples[0].iterdir())])
label = samples[0].parent.name
"""


def write(shipment: Shipment) -> None:
    def write_frames(row: ManifestRow) -> str:
        name = shipment.by_class(row)
        (shipment.out / name).mkdir(parents=True)
        for number, frame in enumerate(shipment.frames(row), 1):
            Image.fromarray(frame.squeeze()).save(shipment.out / name / f"{number:02}.jpg", quality=JPEG_QUALITY)
        return name

    shipment.write_manifest(shipment.each(write_frames))
