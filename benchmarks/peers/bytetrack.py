"""ByteTrack on given detections, and IDF1 by motmetrics. Needs: trackers motmetrics.

python bytetrack.py ARRAYS.npz prints the scores of ByteTrack and of the tracks in the file's `ours`.
"""

import json
import sys

import motmetrics
import numpy as np
import supervision
from trackers import ByteTrackTracker


def idf1(truth, tracks):
    """Both are rows of frame, person, x1, y1, x2, y2."""
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for frame in np.unique(truth[:, 0]):
        true, found = truth[truth[:, 0] == frame], tracks[tracks[:, 0] == frame]
        distances = 1 - supervision.box_iou_batch(true[:, 2:], found[:, 2:]).reshape(len(true), len(found))
        accumulator.update(true[:, 1], found[:, 1], np.where(distances > 0.5, np.nan, distances))
    return float(motmetrics.metrics.create().compute(accumulator, metrics=["idf1"])["idf1"].iloc[0])


def bytetrack(detections, fps, **settings):
    tracker, rows = ByteTrackTracker(frame_rate=fps, **settings), []
    for frame in range(int(detections[:, 0].max()) + 1):
        found = detections[detections[:, 0] == frame]
        tracked = tracker.update(supervision.Detections(found[:, 2:], confidence=found[:, 1]))
        rows += [
            [frame, person, *box] for person, box in zip(tracked.tracker_id, tracked.xyxy, strict=True) if person >= 0
        ]
    return np.array(rows)


arrays = np.load(sys.argv[1])
truth, detections, fps = arrays["truth"], arrays["detections"], float(arrays["fps"])
# DETR's scores crowd near 1, so ByteTrack also gets thresholds that suit it, and its best counts.
tuned = [
    idf1(
        truth,
        bytetrack(
            detections, fps, track_activation_threshold=sure, high_conf_det_threshold=sure, lost_track_buffer=lost
        ),
    )
    for sure in (0.8, 0.9, 0.97)
    for lost in (30, 60)
]
scores = {"curate": idf1(truth, arrays["ours"]), "ByteTrack": idf1(truth, bytetrack(detections, fps))}
print(json.dumps(scores | {"ByteTrack, best of six settings": max(tuned)}))
