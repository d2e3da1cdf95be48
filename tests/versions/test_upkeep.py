import hashlib
import json
import os
import shutil

import pytest

from curate.catalog.samples import filmstrip_path
from curate_schemas.errors import CurateError
from tests.commands import curate
from tests.versions.filling import fill, split


@pytest.fixture
def ids(folder):
    return fill(folder, {"fight": 5, "run": 5}, samples=2, pictures=True)


def test_diff_lists_each_kind_of_change_and_the_old_version_stays(folder, project, ids):
    first = split(project, balance="none")
    frozen = {path: path.read_bytes() for path in first.folder.iterdir()}
    train, test = (next(row for row in first.rows(place) if row["label"] == "run") for place in ("train", "test"))
    project.label("fight", train["sample_id"])
    project.label("rejected", ids["fight0.mp4"][0])
    project.set_videos(train["video"], test["video"], group="one actor")
    project.rename_class("run", "sprint")
    [added] = fill(folder, {"sprint": 1}, samples=1).values()
    split(project, balance="none")

    found = project.diff("v1", "v2")
    assert [change.sample_id for change in found.added] == added
    assert [change.sample_id for change in found.removed] == ids["fight0.mp4"][:1]
    assert [(each.sample_id, each.new_label) for each in found.relabelled] == [(train["sample_id"], "fight")]
    assert [(each.video, each.old_split, each.new_split) for each in found.moved] == [
        (test["video"], "test", "train")
    ] * 2
    assert frozen == {path: path.read_bytes() for path in first.folder.iterdir()}
    assert project.diff("v2", "v2").same_content
    assert not found.same_content


def test_the_commands_say_what_they_did(project, ids, tmp_path):
    made = curate(project.root, "split", "--ratios", "60/20/20", "--classes", "fight,run", "--augment", 0).stdout
    assert "Made v1 from 10 groups (10 assumed), with 20 samples" in made
    project.label("rejected", ids["run0.mp4"])
    project.label("run", ids["fight0.mp4"][0])
    assert json.loads(curate(project.root, "split", "--reshuffle", "--augment", 0, "--json").stdout)["version"] == "v2"
    assert f"removed     {ids['run0.mp4'][0]}  run" in curate(project.root, "diff", "v1", "v2").stdout
    assert "np.load" in curate(project.root, "export", "v1", tmp_path / "out", "--format", "npy").stdout
    assert curate(project.root, "clean").stdout.startswith("Freed 0.0 MB")
    (project.root / filmstrip_path(ids["run1.mp4"][0])).unlink()
    assert "is missing, and is in the catalog, v1" in curate(project.root, "verify", code=1).stdout
    assert "70,15,15" in curate(project.root, "split", "--ratios", "70", code=2).stderr


def replace_in(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


DAMAGE = {
    "an edited label": (
        lambda v: replace_in(v.folder / "manifest.csv", ",run,", ",fight,"),
        "manifest.csv has changed",
    ),
    "an edited fold": (lambda v: replace_in(v.folds[1].folder / "manifest.csv", ",val,", ",test,"), "2/manifest.csv"),
    "an edited record": (
        lambda v: replace_in(v.folder / "version.json", "steady", "tight"),
        "no longer has the content",
    ),
    "a cut table": (lambda v: os.truncate(v.folder / "manifest.csv", 300), "manifest.csv is missing or damaged"),
    "a lost record": (lambda v: (v.folder / "version.json").unlink(), "version.json is missing"),
    "a lost filmstrip": (
        lambda v: (v.project / v.manifest[0]["path"]).unlink(),
        "is missing, and is in the catalog, v1",
    ),
    "a cut filmstrip": (lambda v: os.truncate(v.project / v.manifest[0]["path"], 99), ".jpg has changed"),
    "another video": (lambda v: (v.project / "run0.mp4").write_text("other"), "run0.mp4 has changed"),
}


@pytest.mark.parametrize("case", DAMAGE)
def test_verify_finds(project, ids, case):
    # The catalog knows these videos by the hash of their names.
    (project.root / "run0.mp4").write_text("run0.mp4")
    version = split(project, folds=2)
    assert not project.verify().problems
    damage, finding = DAMAGE[case]
    damage(version)
    assert any(finding in problem.cause for problem in project.verify().problems)


def test_clean_frees_only_what_nothing_needs(folder, project, ids):
    split(project, balance="none")
    spare = [row["path"] for row in split(project, augment=1).manifest if row["parent_id"]]
    shutil.rmtree(project.root / "versions" / "v2")
    [[labelled, retired]] = fill(folder, {"sit": 1}, samples=2, pictures=True).values()
    project.label("run", labelled)
    project.remove_videos("sit0.mp4", "run0.mp4")
    old, fresh = (filmstrip_path(hashlib.sha256(name).hexdigest()[:16]) for name in (b"old", b"fresh"))
    for name in (old, fresh, "samples/notes.txt"):
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text("x")
        if name != fresh:
            os.utime(project.root / name, (0, 0))

    def files():
        return {path.relative_to(project.root).as_posix() for path in (project.root / "samples").rglob("*.*")}

    before, planned = files(), project.clean(dry_run=True)
    assert files() == before
    assert project.clean().freed_bytes == planned.freed_bytes > 0
    assert before - files() == {*spare, filmstrip_path(retired), old}
    assert not project.verify().problems


def test_clean_deletes_nothing_while_a_version_is_damaged(project, ids):
    version = split(project, balance="none")
    project.remove_videos("run0.mp4")
    (version.folder / "manifest.csv").write_text("sample_id\n")
    with pytest.raises(CurateError, match="nothing was deleted"):
        project.clean()
    assert (project.root / filmstrip_path(ids["run0.mp4"][0])).exists()
