import shutil

import pytest

from curate.project import Project
from tests.exchange.clips import cvat_track, write_cvat, write_video

# The second is no name for a folder, a formula to a spreadsheet, and markup in XML.
CLASSES = ["fight", '=sit "down"/<é>']


@pytest.fixture(scope="session")
def frozen(tmp_path_factory):
    """A project whose v1 has copies, a reserve and a bystander, from three videos that each show both classes."""
    root = tmp_path_factory.mktemp("frozen")
    for name in ("a", "b 2", "-c,d"):
        write_video(root / "footage" / f"{name}.mp4")
        tracks = [cvat_track(CLASSES[0], 0, 45), cvat_track(CLASSES[1], 30, 95, lane=1), cvat_track("person", 60, 90)]
        write_cvat(root / "footage" / f"{name}.xml", f"{name}.mp4", *tracks)
    project = Project.init(root / "project", classes=CLASSES)
    project.import_labels(root / "footage", kind="game")
    for number, video in enumerate(project.videos()):
        project.set_videos(video.video, group=f"actor {number}", licence="CC0")
    project.split()
    return project


@pytest.fixture
def thawed(frozen, tmp_path):
    """A copy of it that a test may change."""
    return Project(shutil.copytree(frozen.root, tmp_path / "thawed"))


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project")


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.mp4")
