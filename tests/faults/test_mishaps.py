"""What can befall a project: its disk, its folder, its files, and another command."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from curate import CurateError, Project
from curate.catalog.database import CATALOG_FORMAT
from curate.catalog.folder import ProjectFolder
from curate.review.focus import Focus
from curate.review.subject import read_subject
from curate_schemas.files import scratch_folder, whole_folder, write_whole
from curate_schemas.version import read_version
from curate_train.models.scratch import Scratch
from curate_train.pretrained.runtime import through_openvino
from tests.commands import command, curate
from tests.faults.killing import reviewed
from tests.ingest.clips import change_setting, clip


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def problems(project):
    return " ".join(problem.cause for problem in project.verify().problems)


def test_a_full_disk_is_named_and_changes_nothing(sound, tmp_path):
    mounting = ["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run(mounting).returncode:
        pytest.skip("needs a mount namespace of its own")
    filling = ["unshare", "-rm", sys.executable, "-m", "tests.faults.filling_disk", sound.root, tmp_path]
    subprocess.run(filling, check=True, cwd=Path(__file__).parents[2])


def test_a_read_only_project_can_be_read_and_says_why_it_cannot_be_changed(project, tmp_path):
    # Root ignores permissions. Another user, who may read all and write nothing, does not.
    reader = ["setpriv", "--reuid=65534", "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    reader = [] if os.geteuid() else reader
    if reader and (not shutil.which("setpriv") or subprocess.run([*reader, "true"]).returncode):
        pytest.skip("needs to become another user")
    (out := tmp_path / "out").mkdir()
    out.chmod(0o777)
    label = ["label", "sit", project.samples()[0].sample_id]
    subprocess.run(["chmod", "-R", "a-w", project.root], check=True)
    before = contents(project.root)
    for line in (["verify"], ["export", "v1", out / "v1", "--format", "project"], label, ["split"], ["review"]):
        asked = [*reader, *command(".", *line)]
        done = subprocess.run(asked, cwd=project.root, capture_output=True, text=True, timeout=120)
        if line[0] in ("verify", "export"):
            assert done.returncode == 0, done.stderr
        else:
            assert done.returncode == 1 and done.stderr.startswith("Error: ") and "copy" in done.stderr
    assert contents(project.root) == before
    subprocess.run(["chmod", "-R", "u+w", project.root], check=True)


def test_commands_at_once_each_succeed_or_name_the_other(project, tmp_path):
    first, second = (sample.sample_id for sample in project.samples()[:2])
    lines = [("split", "--augment", 0)] * 2 + [("export", "v1", tmp_path / "out")] * 2
    lines += [("label", "run", first), ("label", "run", second)]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    running = [subprocess.Popen(command(project.root, *line), **pipes) for line in lines]
    said = [each.communicate()[1] for each in running]
    codes = [each.returncode for each in running]
    assert all("Another" in each or "already exists" in each for each, code in zip(said, codes, strict=True) if code)
    assert len(project.versions()) == 1 + codes[:2].count(0) > 1
    assert sorted(codes[2:4]) == [0, 1] and len(list(tmp_path.glob("out/*/*/*.mp4"))) == 6
    assert {(first, "run", "command"), (second, "run", "command")} <= set(reviewed(project))
    assert not problems(project)


def test_a_lock_outlasts_the_cache(project):
    with ProjectFolder(project.root).exclusively("ingest"):
        shutil.rmtree(project.root / "cache")
        with pytest.raises(CurateError, match="Another ingest is running"):
            project.ingest()


def test_a_folder_that_is_deleted_while_it_is_filled_does_not_pass_for_whole(tmp_path):
    with pytest.raises(CurateError, match="was deleted"), whole_folder(tmp_path / "cache/run") as partial:
        write_whole(partial / "first", b"")
        shutil.rmtree(tmp_path / "cache")
        write_whole(partial / "second", b"")
    assert not list((tmp_path / "cache").iterdir())


def test_clean_takes_what_a_kill_left_and_not_what_is_being_written(project):
    write_whole(left := project.root / "runs/.lost.0123abcd.partial/model.keras", b"half")
    with scratch_folder(project.root / "runs/lost-not") as live:
        project.clean()
        assert live.exists() and not left.parent.exists()


def test_a_moved_project_without_its_cache_or_footage_still_makes_and_exports_versions(project, tmp_path):
    labels = project.labels()
    moved = Project(project.root.rename(tmp_path / "l'été 2024 [b] #1 100%"))
    assert moved.ingest(moved.root / "footage").known == 6 and moved.verify().videos == 6
    shutil.rmtree(moved.root / "cache")
    shutil.rmtree(moved.root / "footage")
    assert len(moved.labels()) == len(labels)
    assert moved.split(augment=0).content_hash == moved.versions()[0].content_hash
    assert moved.export("v2", moved.root / "out", format="npy").samples == 6
    assert moved.evaluate("first").report.exists()
    assert not problems(moved) and "6 source videos" in moved.verify().notes[0]
    with pytest.raises(CurateError, match="needs the source videos"):
        moved.export("v2", tmp_path / "cvat", format="cvat")
    change_setting(moved, "crop.margin", 0.3)
    assert all("is missing" in failure.error for failure in moved.ingest().failures)
    assert len(moved.samples()) == 6


def test_a_filmstrip_that_still_decodes_after_damage_is_used_nowhere_and_can_be_mended(project, tmp_path):
    version = read_version(project.root)
    row = version.rows("train")[0]
    jpeg = (path := project.root / row["path"]).read_bytes()
    path.write_bytes(jpeg[:5000] + bytes(200) + jpeg[5200:])
    shutil.rmtree(project.root / "cache")
    for use in (
        lambda: project.split(augment=1),
        lambda: project.export("v1", tmp_path / "out"),
        lambda: project.train("xclip"),
        lambda: Scratch(version.record.classes, "tuned").stored_inputs(project.root, [row]),
    ):
        with pytest.raises(CurateError, match=f"{path.name} has changed"):
            use()
    assert f"{row['path']} has changed" in problems(project)
    path.unlink()
    project.ingest()
    assert not problems(project)


@pytest.mark.parametrize("file", ["run.json", "metrics.json", "predictions.csv", "samples.csv", "model.npz"])
def test_verify_names_a_damaged_run(project, file):
    path = project.root / "runs/first" / file
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))
    assert f"{file} is missing or damaged" in problems(project)


def test_a_damaged_run_or_version_hides_no_other_and_stops_no_review(project, caplog):
    project.split(augment=0)
    shutil.copytree(project.root / "runs/first", project.root / "runs/second")
    for name in ("runs/first/run.json", "versions/v2/version.json"):
        os.truncate(project.root / name, 10)
    assert [row.run for row in project.runs()] == ["second"] and project.compare()
    assert [row.version for row in project.versions()] == ["v1"]
    folder = ProjectFolder(project.root)
    focus = Focus(folder, read_subject(folder, {}))
    assert focus.splits() == {} and not focus.leaky
    assert "Left out first" in caplog.text and "Left out v2" in caplog.text


def test_a_damaged_network_in_the_user_s_cache_is_named(tmp_path):
    (tmp_path / "network.xml").write_text("<net")
    with pytest.raises(CurateError, match="which is then prepared again"):
        through_openvino(tmp_path / "network.xml", 1)


def test_an_edited_version_is_not_trained_on(project):
    manifest = project.root / "versions/v1/manifest.csv"
    manifest.write_text(manifest.read_text().replace(",test,", ",train,", 1))
    with pytest.raises(CurateError, match=r"manifest\.csv has changed"):
        project.train("xclip")


def test_a_catalog_of_a_newer_format_is_refused_untouched(project):
    with closing(sqlite3.connect(project.root / "catalog.sqlite")) as db:
        db.execute(f"PRAGMA user_version = {CATALOG_FORMAT + 1}")
    before = contents(project.root)
    assert "Upgrade curate" in curate(project.root, "clean", code=1).stderr
    assert contents(project.root) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_of_files_stay_text_and_one_that_is_not_utf8_stops_no_other(project):
    names = ["=1+1", 'a\rb\n"c", <i>', " [x](y) | z", os.fsdecode(b"caf\xe9")]
    for name in names:
        clip(project.root / "odd/run/plain.mp4", 1, 12, place=len(name)).rename(project.root / f"odd/run/{name}.mp4")
    [failure] = project.ingest(project.root / "odd", detector="none").failures
    assert "caf\\udce9.mp4' is not UTF-8" in failure.error
    version = read_version(project.root, project.split(augment=0, balance="none").version)
    assert {Path(row["video"]).stem for row in version.manifest} >= set(names[:-1])
    assert r'a b "c", \<i\>.mp4' in (version.folder / "README.md").read_text()
    assert not problems(project)
    assert "is not UTF-8" in curate(project.root, "label", "run", names[-1], code=1).stderr
