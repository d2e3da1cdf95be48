import json
import os
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from curate import CurateError, Project
from curate.catalog.videos import find_videos
from curate.demo.footage import Clip, write_clip
from tests.catalogs import add_clip, new_folder
from tests.commands import curate, listed
from tests.review.projects import add_guessing_run, labelled_project

HEAVY = {"av", "cv2", "fiftyone", "keras", "openvino", "pandas", "scipy", "sklearn", "tensorflow"}


@pytest.fixture
def root(tmp_path):
    new_folder(tmp_path / "project")
    return tmp_path / "project"


@pytest.mark.parametrize("argument", ["--help", "status"])
def test_quick_commands_import_nothing_heavy(root, argument):
    timed = [sys.executable, "-X", "importtime", "-m", "curate", argument]
    lines = subprocess.run(timed, cwd=root, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported and not HEAVY & imported


def test_each_bad_source_gets_its_message_and_the_batch_goes_on(root, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.mp4").write_text("not a video\n" * 50)
    write_clip(Clip("nobody", 0, 0, duration_s=1), tmp_path / "nobody.mp4")
    write_clip(Clip("run", 0, 0, duration_s=1), tmp_path / "good.mp4")
    done = curate(root, "ingest", "missing", "empty", "text.mp4", "nobody.mp4", "good.mp4", code=1, cwd=tmp_path)
    for message in ("no file or folder missing", "no videos in empty", "text.mp4 is not a video"):
        assert message in done.stderr
    assert f"Nobody was found in {tmp_path / 'nobody.mp4'}" in done.stdout
    assert {row["video"] for row in listed(root, "samples")} == {str(tmp_path / "good.mp4")}


def test_an_unknown_class_is_named_with_the_known_ones(root, tmp_path):
    message = curate(root, "ingest", tmp_path, "--label", "dance", code=1).stderr
    assert "'dance'" in message and "fight, shoot, run, sit" in message


def test_no_network_at_the_first_download_is_one_clear_error(root, tmp_path):
    write_clip(Clip("run", 0, 0, duration_s=1), tmp_path / "a.mp4")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        bare = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "CURATE_"))}
        bare |= {"XDG_CACHE_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        message = curate(root, "ingest", tmp_path / "a.mp4", code=1, env=bare).stderr
    assert "detr-resnet-50" in message and "CURATE_WEIGHTS" in message
    assert listed(root, "videos") == []


def test_label_undo_status_and_json(tmp_path):
    ids = add_clip(new_folder(tmp_path), "=a.mp4", "fight", samples=2, group="=1+1")
    curate(tmp_path, "label", "RUN", ids[0])
    rows = listed(tmp_path, "samples")
    assert ",".join(rows[0]).startswith("sample_id,video,track,start_s,end_s,label,state,group,kind,path")
    assert [(row["label"], row["state"]) for row in rows] == [("run", "reviewed"), ("fight", "imported")]
    assert not rows[0]["group"].startswith("=")
    curate(tmp_path, "undo")
    assert json.loads(curate(tmp_path, "status", "--json").stdout)["states"]["imported"] == 2
    assert "nothing" in json.loads(curate(tmp_path, "undo", "--json", code=1).stdout)["error"]


def test_status_marks_what_is_leaky_and_leads_to_the_newest_run_of_the_latest_version(tmp_path):
    folder, project = labelled_project(tmp_path, unlabelled=0), Project(tmp_path)
    project.split(augment=0, leaky=True)
    for name in ("older", "newer"):
        add_guessing_run(folder, name)
    said = curate(tmp_path, "status").stdout
    assert "Versions: v1 (leaky). Runs: newer (leaky), older (leaky).\nNext: curate review --run newer" in said
    project.split(augment=0)
    (tmp_path / "runs" / "older" / "run.json").write_text("{")
    assert project.status().next_reason == "nothing has been trained on v2"


def test_videos_are_found_by_path_folder_ending_or_hash(tmp_path, monkeypatch):
    folder = new_folder(tmp_path)
    for name in ("a/one.mp4", "a/b/one.mp4", "ab/two.mp4"):
        add_clip(folder, name)
    monkeypatch.chdir(tmp_path)

    def found(*names):
        return {str(Path(video.path).relative_to(tmp_path)) for video in find_videos(folder, names)}

    assert found("a") == {"a/one.mp4", "a/b/one.mp4"} and len(found("/")) == 3
    assert found("b/one.mp4", "two.mp4") == {"a/b/one.mp4", "ab/two.mp4"}
    assert found(find_videos(folder, ["ab"])[0].id) == {"ab/two.mp4"}
    for name, message in {"one.mp4": "2 videos are called", "b/two.mp4": "has no video"}.items():
        with pytest.raises(CurateError, match=message):
            found(name)


def test_no_project_and_wrong_usage(tmp_path):
    assert "curate init" in curate(tmp_path, "status", code=1).stderr
    curate(tmp_path, "list", "nonsense", code=2)


def test_doctor_tells_what_is_absent_from_what_is_wrong(tmp_path):
    bare = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "CURATE_"))}
    bare |= {"XDG_CACHE_HOME": str(tmp_path), "CURATE_MONGOD": str(tmp_path / "nowhere")}
    checks = {each["name"]: each for each in json.loads(curate(tmp_path, "doctor", "--json", code=1, env=bare).stdout)}
    states = [checks[name]["state"] for name in ("codecs", "detr-resnet-50/model.safetensors", "mongod")]
    assert states == ["ok", "absent", "fault"] and "unset" in checks["mongod"]["remedy"]


def test_the_version_is_printed_and_the_shell_completes_commands():
    program = str(Path(sys.executable).with_name("curate"))
    assert subprocess.check_output([program, "--version"], text=True) == f"curate {version('curate')}\n"
    asked = {"_CURATE_COMPLETE": "complete_bash", "COMP_WORDS": "curate list ver", "COMP_CWORD": "2"}
    assert subprocess.run([program], env=os.environ | asked, capture_output=True, text=True).stdout == "versions\n"
