import shutil

import pytest

from curate import Project
from tests.ingest.clips import clip


@pytest.fixture(scope="session")
def sound(tmp_path_factory):
    """A project with its footage inside, a person's label, v1 and the run `first`. No test changes it."""
    project = Project.init(tmp_path_factory.mktemp("sound") / "a projéct", classes=["run", "sit"])
    for index, label in enumerate(["run", "sit"] * 3):
        clip(project.root / f"footage/{label}/{index}.mp4", 1, 12)
    project.ingest(project.root / "footage", detector="none")
    project.label("run", project.samples()[0].sample_id)
    project.split(augment=0)
    project.train("xclip", name="first", explain=0)
    return project


@pytest.fixture
def project(sound, tmp_path):
    return Project(shutil.copytree(sound.root, tmp_path / "cöpy of it"))
