"""The usual route: FiftyOne samples frames, transformers' DETR finds people, and a script crops them.

Needs fiftyone, transformers, torch and FFmpeg. Arguments: OUT_FOLDER, `default` or `small`, EVERY, VIDEO...
`small` detects at curate's 320x240. Only one frame in EVERY is detected, and the time of that step is scaled up.
"""

import time

started = time.perf_counter()

import json
import sys
from pathlib import Path

import cv2
import fiftyone
import torch
from cropping import Cropper
from transformers import AutoImageProcessor, DetrForObjectDetection

MODEL = "facebook/detr-resnet-50"

out, size, every, *videos = sys.argv[1:]
out, every = Path(out), int(every)
processor = AutoImageProcessor.from_pretrained(
    MODEL, **({"size": {"shortest_edge": 240, "longest_edge": 427}} if size == "small" else {})
)
model = DetrForObjectDetection.from_pretrained(MODEL).eval()
dataset = fiftyone.Dataset()
dataset.add_samples([fiftyone.Sample(filepath=video) for video in videos])
frames = dataset.to_frames(sample_frames=True, max_fps=12, output_dir=str(out / "frames"), rel_dir="/")
rows = zip(*frames.values(["sample_id", "frame_number", "filepath"]), strict=True)
# FiftyOne lists frames by the header, which in some files promises more than there are.
rows = [row for row in rows if Path(row[2]).exists()]

cropper, detecting = Cropper(out), time.perf_counter()
for sample_id, frame_number, path in rows[::every]:
    picture = cv2.imread(path)
    with torch.inference_mode():
        outputs = model(**processor(images=cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), return_tensors="pt"))
    (found,) = processor.post_process_object_detection(outputs, threshold=0.7)
    cropper.add(dataset[sample_id].filepath, frame_number - 1, picture, found["boxes"][found["labels"] == 1].numpy())
seconds = detecting - started + (time.perf_counter() - detecting) * len(rows) / len(rows[::every])
samples = cropper.samples if every == 1 else None
(out / "result.json").write_text(json.dumps({"seconds": seconds, "samples": samples, "boxes": cropper.boxes}))
