"""MMAction2's VideoDataset: videos/id.mp4, and for each split a list of `file label` lines."""

from curate.exchange.shipment import Shipment

LOADING = """\
from mmaction.datasets import PyAVDecode, PyAVInit, SampleFrames, VideoDataset
steps = [PyAVInit(), SampleFrames(clip_len=10), PyAVDecode()]
train = VideoDataset(f"{root}/train_list.txt", steps, data_prefix=dict(video=f"{root}/videos"))
"""


def write(shipment: Shipment) -> None:
    # A list's columns are separated by spaces, so a class's name cannot be part of a path.
    shipment.write_manifest(shipment.each(lambda row: shipment.write_clip(row, f"videos/{row['sample_id']}.mp4")))
    for split in shipment.sizes:
        with (shipment.out / f"{split}_list.txt").open("w") as listing:
            for row in shipment.version.stream():
                if row["split"] == split:
                    print(f"{row['sample_id']}.mp4", shipment.label_ids[row["label"]], file=listing)
