"""The real detector and tracker, on generated footage whose boxes are exact."""

import numpy as np
import pytest

from curate import Project
from curate.demo.footage import Clip, render
from curate.footage.encoding import write_mp4
from curate.people.boxes import overlap
from curate_schemas.filmstrip import read_frames


def ingested(tmp_path, pictures, **options):
    write_mp4(tmp_path / "clip.mp4", pictures, 24)
    project = Project.init(tmp_path / "project")
    project.ingest(tmp_path / "clip.mp4", **options)
    return project


def fits(project, truth):
    """For each track, its overlap with each true person at each of its instants."""
    tracks = {}
    for row in project.boxes():
        tracks.setdefault(row.track, []).append(overlap(np.array(row[4:8]), truth[row.frame]))
    return {track: np.array(each) for track, each in tracks.items()}


@pytest.mark.parametrize(("action", "people"), [("run", 1), ("sit", 1), ("shoot", 1), ("fight", 2)])
def test_the_label_goes_to_the_subject_and_the_bystander_stays_unlabelled(action, people, tmp_path):
    pictures, truth = zip(*render(Clip(action, actor=1, seed=2, bystander=True)), strict=True)
    project = ingested(tmp_path, pictures, label=action)
    tracks = fits(project, truth)
    who = {track: int(fit.mean(axis=0).argmax()) for track, fit in tracks.items()}
    labels = {(who[sample.track], sample.label) for sample in project.samples()}
    assert labels == {*((person, action) for person in range(people)), (people, "")}
    for track, fit in tracks.items():
        assert (fit[:, who[track]] >= 0.5).mean() > 0.8


def test_a_small_distant_person_is_found(tmp_path):
    pictures, truth = zip(*render(Clip("walk", actor=3, seed=1, size=(192, 144))), strict=True)
    wide = [np.pad(picture, ((400, 176), (700, 388), (0, 0)), "edge") for picture in pictures]
    truth = [(boxes * [192, 144, 192, 144] + [700, 400, 700, 400]) / [1280, 720, 1280, 720] for boxes in truth]
    (fit,) = fits(ingested(tmp_path, wide), truth).values()
    assert len(fit) >= 20 and fit.mean() > 0.5


def test_someone_hidden_for_a_moment_keeps_their_track(tmp_path):
    pictures, truth = map(list, zip(*render(Clip("walk", actor=2, seed=3, duration_s=3)), strict=True))
    # A pillar passes in front of them, and hides them wholly for a quarter of a second.
    for index, picture in enumerate(pictures):
        picture[:, max(0, 590 - 12 * index) : max(0, 750 - 12 * index)] = (150, 140, 130)
    (fit,) = fits(ingested(tmp_path, pictures), truth).values()
    assert len(fit) >= 33


def test_no_track_spans_a_cut(tmp_path):
    shots = [picture for seed in (0, 1) for picture, _ in render(Clip("shoot", actor=1, seed=seed, duration_s=1.5))]
    project = ingested(tmp_path, shots, label="shoot")
    assert project.videos()[0].shots == 2
    assert sorted({(row.track, row.frame >= 36) for row in project.boxes()}) == [(1, False), (2, True)]
    assert {sample.track for sample in project.samples() if sample.label == "shoot"} == {1, 2}


def test_the_ssd_of_the_original_study_follows_a_real_person(shared, tmp_path):
    project = Project.init(tmp_path)
    (ssd,) = (shared / "weights").glob("ssd*.tflite")
    project.ingest(shared / "footage/weizmann/walk/daria_walk.avi", label="other", detector=str(ssd))
    assert len(project.samples()) >= 4 and {sample.track for sample in project.samples()} == {1}


def test_no_sample_of_a_real_film_shows_its_bars(shared, tmp_path):
    project = Project.init(tmp_path)
    project.ingest(shared / "footage/long/sintel.mp4")
    middles = [read_frames(project.root / sample.path)[5] for sample in project.samples()]
    assert len(middles) >= 8
    assert all(rows.max() > 3 for middle in middles for rows in (middle[:4], middle[-4:]))


def test_someone_who_falls_is_still_followed_lying_down(shared, tmp_path):
    project = Project.init(tmp_path)
    project.ingest(shared / "footage/home/Subject 2/Fall/13.mp4")
    last = max(project.boxes(), key=lambda row: row.time_s)
    assert last.time_s > 8.5 and overlap(np.array(last[4:8]), np.array([0.15, 0.75, 0.93, 1])) > 0.5
