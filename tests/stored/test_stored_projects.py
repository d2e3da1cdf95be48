"""What an earlier release stored opens whole."""

import json
import shutil
from pathlib import Path

import pytest

from curate import Project
from curate.catalog.database import CATALOG_FORMAT
from tests.stored.make import contents


@pytest.mark.parametrize("number", range(1, CATALOG_FORMAT + 1))
def test_a_project_of_each_format_opens_and_can_be_worked_on(number, tmp_path):
    root = tmp_path / "moved é here"
    shutil.unpack_archive(Path(__file__).with_name(f"format-{number}.tar.xz"), root)
    project = Project(root)
    assert contents(project) == json.loads((root / "contents.json").read_text())
    assert project.verify().problems == []
    assert project.ingest(root / "footage").known == 6
    assert len(project.redo(who="test").changed) == 1
    assert project.predict(root / "footage/run/0.mp4", run="first", detector="none").timeline
