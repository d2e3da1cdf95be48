import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from curate.catalog.classes import read_classes
from curate.catalog.labels import Author, label_samples
from curate.cli import app
from curate.cli.shell import invocation
from curate.project import Project
from curate_schemas.run import read_run
from curate_schemas.version import read_version
from tests.catalogs import add_clip, drawn_filmstrip, new_folder


@pytest.fixture
def folder(tmp_path, speck):
    folder = new_folder(tmp_path / "p")
    for index, label in enumerate(("fight", "run") * 6):
        add_clip(
            folder, f"{index}.mp4", label, samples=2, filmstrip=lambda sample_id: drawn_filmstrip(int(sample_id, 16))
        )
    return folder


@pytest.fixture
def curate(folder, monkeypatch):
    def curate(*arguments):
        monkeypatch.setattr(invocation, "json", False)
        done = CliRunner().invoke(app, ["--project", str(folder.root), *arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in arguments else " ".join(done.stdout.split())

    return curate


def test_train_evaluate_and_compare_print_text_and_json(folder, curate, monkeypatch):
    curate("split", "--augment", "0")
    text = curate("train", "speck", "--name", "my run", "--epochs", "2")
    test = read_run(folder.root, "my run").metrics.test
    assert f"test {test.samples} {test.balanced_accuracy:.1%}" in text
    assert "curate review --run 'my run'" in text

    (printed,) = curate("train", "speck", "--epochs", "1", "--batch", "3", "--rate", "0.5", "--seed", "3", "--json")[
        "runs"
    ]
    record = printed["record"]
    assert (record["seed"], len(record["history"]), record["settings"]["batch"], record["settings"]["rate"]) == (
        3,
        1,
        3,
        0.5,
    )
    assert printed["metrics"] == read_run(folder.root, "speck-v1").metrics.model_dump(mode="json")

    assert curate("evaluate", "my run", "--json")["test"]["confusion"] == test.confusion
    assert f"speck-v1 against my run, on {test.samples} shared test samples" in curate("compare")
    (pairing,) = curate("compare", "speck-v1", "my run", "--confused", "fight:run", "--json")["pairings"]
    assert (pairing["balanced_accuracy"], pairing["changes"][0]["after"]) == (
        test.balanced_accuracy,
        test.confusion[0][1],
    )
    opened = []
    monkeypatch.setattr(Project, "review", lambda _, **options: opened.append(options))
    curate("compare", "--split", "val", "--open")
    assert opened == [{"run": "speck-v1", "against": "my run", "split": "val"}]


def test_a_leaky_run_is_marked_wherever_it_shows(folder, curate):
    curate("split", "--leaky", "--augment", "0")
    said = [curate("train", "speck", "--name", "r", "--epochs", "1"), curate("evaluate", "r"), curate("compare")]
    assert all("Leaky: " in each for each in [*said, read_run(folder.root, "r").report.read_text()])
    assert curate("evaluate", "r", "--json")["leaky"]
    assert Project(folder.root).runs()[0].leaky


def test_labels_set_in_an_error_view_are_counted(folder, curate):

    curate("split", "--augment", "0")
    test = read_version(folder.root).rows("test")
    for row, via in zip(test, ("error view", "key"), strict=False):
        label_samples(folder.db, [(row["sample_id"], read_classes(folder).decision(row["label"]))], Author("me", via))
    curate("split", "--augment", "0")
    assert "with a model's answer in view" in curate("train", "speck", "--name", "r", "--epochs", "1")
    assert read_run(folder.root, "r").metrics.test.influenced == 1 / len(test)


def test_the_notebook_takes_an_exported_project_to_runs_that_come_home(folder, curate, tmp_path, monkeypatch):
    drive = tmp_path / "drive"
    curate("split", "--augment", "0")
    curate("export", "v1", str(drive / "project.zip"), "--format", "project")
    (drive / "curate-1.whl").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "google.colab", mock.Mock())

    def shell(line):
        program, *arguments = shlex.split(line)
        if Path(program).name == "curate":
            assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0

    names = {"shell": shell}
    for cell in json.loads((Path(__file__).parents[2] / "train" / "colab.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec(re.sub(r"(?m)^!(.*)", r"shell(f'''\1''')", "".join(cell["source"])), names)
            names |= {"FOLDER": drive, "MODELS": ["speck"]}
    shutil.unpack_archive(drive / "runs.zip", folder.root)
    assert "Run speck-v1" in curate("evaluate", "speck-v1", "--version", "v1")
