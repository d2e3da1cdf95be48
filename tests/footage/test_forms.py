"""Every form of one clip gives the samples and times of the clip as a player shows it."""

import cv2
import numpy as np
import pytest

from curate import Project
from curate.catalog.folder import ProjectFolder
from curate.catalog.samples import read_cuts
from curate.footage.reader import open_reader
from curate_schemas.filmstrip import read_frames
from tests.footage.forms import FORMS, SIZE, at_rate, clip, scene, with_sound, write


def ingested(tmp_path, source, **options):
    project = Project.init(tmp_path / "project")
    settings = project.root / "curate.toml"
    settings.write_text(settings.read_text().replace('mode = "steady"', 'mode = "tight"'))
    report = project.ingest(source, detector="none", **options)
    folder = ProjectFolder(project.root)
    cuts = [cut for video in project.videos() for cut in read_cuts(folder.db, video.video_hash)]
    return project, report, sorted(cuts, key=lambda cut: cut.times_s)


@pytest.fixture
def footage(tmp_path):
    (tmp_path / "footage").mkdir()
    return tmp_path / "footage"


@pytest.mark.parametrize("name", FORMS)
def test_form_gives_the_samples_of_the_plain_clip(name, footage, tmp_path):
    project, report, cuts = ingested(tmp_path, FORMS[name](footage))
    assert (report.failures, report.notes) == ([], [])
    (video,) = project.videos()
    assert (video.width, video.height) == pytest.approx(SIZE, abs=1)
    assert video.duration_s == pytest.approx(2, abs=0.05)
    assert (video.shots, video.status) == (1, "ok")
    assert len(cuts) >= 3
    paths = {sample.sample_id: project.root / sample.path for sample in project.samples()}
    for index, cut in enumerate(cuts):
        assert cut.times_s == pytest.approx((5 * index + np.arange(10)) / 12, abs=0.036)
        for frame, time_s in zip(read_frames(paths[cut.sample_id]), cut.times_s, strict=True):
            expected = cv2.resize(scene(time_s), (145, 200)).astype(int)
            assert np.abs(frame - expected).mean() < (18 if name == "GIF" else 7)
            # The bar's middle, to within a fifth of its width, which is 0.12 s of its travel.
            red = (frame[120, :, 0] > 180) & (frame[120, :, 1] < 80)
            assert np.flatnonzero(red).mean() / 145 == pytest.approx(0.1625 + 0.2 * time_s, abs=0.012)


def test_interlaced_footage_has_no_comb(footage):
    with open_reader(FORMS["interlaced"](footage)) as reader:
        bar = next(reader.pictures()).rgb(SIZE)[100:180].astype(int)
    assert np.abs(np.diff(bar, 2, axis=0)).max() < 40


@pytest.mark.parametrize("fps", [10, 5])
def test_a_slow_source_gives_ten_different_frames_and_their_true_span(fps, footage, tmp_path):
    _, _, cuts = ingested(tmp_path, at_rate(fps)(footage))
    assert cuts[0].times_s == pytest.approx(np.arange(10) / fps)


def test_a_folder_of_ten_frames_is_one_sample_and_fps_sets_its_times(footage, tmp_path):
    for index, frame in enumerate(clip()[:10], 1):
        cv2.imwrite(str(footage / f"{index}.png"), frame)
    project, _, (cut,) = ingested(tmp_path, footage)
    assert cut.times_s == pytest.approx(np.arange(10) / 12, abs=1e-5)
    project.ingest(footage, fps=30)
    assert [(sample.start_s, sample.end_s) for sample in project.samples()] == [(0, 0.3)]


def test_missing_frames_of_a_folder_are_a_gap_and_two_series_are_refused(footage, tmp_path):
    for index, frame in enumerate(clip(25, 3)):
        if not 25 <= index < 50:
            cv2.imwrite(str(footage / f"a_{index}.jpg"), frame)
    cv2.imwrite(str(footage / "a poster 1.jpg"), frame)
    project, report, cuts = ingested(tmp_path, footage)
    assert project.videos()[0].duration_s == 3 and "missing" in report.notes[0]
    assert [round(cut.times_s[0]) for cut in cuts] == [0, 2]
    for index in range(10):
        cv2.imwrite(str(footage / f"b_{index}.jpg"), frame)
    assert "more than one series" in project.ingest(footage).failures[0].error


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts"])
def test_seeking_finds_the_frames_that_reading_through_does(suffix, footage):
    path = write(footage / f"a.{suffix}", clip(duration_s=9, size=(96, 64)), options={"g": "30"})
    with open_reader(path) as reader:
        through = {picture.time_s: picture.gray((96, 64)) for picture in reader.pictures()}
    wanted = [list(through)[index] for index in (0, 95, 96, 180, 269)]
    with open_reader(path) as reader:
        for time_s, picture in zip(wanted, reader.pictures_at(wanted), strict=True):
            assert (picture.gray((96, 64)) == through[time_s]).all()


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_file_cut_short_is_used_as_far_as_it_goes_and_the_loss_is_reported(suffix, footage, tmp_path):
    opening = {"container_options": {"movflags": "faststart"}} if suffix == "mp4" else {}
    path = write(footage / f"a.{suffix}", clip(duration_s=6), options={"g": "15"}, **opening)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    project, report, cuts = ingested(tmp_path, path)
    assert project.videos()[0].status == "damaged"
    assert "cut short" in report.notes[0]
    assert 1.5 < cuts[-1].times_s[-1] < 3.5


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mp4", "libx264"), ("ts", "libx264"), ("mkv", "libx264"), ("avi", "mpeg4")]
)
def test_no_sample_shows_or_spans_damage(suffix, codec, footage, tmp_path):
    path = write(footage / f"a.{suffix}", clip(duration_s=7), codec=codec, options={"g": "30"})
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4000] = np.random.default_rng(0).bytes(4000)
    path.write_bytes(data)
    project, report, cuts = ingested(tmp_path, path)
    assert project.videos()[0].status == "damaged" and report.notes
    assert cuts[0].times_s[0] == 0 and cuts[-1].times_s[-1] > 6
    paths = {sample.sample_id: project.root / sample.path for sample in project.samples()}
    for cut in cuts:
        assert np.diff(cut.times_s).max() < 0.11
        for frame, time_s in zip(read_frames(paths[cut.sample_id]), cut.times_s, strict=True):
            assert np.abs(frame - cv2.resize(scene(time_s), (145, 200)).astype(int)).mean() < 7


def test_sound_alone_has_no_video(footage, tmp_path):
    _, report, _ = ingested(tmp_path, with_sound(footage / "song.mp4", []))
    assert "has no video" in report.failures[0].error


def test_film_gives_no_sample_across_a_cut_nor_of_bars_fades_or_frozen_frames(footage, tmp_path):
    def barred(frames):
        return [np.pad(frame, ((40, 40), (0, 0), (0, 0))) for frame in frames]

    first, second, third = (barred(clip(24, 3, seed=seed)) for seed in (1, 2, 3))
    second = [frame[::-1].copy() for frame in second]
    fading = [(frame * min(1, (72 - index) / 36)).astype(np.uint8) for index, frame in enumerate(second)]
    film = first + fading + [first[0] * 0] * 12 + third[:36] + third[35:36] * 36
    project, _, cuts = ingested(tmp_path, write(footage / "film.mp4", film, 24))
    assert project.videos()[0].shots == 3
    usable = [(0, 3), (3, 4.9), (6.5, 8.4)]
    inside = [[start_s <= cut.times_s[0] and cut.times_s[-1] < end_s for start_s, end_s in usable] for cut in cuts]
    assert np.any(inside, axis=1).all() and np.any(inside, axis=0).all()
    for sample in project.samples():
        assert read_frames(project.root / sample.path).mean(axis=(2, 3)).min() > 50


def test_a_flash_is_not_a_cut(footage, tmp_path):
    frames = clip(24)
    frames[24] = scene(1, seed=5)[::-1].copy()
    project, _, _ = ingested(tmp_path, write(footage / "flash.mp4", frames, 24))
    assert project.videos()[0].shots == 1
