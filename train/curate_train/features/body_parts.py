"""What VGG16 sees in the parts of a body, and in their flow."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curate_train.features.flow import sample_flow
from curate_train.features.frozen import FrozenExtractor
from curate_train.features.posture import CROP_PIXELS, Floats, head_size
from curate_train.pretrained.movenet import JOINTS, MoveNet
from curate_train.pretrained.vgg16 import CHANNELS, VGG16_BLOCK4

# The joints that each part holds. The whole crop follows them as one more.
PARTS = {
    "left hand": [JOINTS.index("left wrist")],
    "right hand": [JOINTS.index("right wrist")],
    "upper body": list(range(JOINTS.index("left knee"))),
    "body": list(range(len(JOINTS))),
}
STEP = 2
PICTURE_SIDE, FLOW_SIDE = 48, 32
# As a share of the crop's height.
MIN_MARGIN = 0.06


def part_boxes(joints: Floats) -> Floats:
    """For each frame and part: left, top, right and bottom, as fractions of the crop."""
    places = joints[..., :2] * CROP_PIXELS
    margin = max(float(head_size(places)), MIN_MARGIN * CROP_PIXELS[1])
    corners = [(places[:, part].min(axis=1) - margin, places[:, part].max(axis=1) + margin) for part in PARTS.values()]
    boxes = [np.hstack([first / CROP_PIXELS, last / CROP_PIXELS]) for first, last in corners]
    return np.stack([*boxes, np.tile(np.array([0, 0, 1, 1], np.float32), (len(joints), 1))], axis=1).clip(0, 1)


def _patch(picture: NDArray[np.uint8], box: Floats, side: int) -> NDArray[np.uint8]:
    size = np.array(picture.shape[1::-1])
    left, top = corner = np.minimum(box[:2] * size, size - 1).astype(int)
    right, bottom = np.maximum(np.ceil(box[2:] * size).astype(int), corner + 1)
    patch = picture[top:bottom, left:right]
    return cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA if len(patch) > side else cv2.INTER_LINEAR)


def _flow_pictures(flow: Floats) -> NDArray[np.uint8]:
    """Rightward, downward and whole speed as the three colours."""
    speeds = np.concatenate([flow, np.linalg.norm(flow, axis=-1, keepdims=True)], axis=-1)
    return (128 + 48 * np.arcsinh(speeds)).clip(0, 255).astype(np.uint8)


def over_time(features: Floats) -> Floats:
    """The least and greatest of each feature over the first axis, and of its change over four frames."""
    apart = 4 // STEP
    changes = features[apart:] - features[:-apart]
    return np.stack([extreme(each, axis=0) for each in (features, changes) for extreme in (np.min, np.max)], axis=-2)


class BodyParts(FrozenExtractor):
    """For pictures and for flow, and for each part: `over_time` of VGG16's mean map."""

    shape: tuple[int, ...] = (2, len(PARTS) + 1, 4, CHANNELS)

    def __init__(self, movenet: MoveNet) -> None:
        super().__init__(VGG16_BLOCK4)
        self._movenet = movenet
        self.key = f"{VGG16_BLOCK4.key}-movenet-{movenet.sha256[:16]}-parts-1"

    def __call__(self, frames: NDArray[np.uint8]) -> NDArray[np.float16]:
        boxes = part_boxes(self._movenet(frames[::STEP]))
        streams = []
        for pictures, side in ((frames, PICTURE_SIDE), (_flow_pictures(sample_flow(frames)), FLOW_SIDE)):
            pairs = zip(pictures[::STEP], boxes, strict=True)
            (maps,) = self.forward(np.stack([_patch(picture, box, side) for picture, parts in pairs for box in parts]))
            streams.append(over_time(maps.mean(axis=(1, 2)).reshape(*boxes.shape[:2], -1)))
        return np.stack(streams).astype(np.float16)
