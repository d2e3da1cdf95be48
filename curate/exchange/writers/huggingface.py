"""A videofolder: split/id.mp4, with each split's metadata.jsonl.

Classes get no folders, since `datasets` takes a folder with `train` or `test` in its name for a split.
"""

import json
from contextlib import ExitStack
from pathlib import PurePosixPath

from curate.exchange.shipment import Shipment, facts

LOADING = """\
from datasets import load_dataset
dataset = load_dataset("videofolder", data_dir=root)
labels = dataset["train"]["label"]
"""


def write(shipment: Shipment) -> None:
    with ExitStack() as files:
        metadata = {}
        for split in shipment.sizes:
            (shipment.out / split).mkdir()
            metadata[split] = files.enter_context((shipment.out / split / "metadata.jsonl").open("w"))
        for row, name in shipment.each(lambda row: shipment.write_clip(row, f"{row['split']}/{row['sample_id']}.mp4")):
            entry = {"file_name": PurePosixPath(name).name, **facts(row), "label_id": shipment.label_ids[row["label"]]}
            # `video` is the column that `datasets` makes of `file_name`.
            entry["source"] = entry.pop("video")
            print(json.dumps(entry), file=metadata[row["split"]])
