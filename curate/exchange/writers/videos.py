"""split/class/id.mp4."""

from curate.exchange.shipment import Shipment

LOADING = """\
import av, csv
rows = [row for row in csv.DictReader(open(f"{root}/manifest.csv", encoding="utf-8")) if row["split"] == "train"]
frames = [frame.to_ndarray(format="rgb24") for frame in av.open(f"{root}/{rows[0]['path']}").decode(video=0)]
label = rows[0]["label"]
"""


def write(shipment: Shipment) -> None:
    shipment.write_manifest(shipment.each(lambda row: shipment.write_clip(row, f"{shipment.by_class(row)}.mp4")))
