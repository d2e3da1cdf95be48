import cv2
import numpy as np
import pytest

from curate.demo.footage import ACTIONS, Clip, render
from curate_train.pretrained.detr import load_detr


@pytest.fixture(scope="module")
def found_in():
    detect = load_detr()

    def confident_boxes(picture):
        scores, boxes = detect(cv2.resize(picture, (320, 240), interpolation=cv2.INTER_AREA)[None])
        return boxes[scores > 0.7]

    return confident_boxes


def overlaps(box, others):
    common = (np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])).clip(0).prod(axis=1)
    return common / ((box[2:] - box[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(axis=1) - common)


@pytest.mark.parametrize("action", ACTIONS)
def test_the_real_detector_finds_nearly_everyone(found_in, action):
    hits = []
    for actor in range(4):
        for picture, people in render(Clip(action, actor, seed=actor, duration_s=1, fps=2, bystander=True)):
            found = found_in(picture)
            hits += [(overlaps(person, found) >= 0.5).any() for person in people]
    assert np.mean(hits) >= 0.9


def test_the_real_detector_finds_nobody_in_the_scenery(found_in):
    for seed in range(4):
        picture, _ = next(render(Clip("nobody", 0, seed)))
        assert len(found_in(picture)) == 0
