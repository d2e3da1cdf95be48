import pytest

from curate import Project


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "project")


@pytest.fixture
def footage(tmp_path):
    (tmp_path / "footage").mkdir()
    return tmp_path / "footage"
