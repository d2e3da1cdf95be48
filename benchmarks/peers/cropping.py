"""The crop script of the routes that ingest is measured against: follow by overlap, and save a crop a frame."""

from collections import defaultdict

import cv2
import numpy as np


def overlap(one, other):
    shared = np.prod(np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0))
    return shared / (np.prod(one[2:] - one[:2]) + np.prod(other[2:] - other[:2]) - shared + 1e-9)


class Cropper:
    def __init__(self, out):
        self._out, self._video, self._followed, self._saved = out, None, [], 0
        self.samples = 0
        self.boxes = defaultdict(dict)

    def add(self, video, frame, picture, boxes):
        """`boxes` are x1, y1, x2, y2 in fractions. Every ten crops of one person make a sample."""
        boxes = np.clip(boxes, 0, 1)
        self.boxes[video][frame] = boxes.tolist()
        earlier, self._followed = self._followed if video == self._video else [], []
        self._video = video
        for box in boxes:
            fits = [overlap(box, last) for last, _ in earlier]
            crops = earlier.pop(int(np.argmax(fits)))[1] + 1 if fits and max(fits) > 0.3 else 1
            self._followed.append((box, crops))
            left, top, right, bottom = (box * np.tile(picture.shape[1::-1], 2)).astype(int)
            if right > left and bottom > top:
                self._saved += 1
                cv2.imwrite(f"{self._out}/{self._saved}.jpg", cv2.resize(picture[top:bottom, left:right], (145, 200)))
            self.samples += crops % 10 == 0
