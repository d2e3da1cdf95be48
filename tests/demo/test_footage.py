from collections import Counter
from dataclasses import replace

import av
import numpy as np
import pytest

from curate.demo import footage, staging
from curate.demo.footage import ACTIONS, Clip, demo_clips, render, write_clip, write_footage
from curate.demo.painting import bounding_box, paint
from curate.demo.scenery import PLACES
from curate_schemas.tables import read_table

PEOPLE = {"fight": 2, "shoot": 1, "run": 1, "sit": 1, "walk": 1, "nobody": 0}


def test_a_clip_is_always_the_same_file_and_another_actor_or_seed_is_not(tmp_path):
    def written(clip):
        write_clip(clip, tmp_path / "clip.mp4")
        return (tmp_path / "clip.mp4").read_bytes()

    clip = Clip("fight", actor=0, seed=0, duration_s=0.25)
    assert written(clip) == written(clip)
    assert len({written(clip), written(replace(clip, actor=1)), written(replace(clip, seed=4))}) == 3


def test_the_file_holds_the_rendered_frames_at_their_times(tmp_path):
    clip = Clip("run", actor=1, seed=1, duration_s=0.3, fps=30000 / 1001, size=(320, 240))
    write_clip(clip, tmp_path / "clip.mp4")
    with av.open(tmp_path / "clip.mp4") as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(9) / clip.fps)
    for frame, (picture, _) in zip(frames, render(clip), strict=True):
        assert frame.format.name == "yuv420p"
        assert np.abs(frame.to_ndarray(format="rgb24") - picture.astype(int)).mean() < 5


@pytest.mark.parametrize("action", [*ACTIONS, "walk"])
def test_a_box_bounds_the_pixels_of_its_person(action, monkeypatch):
    people = []

    def recorded_box(capsules, camera):
        people.append((capsules, camera))
        return bounding_box(capsules, camera)

    monkeypatch.setattr(staging, "bounding_box", recorded_box)
    frames = list(render(Clip(action, actor=2, seed=5, duration_s=1, fps=3, bystander=True)))

    for box, (capsules, camera) in zip(np.vstack([boxes for _, boxes in frames]), people, strict=True):
        alone = np.zeros((360, 480, 3), np.uint8)
        paint(alone, capsules, camera, sun=np.array([0, 1, 0]))
        rows, columns = np.nonzero(alone.any(axis=2))
        drawn = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        assert box * (480, 360, 480, 360) == pytest.approx(drawn, abs=2)


@pytest.mark.parametrize("size", [(160, 120), (320, 180), (180, 320)])
@pytest.mark.parametrize("action", PEOPLE)
def test_everyone_stays_in_view_for_an_hour_with_the_bystander_last(action, size):
    clip = Clip(action, actor=3, seed=size[0], duration_s=3600, fps=1 / 601, size=size, bystander=True)
    for picture, boxes in render(clip):
        assert picture.shape == (size[1], size[0], 3)
        assert boxes.shape == (PEOPLE[action] + 1, 4)
        assert boxes.min() > 0 and boxes.max() < 1
        assert np.argmin(boxes[:, 3]) == len(boxes) - 1


def test_an_empty_scene_has_no_boxes():
    assert [boxes.shape for _, boxes in render(Clip("nobody", 0, 0, duration_s=1, fps=2))] == [(0, 4)] * 2


def test_places_and_bystanders_say_nothing_of_the_action():
    clips = demo_clips(actors=8, duration_s=1).values()
    places = Counter((clip.action, clip.seed % len(PLACES)) for clip in clips)
    assert len(places) == len(ACTIONS) * len(PLACES) and set(places.values()) == {2}
    assert sorted(clip.action for clip in clips if clip.bystander) == sorted(ACTIONS)


@pytest.mark.parametrize(("actors", "wrong_count"), [(4, 0), (5, 3)])
def test_the_readme_names_exactly_the_wrong_labels(tmp_path, monkeypatch, actors, wrong_count):
    clips = {}
    monkeypatch.setattr(footage, "write_clip", lambda clip, path: clips.update({path.name: clip}))
    rows = list(read_table(write_footage(tmp_path, actors=actors)))
    readme = (tmp_path / "README.txt").read_text()

    assert len(rows) == len({(row["group"], clips[row["file"]].action) for row in rows}) == actors * 4
    assert len({(row["group"], clips[row["file"]].actor) for row in rows}) == actors
    wrong = {row["file"]: row["label"] for row in rows if row["label"] != clips[row["file"]].action}
    assert len(wrong) == wrong_count
    assert {name for name in clips if name in readme} == set(wrong)
    assert not wrong or ("run", "fight") in {(clips[name].action, label) for name, label in wrong.items()}
    assert "generated" in readme
