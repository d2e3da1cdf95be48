"""Writes the reaches that X-CLIP is quantised with. Run it after a change to X-CLIP's layers, on varied samples.

python scripts/measure_xclip_ranges.py FILMSTRIP...
"""

import sys
from pathlib import Path

import numpy as np

from curate_schemas.filmstrip import read_frames
from curate_train.features.embedding import shown_to_xclip
from curate_train.pretrained.quantising import measure_reaches
from curate_train.pretrained.runtime import openvino_graph
from curate_train.pretrained.xclip import REACHES, XCLIP_VIDEO

examples = ([shown_to_xclip(read_frames(Path(path)))] for path in sys.argv[1:])
np.save(REACHES, measure_reaches(openvino_graph(XCLIP_VIDEO.keras_model()), examples))
