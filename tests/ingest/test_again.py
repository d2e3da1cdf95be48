"""What a second ingest does, and what it leaves alone."""

import numpy as np
import pytest

from curate import CurateError
from curate.ingest import jobs
from tests.ingest.clips import change_setting, clip


def test_the_same_footage_adds_nothing(project, footage):
    clip(footage / "run/a.mp4")
    project.ingest(footage, detector="none")
    before = project.samples(), project.labels()
    (footage / "run/renamed.mp4").write_bytes((footage / "run/a.mp4").read_bytes())
    report = project.ingest(footage)
    assert (report.added, report.samples_added, report.known) == (0, 0, 1)
    assert (project.samples(), project.labels()) == before


def test_moved_footage_is_found_by_its_content(project, footage):
    project.ingest(clip(footage / "a.mp4"), label="run", detector="none")
    ids = [sample.sample_id for sample in project.samples()]
    moved = (footage / "a.mp4").rename(footage / "b.mp4")
    assert project.ingest(moved).moved == 1
    assert [(s.sample_id, s.video, s.label) for s in project.samples()] == [(each, str(moved), "run") for each in ids]


def test_a_removed_video_leaves_old_versions_whole_and_comes_back_with_its_labels(project, footage):
    for name in ("run/1.mp4", "run/2.mp4", "run/3.mp4", "sit/4.mp4", "sit/5.mp4", "sit/6.mp4"):
        clip(footage / name, 1)
    project.ingest(footage, detector="none")
    project.label("sit", project.samples()[0].sample_id)
    before = project.samples()
    project.label("run", before[0].sample_id)
    project.split()
    project.undo()
    project.remove_videos("1.mp4")
    project.clean()
    assert len(project.videos()) == 5 and len(project.samples()) == 5
    assert not project.verify().problems
    assert "stays out" in project.ingest(footage).notes[0] and len(project.videos()) == 5
    project.ingest(footage / "run/1.mp4")
    assert project.samples() == before


def test_a_corrected_group_stands_until_ingest_is_told_something_new(project, footage):
    clip(footage / "anna_1.mp4")
    project.ingest(footage, group="(.+)_", kind="film", detector="none")
    project.set_videos("anna_1.mp4", group="ben", kind="game")
    assert project.ingest(footage, group="(.+)_", kind="film").corrected == 0
    assert project.videos()[0][1:3] == ("game", "ben")
    project.ingest(footage, group="(.+)[.]", kind="film")
    assert project.videos()[0][1:3] == ("game", "anna_1")
    with pytest.raises(CurateError, match="no capture"):
        project.ingest(footage, group="anna")


def test_one_file_under_two_classes_is_a_conflict_and_is_said_to_be(project, footage):
    (footage / "sit").mkdir()
    (footage / "sit/b.mp4").write_bytes(clip(footage / "run/a.mp4").read_bytes())
    assert "labels differ" in project.ingest(footage, detector="none").notes[0]
    assert {sample.flag for sample in project.samples()} == {"conflict"}


@pytest.mark.parametrize(("setting", "value"), [("crop.mode", "Tight"), ("sampling.frames_per_s", 8)])
def test_new_settings_slice_again_without_detecting_and_decisions_carry_over(
    project, footage, monkeypatch, setting, value
):
    project.ingest(clip(footage / "a.mp4", 8), label="run", detector="none")
    old = project.samples()
    project.label("sit", [sample.sample_id for sample in old if sample.start_s >= 4])
    change_setting(project, setting, value)
    monkeypatch.setattr(jobs, "scan", None)
    assert project.ingest().resliced == 1
    new = project.samples()
    assert not {sample.sample_id for sample in old} & {sample.sample_id for sample in new}
    assert {(each.label, each.state) for each in new if each.start_s >= 4.2} == {("sit", "reviewed")}
    assert {(each.label, each.state) for each in new if each.end_s <= 4} == {("run", "imported")}


def test_a_lost_filmstrip_is_cut_again(project, footage):
    project.ingest(clip(footage / "a.mp4"), detector="none")
    path = project.root / project.samples()[0].path
    before = path.read_bytes()
    path.unlink()
    project.ingest()
    assert path.read_bytes() == before


def test_max_per_hour_is_spread_over_the_whole_video(project, footage):
    project.ingest(clip(footage / "a.mp4", 60, 12), max_per_hour=360, detector="none")
    starts_s = [sample.start_s for sample in project.samples()]
    assert len(starts_s) == 6
    assert np.diff([0, *starts_s, 60]).max() < 20
