"""Prediction with the real detector and a small real model, which tells a figure that rises from one that falls."""

import signal
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from unittest import mock

import av
import cv2
import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate import CurateError, Project
from curate.demo.footage import Clip, write_clip
from curate.footage.capture import Capture
from curate.footage.encoding import write_mp4
from curate.predict.verdicts import Belief, segments, verdicts
from curate.review.live import live_view
from curate_schemas.slicing import Sampling
from curate_schemas.tables import read_table
from curate_train.models import MODELS
from curate_train.runs import train
from tests.browser import chromium, new_page
from tests.ingest.clips import change_setting
from tests.train.toys import CLASSES, SPECK, moving_block, write_version

RISE, FALL = CLASSES


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with mock.patch.dict(MODELS, speck=SPECK):
        version = write_version(tmp_path_factory.mktemp("trained"), train=24, sampling=Sampling())
        yield train(version, ["speck"], epochs=12, explain=0)[0].folder


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    for name, rising in (("up", True), ("down", False)):
        write_mp4(folder / f"{name}.mp4", moving_block(np.random.default_rng(99), rising), 12)
    write_clip(Clip("walk", 1, 2, duration_s=4, bystander=True), folder / "walk.mp4")
    return folder


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project", classes=CLASSES)


@pytest.fixture
def stream(footage):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=footage)) as server:
        threading.Thread(target=server.serve_forever).start()
        with av.open(footage / "walk.mp4") as source, av.open(footage / "walk.ts", "w") as target:
            copy = target.add_stream_from_template(source.streams.video[0])
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = copy
                target.mux(packet)
        yield f"http://127.0.0.1:{server.server_port}/walk.ts"
        server.shutdown()


def duration_s(video):
    with av.open(video) as container:
        codec = container.streams.video[0].cctx
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        return container.duration / av.time_base


@given(st.lists(st.tuples(st.integers(1, 4), st.floats(0, 1)), min_size=1), st.floats(0, 1))
def test_segments_cover_the_windows_and_never_overlap(steps, threshold):
    starts_s = np.cumsum([step for step, _ in steps]) * 5 / 12
    beliefs = [Belief(s, s + 0.75, np.array([p, 1 - p])) for s, (_, p) in zip(starts_s, steps, strict=True)]
    found = segments("video", 1, verdicts(beliefs, ["a", "b"], threshold))
    assert all(one.start_s < one.end_s <= other.start_s for one, other in pairwise(found))
    assert all(any(each.start_s <= s + 0.375 <= each.end_s for each in found) for s in starts_s)
    for each in found:
        assert each.confidence < threshold + 1e-4 if each.label == "unsure" else each.confidence > threshold - 1e-4


def test_one_odd_window_does_not_flip_a_label():
    beliefs = [Belief(5 * i / 12, 5 * i / 12 + 0.75, np.array([0.1, 0.9] if i == 3 else [0.9, 0.1])) for i in range(7)]
    assert [each.label for each in segments("video", 1, verdicts(beliefs, ["a", "b"], 0.5))] == ["a"]


def test_files_get_their_labels_and_a_bad_one_does_not_stop_them(project, run, footage, tmp_path, caplog):
    (tmp_path / "text.mp4").write_text("not a video")
    sources = footage / "up.mp4", tmp_path / "text.mp4", footage / "down.mp4"
    report = project.predict(*sources, run=run, detector="none")
    rows = list(read_table(report.out / "timeline.csv"))
    assert list(rows[0]) == ["video", "track", "start_s", "end_s", "label", "confidence"]
    assert [(row["video"], row["label"]) for row in rows] == [(str(sources[0]), RISE), (str(sources[2]), FALL)]
    assert len(report.failures) == 1 and project.videos() == []
    assert "no class `other`" in caplog.text
    again = project.predict(sources[0], run=run, detector="none", threshold=1)
    assert again.out != report.out and [each.label for each in again.timeline] == ["unsure"]


def test_each_person_is_tracked_and_the_video_plays(project, run, footage):
    report = project.predict(footage / "walk.mp4", run=run)
    assert {each.track for each in report.timeline} == {1, 2}
    assert duration_s(report.annotated[0]) == pytest.approx(4, abs=0.05)


def test_add_stores_only_the_finds_as_proposals_which_outlive_new_settings(project, run, footage):
    options = {"run": run, "detector": "none", "video": False}
    project.predict(footage / "up.mp4", footage / "down.mp4", add=FALL, **options)
    change_setting(project, "crop.mode", "tight")
    project.ingest()
    (sample,) = project.samples()
    assert (sample.video, sample.label, sample.state) == (str(footage / "down.mp4"), FALL, "proposed")
    project.label(RISE, sample.sample_id)
    assert project.predict(footage / "down.mp4", add=FALL, **options).added == []
    assert len(project.predict(footage / "walk.mp4", add="unsure", threshold=1, top=3, **options).added) == 3
    project.ingest(footage / "up.mp4")
    assert len(project.samples()) == 5


def test_a_stream_is_watched_to_its_end(project, run, stream):
    report = project.predict(f"{stream}?key=secret", run=run, view=False)
    assert report.live.instants == 48 and report.failures == []
    assert {each.video for each in report.timeline} == {stream}
    assert duration_s(report.annotated[0]) == pytest.approx(4, abs=0.2)


def test_ctrl_c_ends_a_stream_with_a_whole_video_and_timeline(project, run, stream, monkeypatch):
    instants = Capture.__iter__

    def interrupted(capture):
        for glance in instants(capture):
            yield glance
            if glance.time_s > 2:
                signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Capture, "__iter__", interrupted)
    report = project.predict(stream, run=run, view=False)
    assert duration_s(report.annotated[0]) > 2 and (report.out / "timeline.csv").exists()


def test_a_taker_who_falls_behind_gets_the_newest_instants(stream):
    capture = Capture(stream, 12, 2, threading.Event())
    glances = iter(capture)
    next(glances)
    while capture.instants < 24:
        threading.Event().wait(0.05)
    times_s = [glance.time_s for glance in glances]
    assert len(times_s) <= 8 and times_s[-1] > 1.85


def test_a_stream_that_is_not_there(project, run):
    with socket.socket() as closed, pytest.raises(CurateError, match="No picture comes from http://127"):
        closed.bind(("127.0.0.1", 0))
        project.predict(f"http://user:secret@127.0.0.1:{closed.getsockname()[1]}/a", run=run, view=False)


def test_the_live_view_shows_each_new_picture_and_needs_its_token(capsys):
    with chromium() as browser, live_view(host=None, port=0, browser=False) as show:
        url, page = capsys.readouterr().out.strip(), new_page(browser)
        assert httpx.get(url.replace("/?token=", "/picture?x="), trust_env=False).status_code == 403
        page.goto(url)
        for width in (40, 60):
            show(cv2.imencode(".jpg", np.zeros((30, width, 3), np.uint8))[1].tobytes(), f"<b>打架 {width}")
            page.wait_for_function(f"() => document.querySelector('img').naturalWidth === {width}")
            assert page.get_by_role("status").text_content() == f"<b>打架 {width}"
