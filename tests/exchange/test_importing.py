import json
import shutil
import zipfile
from collections import Counter

import pytest
from PIL import Image

from curate.exchange.readers import READERS
from curate.project import Project
from curate_schemas.errors import CurateError
from curate_schemas.version import read_version
from tests.commands import curate
from tests.exchange import clips
from tests.exchange.clips import FPS, HEIGHT, WIDTH, box_at, cvat_box, cvat_track, write_cvat, write_studio, write_video
from tests.exchange.conftest import CLASSES


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def as_label_studio(folder):
    value = {"labels": ["Run"], "sequence": [clips.studio_key(25), clips.studio_key(75, enabled=False)]}
    return write_studio(folder / "export.json", "/data/upload/3/0a1b2c3d-clip.mp4", value)


def as_mot(folder):
    write(folder / "labels.txt", "sit\nrun\n")
    return write(folder / "gt.txt", clips.mot_rows(25, 75, kind=2))


def as_ava(folder):
    write(folder / "actions.pbtxt", 'label {\n  name: "run"\n  label_id: 10\n}\n')
    return write(folder / "ava_train.csv", clips.ava_rows("clip", [1, 2, 3], 10))


# Each says that the block runs from frame 25 to frame 75.
WITH_BOXES = {
    "cvat": lambda folder: write_cvat(folder / "annotations.xml", "clip.mp4", cvat_track("run", 25, 75)),
    "label-studio": as_label_studio,
    "mot": as_mot,
    "ava": as_ava,
}


def labels(project):
    return {sample.sample_id: (sample.label, sample.state) for sample in project.samples()}


def extent(project, label):
    samples = [sample for sample in project.samples() if (sample.label, sample.state) == (label, "imported")]
    return min(sample.start_s for sample in samples), max(sample.end_s for sample in samples)


def test_every_format_is_tested_here():
    assert {*WITH_BOXES, "kinetics"} == set(READERS)


@pytest.mark.parametrize("format_name", WITH_BOXES)
def test_boxes_land_on_their_own_frames_and_are_one_step_of_undo(project, video, format_name):
    file = WITH_BOXES[format_name](video.parent)
    report = project.import_labels(file)
    assert (report.format, report.tracks_added, report.footage.failures) == (format_name, 1, [])
    boxes = [box for box in project.boxes() if 25 <= box.frame <= 75]
    assert len(boxes) >= 24
    for box in boxes:
        pixels = box.x1 * WIDTH, box.y1 * HEIGHT, box.x2 * WIDTH, box.y2 * HEIGHT
        assert pixels == pytest.approx(box_at(box.frame), abs=0.2)
    imported = labels(project)
    assert set(imported.values()) == {("run", "imported")}
    assert report.labelled == {"run": len(imported)}
    assert extent(project, "run") == pytest.approx((0.5, 4) if format_name == "ava" else (1, 3), abs=0.45)

    assert project.import_labels(file).batch is None
    project.undo()
    assert not project.samples()
    project.redo()
    assert labels(project) == imported


def test_boxes_replace_detection_until_they_are_undone(project, video):
    project.ingest(video, detector="none", label="sit")
    before = labels(project)
    report = project.import_labels(WITH_BOXES["cvat"](video.parent))
    assert (report.tracks_added, report.tracks_replaced) == (1, 1)
    assert not labels(project).keys() & before.keys()
    assert {box.track for box in project.boxes()} == {2}
    project.undo()
    assert labels(project) == before
    assert not project.verify().problems


def test_a_reviewed_label_stands_and_is_listed(project, video):
    file = WITH_BOXES["cvat"](video.parent)
    project.import_labels(file)
    first = project.samples()[0].sample_id
    project.label("fight", first)
    before = labels(project)
    report = project.import_labels(write_cvat(file, "clip.mp4", cvat_track("sit", 25, 75)))
    assert [(each.sample_id, each.reviewed, each.imported) for each in report.conflicts] == [(first, "fight", "sit")]
    assert labels(project) == dict.fromkeys(before, ("sit", "imported")) | {first: ("fight", "reviewed")}
    project.undo()
    assert labels(project) == before


def test_new_boxes_never_take_away_a_reviewed_sample(project, video):
    project.ingest(video, detector="none")
    first = project.samples()[0].sample_id
    project.label("fight", first)
    project.import_labels(WITH_BOXES["cvat"](video.parent))
    assert labels(project)[first] == ("fight", "reviewed")
    assert extent(project, "run") == pytest.approx((1, 3), abs=0.45)


def test_a_cvat_attribute_names_the_action_and_a_track_may_leave_and_return(project, video):
    def doing(action):
        return f'<attribute name="action">{action}</attribute>'

    boxes = [cvat_box(0, inside=doing("run")), cvat_box(25, inside=doing("sit")), cvat_box(51, outside=1), cvat_box(70)]
    file = write_cvat(video.with_suffix(".xml"), "clip.mp4", f'<track label="person">{"".join(boxes)}</track>')
    with zipfile.ZipFile(video.with_name("task.zip"), "w") as archive:
        archive.write(file, "annotations.xml")
    assert project.import_labels(archive.filename).tracks_added == 2
    assert extent(project, "run")[1] <= 1 <= extent(project, "sit")[0]
    assert not [box for box in project.boxes() if 50 < box.frame < 70]
    assert max(box.frame for box in project.boxes()) >= 97


@pytest.mark.parametrize(
    ("config", "options", "rate"),
    [
        (None, {}, FPS),
        (None, {"fps": 20}, 20),
        ('<Video name="video" frameRate="50"/>', {}, 50),
        ('<Video name="video"/>', {}, 24),
    ],
    ids=["the video's own", "given", "configured", "label studio's default"],
)
def test_a_timeline_counts_frames_from_1_at_its_own_rate(project, video, config, options, rate):
    if config:
        write(video.with_name("config.xml"), config)
    value = {"timelinelabels": ["sit"], "ranges": [{"start": 26, "end": 75}]}
    project.import_labels(write_studio(video.with_suffix(".json"), "clip.mp4", value), detector="none", **options)
    [event] = project.labels()
    assert (event.start_s, event.end_s) == pytest.approx((25 / rate, 75 / rate), abs=0.021)
    assert project.samples()


def test_kinetics_labels_whole_videos_and_cut_ones_and_pins_their_splits(project, tmp_path):
    for name, frames in (("whole", 100), ("cut_000030_000032", 50)):
        write_video(tmp_path / "videos" / f"{name}.mp4", frames)
    rows = "label,youtube_id,time_start,time_end,split\njogging,whole,2,4,train\nsit,cut,30,32,test\nsit,gone,0,2,val\n"
    report = project.import_labels(write(tmp_path / "k400.csv", rows), map={"jogging": "run"}, detector="none")
    assert extent(project, "run") == pytest.approx((2, 4), abs=0.45)
    assert extent(project, "sit") == pytest.approx((0, 2), abs=0.45)
    assert [failure.error for failure in report.footage.failures] == ["Cannot find 1 video: 'gone'."]
    assert project._folder.db.rows("SELECT pinned_split FROM videos ORDER BY path") == [("test",), ("train",)]


def test_a_mot_sequence_brings_its_own_frames_and_rate(project, tmp_path):
    sequence = tmp_path / "MOT17-02"
    write(sequence / "seqinfo.ini", "[Sequence]\nname=MOT17-02\nimDir=img1\nframeRate=10\n")
    write(sequence / "gt" / "gt.txt", clips.mot_rows(0, 19) + "1,8,0,0,9,9,1,3,1.0\n2,8,0,0,9,9,1,3,1.0\n")
    (sequence / "img1").mkdir()
    for number, picture in enumerate(clips.pictures("mot", 20), 1):
        Image.fromarray(picture).save(sequence / "img1" / f"{number:06}.jpg")
    report = project.import_labels(sequence)
    assert report.tracks_added == 1
    assert any("not of people: 2" in note for note in report.footage.notes)
    assert [(box.frame, box.time_s) for box in project.boxes()] == [(n, pytest.approx(n / 10)) for n in range(20)]
    assert set(labels(project).values()) == {("", "unlabelled")}


@pytest.mark.parametrize(
    ("example", "videos", "word", "tracks"),
    [
        ("datumaro/cvat_dataset", ["t"], "II", 1),
        ("datumaro/ava_dataset", ["video0", "video1"], "label_0", 5),
        ("datumaro/kinetics_dataset/train.json", ["3"], "label_2", 0),
        ("label-studio/video_bboxes", ["opossum"], "Possum", 1),
        ("label-studio/ml-backend/test_timeline_labels_1.json", ["opossum_snow_short"], "croquet_ball", 0),
        ("mmaction2/ava_dataset", ["0f39OWEqJ24", "_-Z6wFjXtGQ"], "action1", 2),
    ],
)
def test_the_tools_own_examples_are_imported(project, shared, tmp_path, example, videos, word, tracks):
    for name in videos:
        write_video(tmp_path / "videos" / f"{name}.mp4")
    options = {"videos": tmp_path / "videos", "map": {word: "run"}, "skip_unknown": True, "detector": "none"}
    report = project.import_labels(shared / "formats" / example, **options)
    assert (report.videos, report.tracks_added, report.footage.failures) == (len(videos), tracks, [])
    assert {event.label for event in project.labels()} == {"run"}


def test_a_guess_at_the_video_is_said(project, video):
    report = project.import_labels(WITH_BOXES["mot"](video.parent))
    assert report.footage.notes == [f"gt.txt names no video, and is taken to mean {video}."]


def test_unknown_words_stop_an_import_before_anything_is_read(project, video):
    file = write_cvat(video.with_suffix(".xml"), "clip.mp4", cvat_track("jog", 0, 50), cvat_track("car", 0, 50, 1))
    with pytest.raises(CurateError, match=r"no class 'car', 'jog'.*--map"):
        project.import_labels(file)
    assert not project.videos()
    report = project.import_labels(file, map={"jog": "run"}, skip_unknown=True)
    assert (report.tracks_added, list(report.labelled)) == (1, ["run"])


def test_a_video_with_boxes_only_of_things_still_goes_to_the_detector(project, video):
    file = write_cvat(video.with_suffix(".xml"), "clip.mp4", cvat_track("car", 0, 50))
    project.import_labels(file, skip_unknown=True, detector="none")
    assert project.samples()


def test_one_bad_file_or_video_does_not_stop_the_rest(project, video):
    WITH_BOXES["cvat"](video.parent)
    write(video.with_name("annotations2.xml"), "<annotations><track")
    write_cvat(video.with_name("annotations3.xml"), write(video.with_name("text.mp4"), "text"), cvat_track("run", 0, 9))
    report = project.import_labels(video.parent)
    assert ["annotations2.xml" in each.error or "text.mp4" in each.error for each in report.footage.failures] == [1, 1]
    assert report.labelled["run"]


@pytest.mark.parametrize(
    ("track", "source", "options", "message"),
    [
        (cvat_track("run", 0, 50), "other.mp4", {}, r"Cannot find 1 video: 'other.mp4'.*--videos"),
        (cvat_track("run", 0, 50), "clip.mp4", {"videos": "nowhere"}, "There is no file or folder"),
        (cvat_track("run", 0, 50), "clip.mp4", {"fps": 0}, "above 0"),
        (cvat_track("run", 0, 50), "clip.mp4", {"map": {"run": "jog"}}, "jog"),
    ],
)
def test_bad_requests_name_their_cause(project, video, track, source, options, message):
    with pytest.raises(CurateError, match=message):
        project.import_labels(write_cvat(video.with_suffix(".xml"), source, track), **options)


def test_a_file_about_a_longer_video_is_refused(project, video):
    report = project.import_labels(write_cvat(video.with_suffix(".xml"), "clip.mp4", cvat_track("run", 500, 550)))
    assert "lies after its end" in report.footage.failures[0].error
    assert report.batch is None


@pytest.mark.parametrize("format_name", ["cvat", "ava"])
def test_an_export_comes_back_with_the_same_labels(thawed, tmp_path, format_name):
    out = thawed.export("v1", tmp_path / "out", format=format_name).out
    before = labels(thawed)
    assert thawed.import_labels(out).batch is None
    assert labels(thawed) == before

    other = Project.init(tmp_path / "other", classes=CLASSES)
    report = other.import_labels(out)
    assert not report.footage.failures
    assert not report.footage.merges
    assert {(row.group, row.kind) for row in other.videos()} == {(row.group, row.kind) for row in thawed.videos()}
    for row in read_version(thawed.root).manifest:
        middle_s = (row["start_s"] + row["end_s"]) / 2
        there = [s for s in other.samples() if s.video_id == row["video_hash"] and s.start_s <= middle_s <= s.end_s]
        assert row["label"] in {sample.label for sample in there}
    # Each class keeps to its own lane, so no label has gone to the other person.
    classes = {(sample.video, sample.track): sample.label for sample in other.samples()}
    assert {(classes[box.video, box.track], box.y1 > 0.5) for box in other.boxes()} == {
        (CLASSES[0], False),
        (CLASSES[1], True),
    }


@pytest.mark.parametrize("format_name", ["cvat", "ava"])
def test_a_label_corrected_in_the_other_tool_comes_back(thawed, tmp_path, format_name):
    out = thawed.export("v1", tmp_path / "out", format=format_name).out
    thawed.add_class("dance")
    for path in (out / "annotations").iterdir():
        path.write_bytes(path.read_bytes().replace(b'"fight"', b'"dance"'))
    before = labels(thawed)
    assert thawed.import_labels(out).tracks_added == 0
    changes = Counter((before[key][0], now[0]) for key, now in labels(thawed).items() if before.get(key, now) != now)
    assert changes["fight", "dance"] == sum(label == "fight" for label, _ in before.values())
    assert len(changes) == 1


def test_the_command_reports_conflicts_and_exits_with_1_after_a_bad_file(project, video):
    file = WITH_BOXES["cvat"](video.parent)
    project.import_labels(file)
    project.label("fight", project.samples()[0].sample_id)
    shutil.copy(video, video.with_name("annotations2.xml"))
    arguments = ["import", video.parent, "--map", "run=sit"]
    done = curate(project.root, *arguments, code=1)
    assert "reviewed as fight, and the file says sit" in done.stdout
    assert "annotations2.xml cannot be read as cvat" in done.stderr
    document = json.loads(curate(project.root, *arguments, "--json", code=1).stdout)
    assert (document["batch"], len(document["conflicts"])) == (None, 1)
