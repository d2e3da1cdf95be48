"""FiftyOne's side of benchmarks/export.py. Its import, its database and the reading of metadata are not timed."""

import json
import sys
import time
from collections import defaultdict

import fiftyone as fo
from fiftyone.utils.video import sample_videos

out, by_video = sys.argv[1], defaultdict(list)
for clip in json.load(sys.stdin):
    by_video[clip["video"]].append(clip)
fo.config.show_progress_bars = False
dataset = fo.Dataset()
for video, clips in by_video.items():
    events = [
        fo.TemporalDetection(label=each["label"], support=[each["frames"][0], each["frames"][-1]]) for each in clips
    ]
    dataset.add_sample(fo.Sample(filepath=video, events=fo.TemporalDetections(detections=events)))
dataset.compute_metadata()
view = dataset.to_clips("events")

started = time.perf_counter()
view.export(f"{out}/videos", fo.types.VideoClassificationDirectoryTree, label_field="events")
videos_s = time.perf_counter() - started

# Less work than `to_frames` and an export: one pass over each video, and a frame that clips share is written once.
frames = [sorted({frame for clip in clips for frame in clip["frames"]}) for clips in by_video.values()]
started = time.perf_counter()
sample_videos(dataset, frames=frames, output_dir=f"{out}/frames")
print(json.dumps({"videos": videos_s, "frames": time.perf_counter() - started}))
