import pytest

from curate.project import Project
from tests.catalogs import new_folder


@pytest.fixture
def folder(tmp_path):
    return new_folder(tmp_path / "project")


@pytest.fixture
def project(folder):
    return Project(folder.root)
