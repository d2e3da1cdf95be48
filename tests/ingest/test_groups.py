from itertools import islice
from pathlib import PurePath

import cv2
import pytest

from curate import Project
from curate.ingest.titles import shared_titles
from tests.footage.forms import write
from tests.ingest.clips import by_name, clip, frames


def groups(project):
    together = {}
    for video in project.videos():
        together.setdefault(video.group, []).append(PurePath(video.video).stem)
    return sorted(map(sorted, together.values()))


def test_copies_share_a_group_and_takes_from_one_camera_do_not(project, footage):
    def original():
        return frames(1, 5, place=9)

    write(footage / "a.mp4", original(), 24)
    write(footage / "b.avi", original(), 24, codec="mpeg4")
    write(footage / "c.mp4", (cv2.resize(each, (320, 240)) for each in original()), 24, options={"crf": "32"})
    write(footage / "d.mp4", islice(original(), 31, 95), 24)
    write(footage / "e.mp4", frames(2, 5, place=9), 24)
    project.ingest(footage / "a.mp4", group="(a)", detector="none")
    (merge,) = project.ingest(*sorted(footage.iterdir())[1:], detector="none").merges
    assert merge.reasons == ["copy"]
    assert groups(project) == [["a", "b", "c", "d"], ["e"]]
    project.set_videos("d.mp4", separate=True)
    assert groups(project) == [["a", "b", "c"], ["d"], ["e"]]


@pytest.mark.parametrize(("action", "detector"), [("side", "none"), ("run", "detr")])
def test_actors_who_make_one_move_before_one_camera_stay_apart(shared, tmp_path, action, detector):
    project = Project.init(tmp_path)
    project.ingest(shared / "footage/weizmann" / action, detector=detector)
    assert len(groups(project)) == 9


def test_clips_of_one_brawl_share_a_group(shared, tmp_path):
    project = Project.init(tmp_path)
    project.ingest(*(shared / f"footage/actions/fight/{name}.mp4" for name in ("fi001", "fi117", "fi118")))
    assert groups(project) == [["fi001"], ["fi117", "fi118"]]


@pytest.mark.parametrize(
    ("names", "shared"),
    [
        (["run/The_Matrix_3_run_f_1.avi", "sit/The_Matrix_5_sit_u_0.avi"], True),
        (["Casablanca clip 1.mp4", "casablanca clip 2.mp4"], True),
        (["IMG_0001.MOV", "IMG_0002.MOV"], False),
        (["VID_20240101_120000.mp4", "VID_20240101_130000.mp4"], False),
        (["run/run_01.mp4", "run/run_02.mp4"], False),
        (["fight/fi001.mp4", "fight/fi002.mp4"], False),
        (["run/person01_run.avi", "run/person02_run.avi"], False),
    ],
)
def test_only_a_distinctive_name_joins_clips(names, shared):
    assert bool(shared_titles(map(PurePath, names), ["fight", "run", "sit"])) == shared


def test_files_of_one_name_in_two_folders_are_kept_apart(project, footage):
    clip(footage / "one/13.mp4")
    clip(footage / "two/13.mp4")
    project.ingest(footage, detector="none")
    assert groups(project) == [["13"], ["13"]]


def test_a_stated_group_and_kind_can_be_corrected(project, footage):
    project.ingest(clip(footage / "a.mp4"), clip(footage / "b.mp4"), detector="none")
    project.set_videos("a.mp4", "b.mp4", group="Match", kind="game")
    assert by_name(project.samples(), "group") == {"a.mp4": {"Match"}, "b.mp4": {"Match"}}
    assert {video.kind for video in project.videos()} == {"game"}


def test_blocks_of_time_are_groups_with_a_gap_between_them(project, footage):
    project.ingest(clip(footage / "long.mp4", 30, 12), block_s=10, detector="none")
    used = [sample for sample in project.samples() if not sample.in_gap]
    assert len({sample.group for sample in used}) == 3
    assert all(b.start_s - a.end_s >= 1 for a in used for b in used if a.group < b.group)
