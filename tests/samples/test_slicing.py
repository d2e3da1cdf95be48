import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.footage.clock import sampled_times
from curate.footage.picture import Geometry
from curate.people.boxes import enclosing, share_inside, sizes
from curate.samples.cropping import crop_windows
from curate.samples.slicing import Clock, slice_track
from curate_schemas.slicing import Crop, Sampling
from curate_schemas.track import INSTANT, Track
from curate_schemas.words import WHOLE

RATES = [5, 10, 15, 24000 / 1001, 25, 30000 / 1001, 60, 240]
NOBODY = np.empty((0, 10, 4))


def track_at(times_s, motion=0.1):
    instants = np.zeros(len(times_s), INSTANT)
    instants["time_s"], instants["box"], instants["motion"] = times_s, (0.3, 0.1, 0.6, 0.9), motion
    return Track("video", 0, instants)


@given(st.sampled_from(RATES), st.integers(0, 40), st.integers(2, 300), st.integers(1, 30))
def test_samples_are_ten_even_frames_of_their_track_and_capped(fps, first, length, most):
    sampling = Sampling(max_per_track=most)
    clock = Clock.of(np.arange(round(80 * fps)) / fps, sampling)
    track = track_at(clock.instants_s[first : first + length])
    windows = slice_track(track, clock, sampling)
    assert len(windows) == min(most, length // 5 - 1) if length >= 10 else len(windows) <= 1
    for window in windows:
        assert len(set(window.times_s)) == 10 and set(window.times_s) <= set(clock.frames_s)
        assert track.start_s <= window.times_s[0] and window.times_s[-1] <= track.end_s
        assert np.ptp(np.diff(window.times_s)) <= 1.01 / fps
        if length >= 10:
            assert np.ptp(window.times_s) == pytest.approx(9 / min(fps, 12), abs=1.01 / fps)


@pytest.mark.parametrize("fps", RATES[2:])
def test_instants_do_not_drift_in_an_hour(fps):
    instants_s = sampled_times(np.arange(round(3600 * fps)) / fps, 12)
    assert np.abs(instants_s - np.arange(len(instants_s)) / 12).max() <= 0.5 / fps + 0.002


@given(st.integers(10, 80), st.integers(6, 40))
def test_no_sample_spans_a_gap(start, length):
    frames_s = np.delete(np.arange(240), np.s_[start : start + length]) / 24
    clock = Clock.of(frames_s, Sampling())
    windows = slice_track(track_at(clock.instants_s), clock, Sampling())
    assert windows
    assert not any(each.times_s[0] < start / 24 < each.times_s[-1] for each in windows)


def test_a_long_track_is_covered_evenly_and_keeps_its_one_lively_moment():
    clock = Clock.of(np.arange(7200) / 12, Sampling())
    track = track_at(clock.instants_s, np.where(np.abs(clock.instants_s - 333) < 0.4, 0.5, 0.01))
    starts_s = np.array([each.times_s[0] for each in slice_track(track, clock, Sampling())])
    assert len(starts_s) == 20 and np.diff(starts_s).max() < 61
    assert np.abs(starts_s + 0.4 - 333).min() < 0.3


def test_a_short_labelled_span_in_a_long_track_gives_a_sample():
    clock = Clock.of(np.arange(14400) / 24, Sampling())
    windows = slice_track(track_at(clock.instants_s), clock, Sampling(), [(100.1, 100.8)])
    assert any(each.times_s[0] >= 100.1 and each.times_s[-1] <= 100.8 for each in windows)


@st.composite
def walks(draw):
    size = np.array([draw(st.floats(0.02, 0.5)), draw(st.floats(0.05, 1))])
    start, end = (np.array([draw(st.floats(0, 1)), draw(st.floats(0, 1))]) * (1 - size) for _ in range(2))
    corners = np.linspace(start, end, 10)
    return np.hstack([corners, corners + size])


@given(walks(), st.sampled_from([(320, 240), (1920, 1080), (1080, 1920)]))
def test_a_steady_crop_is_undistorted_holds_the_movement_and_stays_inside_if_it_can(boxes, size):
    (window,) = np.array(crop_windows(boxes, NOBODY, WHOLE, Geometry(*size), Crop(mode="steady")))
    width, height = sizes(window) * size
    assert width / height == pytest.approx(145 / 200, rel=0.01)
    assert share_inside(enclosing(boxes), window) > 0.92
    assert all(side > 1 or (window[axis] >= 0 and window[axis + 2] <= 1) for axis, side in enumerate(sizes(window)))


def test_context_takes_in_a_partner_and_not_a_distant_passer_by():
    person, partner, distant = (
        np.tile(box, (10, 1)) for box in ((0.3, 0.3, 0.4, 0.7), (0.42, 0.3, 0.52, 0.7), (0.8, 0.1, 0.83, 0.2))
    )
    others, geometry = np.stack([partner, distant]), Geometry(1280, 720)
    (context,), (steady,) = (
        np.array(crop_windows(person, others, WHOLE, geometry, Crop(mode=mode))) for mode in ("context", "steady")
    )
    assert share_inside(partner[0], context) == pytest.approx(1) and share_inside(partner[0], steady) < 0.5
    assert share_inside(distant[0], context) == 0
