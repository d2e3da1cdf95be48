import numpy as np

from curate_train.features.flow import sample_flow
from curate_train.features.motion import CROP_SIZE, FIGURE_SIZE, VIGOUR_SIZE, describe_motion
from tests.train.toys import panning


def test_a_pan_leaves_no_flow_and_a_walker_keeps_theirs():
    assert np.abs(sample_flow(panning())).mean() < 0.1
    # Eight pixels against the wall are four half cells.
    np.testing.assert_allclose(sample_flow(panning(walker=True))[4, 27, 17], [4, 0], atol=0.4)


def test_only_the_crops_pattern_tells_left_from_right():
    flow = sample_flow(panning(walker=True))
    right, left = describe_motion(flow), describe_motion(flow[:, :, ::-1] * np.float32([-1, 1]))
    assert right.shape == (CROP_SIZE + FIGURE_SIZE + VIGOUR_SIZE,)
    assert np.abs(right - left)[:CROP_SIZE].max() > 0.3
    np.testing.assert_allclose(right[CROP_SIZE:], left[CROP_SIZE:], atol=1e-4)


def test_a_blank_sample_has_a_description():
    assert np.isfinite(describe_motion(sample_flow(np.zeros((10, 200, 145, 3), np.uint8)))).all()
