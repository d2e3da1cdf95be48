"""The closer look, on a clip that a browser could not play as it is."""

import io

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from curate.catalog.samples import read_cuts
from curate.catalog.videos import read_videos
from curate.review import overlays
from curate_train.pretrained.movenet import JOINTS
from tests.browser import eventually, wait_until_saved, wall_ids

NO_LAYERS = {"skeleton": False, "flow": False, "movenet": None}


@pytest.fixture
def looking(scene):
    ids = scene.add("fight", 1, samples=6)
    (video,) = read_videos(scene.folder)
    with av.open(video.path, "w", format="avi") as container:
        stream = container.add_stream("ffv1", rate=24, width=video.width, height=video.height)
        for index in range(video.frames):
            frame = np.full((video.height, video.width, 3), 3 * index, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
    page = scene.open()
    page.keyboard.press("ArrowRight")
    page.keyboard.press(" ")
    page.wait_for_function("() => document.querySelector('dialog video')?.currentTime > 0")
    return page, ids, video


def drag(page, box, start, end):
    page.mouse.move(box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + end[0] * box["width"], box["y"] + end[1] * box["height"], steps=3)
    page.mouse.up()


def test_stepping_a_frame_shows_that_moment_of_the_footage(scene, looking):
    page, ids, _ = looking
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".frame-number")).to_have_text("Frame 4 of 10")
    page.wait_for_function("() => !document.querySelector('dialog video').seeking")
    brightness = page.evaluate("""() => {
        const context = new OffscreenCanvas(1, 1).getContext('2d');
        context.drawImage(document.querySelector('dialog video'), 0, 0, 1, 1);
        return context.getImageData(0, 0, 1, 1).data[0];
    }""")
    # The second sample starts at the fifth instant, and an instant is two frames.
    assert brightness == pytest.approx(3 * 2 * (5 + 3), abs=2)
    expect(page.locator(".person-box")).to_be_visible()

    page.keyboard.press("4")
    expect(page.locator(".history li")).to_contain_text([f"sit{scene.name()}, by key", "fighttest, by table"])
    assert scene.labels(ids[1:2]) == [("sit", "reviewed")]


def test_a_stretch_dragged_on_the_timeline_takes_the_next_key(scene, looking):
    page, ids, _ = looking
    drag(page, page.locator(".lane").bounding_box(), (0.5, 0.5), (0.999, 0.5))
    page.keyboard.press("3")
    wait_until_saved(page)
    straddling = [("", "conflict")] * 2
    assert scene.labels(ids) == [("fight", "imported")] * 2 + straddling + [("run", "reviewed")] * 2
    page.keyboard.press(" ")
    expect(page.locator("[data-queue=conflicts] .count")).to_have_text("2")


def test_a_dragged_crop_makes_a_new_sample_in_the_same_place(scene, looking):
    page, ids, video = looking
    drag(page, page.locator(".picture").bounding_box(), (0.75, 0.2), (0.8, 0.6))
    page.get_by_role("button", name="Use this crop").click()
    new = eventually(lambda: wall_ids(page)[1] != ids[1] and wall_ids(page)[1])
    assert wall_ids(page) == [ids[0], new, *ids[2:]]
    cuts = {cut.sample_id: cut for cut in read_cuts(scene.folder.db, video.id)}
    assert ids[1] not in cuts
    assert cuts[new].windows[0] == pytest.approx((0.75, 0.2, 0.75 + 0.4 * 0.725 * 0.75, 0.6), abs=0.01)
    assert scene.labels([new]) == [("fight", "imported")]


def test_a_video_s_group_and_kind_are_corrected(scene, looking):
    page, _, _ = looking
    page.get_by_label("Kind").select_option("film")
    page.get_by_label("Group").press_sequentially("x1 ")
    with page.expect_response("**/curate/video"):
        page.keyboard.press("Enter")
    assert {(each.kind, each.group[:3], each.state) for each in scene.project.samples()} == {
        ("film", "x1 ", "imported")
    }


def test_flow_is_drawn_over_the_sample_and_the_skeleton_says_what_it_needs(scene):
    scene.add("fight", 1)
    page = scene.open()
    page.keyboard.press("f")
    picture = page.locator(".tile.large img")
    expect(picture).to_have_js_property("naturalWidth", 10 * overlays.SIZE[0])
    page.keyboard.press("s")
    expect(page.locator(".overlay-problem")).to_contain_text("--movenet")
    expect(page.locator(".layer[aria-pressed=true]")).to_contain_text("Flow")
    page.keyboard.press("f")
    expect(picture).to_have_js_property("naturalWidth", 1450)


def drawn_on(frames, **layers):
    """Which pixels of the first frame the overlay changes, at the crop's own size."""
    plain, drawn = (
        np.asarray(Image.open(io.BytesIO(overlays.overlaid(frames, **NO_LAYERS | each))).reduce(overlays.ZOOM), int)
        for each in ({}, layers)
    )
    return np.abs(drawn - plain)[:, :145].max(axis=2) > 60


def test_arrows_start_on_what_moves_and_point_its_way():
    textures = cv2.resize(np.random.default_rng(0).integers(0, 160, (50, 36, 3), np.uint8), (145, 200))
    frames = np.repeat(textures[None], 10, axis=0)
    assert not drawn_on(frames, flow=True).any()
    for step, frame in enumerate(frames):
        frame[120:170, 30 + 5 * step : 70 + 5 * step] = textures[:50, :40]
    row, column = np.argwhere(drawn_on(frames, flow=True)).mean(axis=0)
    assert row == pytest.approx(145, abs=8) and 52 < column < 66


def test_only_limbs_that_are_seen_are_drawn(monkeypatch):
    joints = np.full((10, len(JOINTS), 3), 0.1, np.float32)
    joints[:, [JOINTS.index("left hip"), JOINTS.index("left knee")]] = (0.8, 0.5, 0.9), (0.8, 0.75, 0.9)
    monkeypatch.setattr(overlays, "_movenet", lambda path: lambda frames: joints)
    places = np.argwhere(drawn_on(np.zeros((10, 200, 145, 3), np.uint8), skeleton=True, movenet="pose.tflite"))
    assert [*places.min(axis=0), *places.max(axis=0)] == pytest.approx([100, 116, 150, 116], abs=2)


def test_missing_footage_is_named(scene):
    scene.add("fight", 1)
    page = scene.open()
    page.keyboard.press(" ")
    expect(page.locator(".look-source")).to_contain_text("0.mp4 is missing")
