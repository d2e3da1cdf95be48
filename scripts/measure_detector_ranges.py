"""Writes the ranges that DETR is quantised with. Run it after a change to DETR's layers, on varied footage.

python scripts/measure_detector_ranges.py VIDEO...
"""

import json
import sys
from pathlib import Path

from curate.footage.reader import open_reader
from curate_train.pretrained.detr import DETR, RANGES, cell_positions
from curate_train.pretrained.quantising import measure_ranges
from curate_train.pretrained.runtime import openvino_graph

WIDTH, HEIGHT = 320, 224


def example(video):
    with open_reader(Path(video)) as reader:
        return next(reader.pictures()).rgb((WIDTH, HEIGHT))[None], cell_positions(HEIGHT, WIDTH)


ranges = measure_ranges(openvino_graph(DETR.keras_model()), map(example, sys.argv[1:]))
RANGES.write_text(json.dumps(ranges) + "\n")
