"""transformers' X-CLIP on filmstrips, as its documentation shows it. Prints samples a second, as JSON.

Needs transformers, torch and pillow. Arguments: REVISION, FILMSTRIP...
"""

import json
import sys
import time

import numpy as np
import torch
from PIL import Image
from transformers import AutoProcessor, XCLIPModel

NAME = "microsoft/xclip-base-patch32"

revision, *paths = sys.argv[1:]
processor = AutoProcessor.from_pretrained(NAME, revision=revision)
model = XCLIPModel.from_pretrained(NAME, revision=revision).eval()


def embed(batch):
    strips = [np.split(np.array(Image.open(path)), 10, axis=1) for path in batch]
    clips = [[frames[index] for index in np.linspace(0, 9, 8).round().astype(int)] for frames in strips]
    model.get_video_features(processor.image_processor(clips, return_tensors="pt")["pixel_values"])


rates = {}
for way, size, halved in (("as it comes", 1, False), ("batches of 4", 4, False), ("the same in bfloat16", 4, True)):
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=halved):
        embed(paths[:size])
        started = time.perf_counter()
        for start in range(0, len(paths), size):
            embed(paths[start : start + size])
        rates[way] = len(paths) / (time.perf_counter() - started)
print(json.dumps(rates))
