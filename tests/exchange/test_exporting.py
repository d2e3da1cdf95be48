"""Each format is loaded by the very lines that come with it, in its real reader."""

import csv
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from curate.exchange.shipment import file_names
from curate.exchange.writers import WRITERS
from curate.project import Project
from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.tables import plain_text
from curate_schemas.version import read_version
from tests.exchange.conftest import CLASSES
from tests.exchange.fiftyones import fiftyone_environment

# These clash with the project's own packages. Datumaro reads AVA with protobuf, and does not ask for it.
PEER_READERS = ("datasets", "datumaro", "protobuf")
FOLDERS = sorted(WRITERS.keys() - {"project"})


@pytest.fixture(scope="module")
def train(frozen):
    return read_version(frozen.root).rows("train")


@pytest.fixture
def loaded(frozen, tmp_path):
    """Exports v1 and runs its loading lines. Returns their variables."""

    def load(format_name, **options):
        variables = {}
        exec(frozen.export("v1", tmp_path / "out", format=format_name, **options).loading, variables)
        return variables

    return load


@pytest.fixture(scope="module")
def peer_python(tmp_path_factory):
    if not shutil.which("uv"):
        pytest.skip("needs uv, to give the other tools an environment of their own")
    home = tmp_path_factory.mktemp("peers")
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, home], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--no-config", "--python", home, *PEER_READERS], check=True)
    return home / "bin" / "python"


def answer(python, report, expression, environment=os.environ):
    """The value of an expression in another process, after the loading lines."""
    script = f"{report.loading}\nimport json\nprint(json.dumps({expression}))"
    done = subprocess.run([python, "-c", script], env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def distance(project, row, frames):
    return np.abs(read_frames(project.root / row["path"]) - np.asarray(frames, float)).mean()


def test_videos(frozen, train, loaded):
    found = loaded("videos")
    assert [row["sample_id"] for row in found["rows"]] == [row["sample_id"] for row in train]
    assert found["rows"][-1]["path"] == f"train/fight/{train[-1]['sample_id']}.mp4"
    assert plain_text(found["label"]) == train[0]["label"]
    assert distance(frozen, train[0], np.array(found["frames"])[:, :, :145]) < 3


@pytest.mark.parametrize("gray", [False, True])
def test_frames(frozen, train, loaded, gray):
    found = loaded("frames", gray=gray)
    first = found["samples"][0]
    [row] = [row for row in train if row["sample_id"] == first.name]
    assert len(found["samples"]) == len(train)
    assert sorted(path.name for path in first.iterdir()) == [f"{number:02}.jpg" for number in range(1, 11)]
    pixels = read_frames(frozen.root / row["path"])
    assert np.abs((pixels @ [0.299, 0.587, 0.114] if gray else pixels.astype(float)) - found["frames"]).mean() < 2


@pytest.mark.parametrize("gray", [False, True])
def test_npy(frozen, train, loaded, gray):
    found = loaded("npy", gray=gray)
    assert isinstance(found["x"], np.memmap)
    assert found["x"].shape == (len(train), 10, 200, 145, 1 if gray else 3)
    assert [found["classes"][label] for label in found["y"]] == [row["label"] for row in train]
    for row, frames in zip(train, found["x"], strict=True):
        pixels = read_frames(frozen.root / row["path"])
        assert np.abs((pixels @ [[0.299], [0.587], [0.114]] if gray else pixels.astype(float)) - frames).max() <= 0.51


def test_tfrecord_in_tf_data(frozen, train, loaded):
    examples = list(loaded("tfrecord")["train"].as_numpy_iterator())
    assert len(examples) == len(train)
    for frames, label in examples:
        nearest = min(train, key=lambda row: distance(frozen, row, frames))
        assert distance(frozen, nearest, frames) < 0.5
        assert CLASSES[label] == nearest["label"]


def test_mmaction_lists(frozen, train, tmp_path):
    out = frozen.export("v1", tmp_path / "out", format="mmaction").out
    lines = [line.split(" ") for line in (out / "train_list.txt").read_text().splitlines()]
    assert [(name, CLASSES[int(label)]) for name, label in lines] == [
        (f"{row['sample_id']}.mp4", row["label"]) for row in train
    ]
    assert all((out / "videos" / name).is_file() for name, _ in lines)


def test_fiftyone_in_fiftyone(frozen, train, tmp_path):
    report = frozen.export("v1", tmp_path / "out", format="fiftyone")
    with fiftyone_environment() as environment:
        counts, paths = answer(sys.executable, report, "[counts, dataset.values('filepath')]", environment)
    assert counts == Counter(row["label"] for row in train)
    assert len(paths) == report.samples
    assert all(Path(path).is_file() for path in paths)


def test_huggingface_in_datasets(frozen, train, peer_python, tmp_path):
    report = frozen.export("v1", tmp_path / "out", format="huggingface")
    environment = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    labels, splits, video = answer(
        peer_python, report, "[list(labels), sorted(dataset), str(dataset['test'].features['video'])]", environment
    )
    assert labels == [row["label"] for row in train]
    assert splits == ["test", "train", "validation"]
    assert video.startswith("Video")


@pytest.mark.parametrize("format_name", ["ava", "cvat"])
def test_source_formats_in_datumaro(frozen, peer_python, tmp_path, format_name):
    report = frozen.export("v1", tmp_path / "out", format=format_name)
    names = "dataset.categories()[datumaro.AnnotationType.label]"
    each = f"[{names}[box.label].name, box.y, box.h]"
    boxes = answer(peer_python, report, f"[{each} for item in dataset for box in item.annotations]")
    scale = 1 if format_name == "cvat" else 120
    assert {name for name, _, _ in boxes} == set(CLASSES)
    for name, top, height in boxes:
        assert (scale * top, scale * height) == pytest.approx((5 + 60 * CLASSES.index(name), 50), abs=1.5)


@pytest.mark.parametrize("name", ["v1", "v1.tar.gz"])
def test_a_project_archive_holds_just_its_version(thawed, tmp_path, name):
    thawed.split(augment=2)
    report = thawed.export("v1", tmp_path / name, format="project")
    shutil.rmtree(thawed.root / "samples")
    shutil.unpack_archive(report.out, tmp_path / "gpu")
    there = Project(tmp_path / "gpu" / "v1")
    assert [row.version for row in there.versions()] == ["v1"]
    assert read_version(there.root).record == read_version(thawed.root, "v1").record
    assert not there.verify().problems
    assert there.clean(dry_run=True).freed_bytes == 0
    assert set(there.samples()) < set(thawed.samples())


@pytest.mark.parametrize("format_name", FOLDERS)
def test_an_export_is_self_contained_and_names_no_folder_of_its_owner(frozen, tmp_path, format_name):
    out = frozen.export("v1", tmp_path / "out", format=format_name).out
    assert (out / "classes.txt").read_text(encoding="utf-8").splitlines() == CLASSES
    assert read_version(frozen.root).record.content_hash in (out / "README.md").read_text(encoding="utf-8")
    for path in out.rglob("*"):
        assert not path.is_symlink()
        assert path.is_dir() or str(frozen.root.parent).encode() not in path.read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_name_in_the_manifest_is_no_formula(frozen, tmp_path):
    with (frozen.export("v1", tmp_path / "out").out / "manifest.csv").open(encoding="utf-8") as file:
        assert not any(cell[:1] in ("=", "-") for row in csv.reader(file) for cell in row)


def test_names_of_files_are_harmless_and_distinct():
    names = file_names(["..", "a/b", "a:b", "A_B", "nul", "é" * 200])
    assert names[:2] == ["__", "a_b"]
    assert len({name.casefold() for name in names}) == 6
    assert names[4] == "_nul"
    assert len(names[5].encode()) <= 255


@pytest.mark.parametrize(
    ("format_name", "taken"), [("videos", "out/notes.txt"), ("npy", "out"), ("project", "out.zip")]
)
def test_an_export_never_writes_over_anything(frozen, tmp_path, format_name, taken):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("mine")
    with pytest.raises(CurateError, match="already exists"):
        frozen.export("v1", tmp_path / "out", format=format_name)
    assert (tmp_path / taken).read_text() == "mine"


@pytest.mark.parametrize("format_name", ["videos", "project"])
def test_a_damaged_filmstrip_stops_an_export_and_leaves_nothing(thawed, tmp_path, format_name):
    (thawed.root / read_version(thawed.root).manifest[-1]["path"]).write_bytes(b"")
    with pytest.raises(CurateError, match="has changed"):
        thawed.export("v1", tmp_path / "exports" / "out", format=format_name)
    assert not list((tmp_path / "exports").iterdir())


def test_relabelling_does_not_change_what_an_old_version_exports(frozen, thawed, tmp_path):
    thawed.label("fight", [sample.sample_id for sample in thawed.samples()])
    thawed.remove_videos(thawed.videos()[0].video)
    outs = [each.export("v1", tmp_path / name, format="cvat").out for name, each in (("a", frozen), ("b", thawed))]
    before, after = ({path.name: path.read_bytes() for path in out.rglob("*.*")} for out in outs)
    assert before == after


def test_folds_and_leaks_are_named(thawed, tmp_path):
    thawed.split(folds="groups", augment=0)
    second = thawed.export("v2", tmp_path / "fold", format="npy", fold=2).out
    with (second / "manifest.csv").open(encoding="utf-8") as file:
        assert {row["group"] for row in csv.DictReader(file) if row["split"] == "test"} == {"actor 1"}
    thawed.split(leaky=True, augment=0)
    report = thawed.export("v3", tmp_path / "leaky", format="npy")
    assert report.notes[0].startswith("Leaky")
    assert (report.out / "README.md").read_text(encoding="utf-8").startswith("# v3 (leaky)")


@pytest.mark.parametrize(
    ("version", "out", "options", "message"),
    [
        ("v9", "out", {}, "no version 'v9'"),
        ("v1", "out", {"format": "coco"}, "Choose from videos, frames"),
        ("v1", "out", {"gray": True}, "no gray form"),
        ("v1", "out", {"fold": 2}, "has no fold 2"),
        ("v1", "versions/v2", {}, "folder that the project manages"),
    ],
)
def test_bad_requests_name_their_cause(frozen, version, out, options, message):
    with pytest.raises(CurateError, match=message):
        frozen.export(version, frozen.root / out, **options)
