import json
import os
import random
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.run import open_run, read_run, run_names
from curate_schemas.tables import read_table
from curate_train.runs import load_recogniser, train
from curate_train.runs.making import make_run
from curate_train.runs.order import checked_orders
from tests.train.toys import Speck, write_folds, write_version


@pytest.fixture(scope="module")
def version(tmp_path_factory, speck):
    return write_version(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def run(version):
    (run,) = train(version, ["speck"], name="first")
    return run


def beliefs(run):
    return np.array([list(row["probabilities"].values()) for row in run.predictions])


def test_a_run_records_what_it_was_made_from(version, run):
    record = read_run(version.project, "first").record
    assert record == run.record
    assert (record.version, record.version_hash, record.leaky) == ("v1", "hash of v1", False)
    assert set(record.fitted_videos) == {row["video_hash"] for row in version.rows("train")}
    assert set(record.stopped_videos) == {row["video_hash"] for row in version.rows("val")}
    assert (record.fitted_groups, record.stopped_groups) == ([f"train{n}" for n in range(6)], ["val0"])
    assert (record.sampling.frames_per_s, record.crop.mode) == (8, "tight")
    assert record.class_ids == version.record.class_ids


def test_predictions_cover_every_split_with_its_reserve(version, run):
    expected = {(row["sample_id"], row["split"], row["label"]) for row in version.manifest + version.reserve}
    assert {(row["sample_id"], row["split"], row["label"]) for row in run.predictions} == expected
    assert [sum(row) for row in run.metrics.val.confusion] == [3, 2]
    assert list(next(read_table(run.folder / "predictions.csv"))) == [
        *("sample_id", "split", "label", "predicted", "confidence", "p_rise", "p_=<i>fall</i>")
    ]
    for row in run.predictions:
        assert row["confidence"] == row["probabilities"][row["predicted"]] == max(row["probabilities"].values())


def test_a_seed_repeats_a_run_and_leaves_the_callers_generators_alone(version, run):
    before = random.getstate()
    (again,) = train(version, ["speck"])
    assert random.getstate() == before
    assert np.array_equal(beliefs(again), beliefs(run))
    (other,) = train(version, ["speck"], seed=1)
    assert not np.array_equal(beliefs(other), beliefs(run))
    assert [again.name, other.name] == ["speck-v1", "speck-v1-2"]


def test_the_epoch_with_the_lowest_val_loss_is_kept(version, run, tmp_path):
    # With val's labels swapped, each epoch is worse than the one before.
    shutil.copytree(version.project, tmp_path / "project")
    swapped = type(version)(tmp_path / "project" / "versions" / "v1", version.record)
    for row in swapped.rows("val"):
        row["label"] = version.record.classes[row["label"] == "rise"]
    (run,) = train(swapped, ["speck"], name="swapped", epochs=12, explain=0)
    losses = [epoch.val_loss for epoch in run.record.history]
    assert run.record.best_epoch == 1 + np.argmin(losses)
    assert len(losses) == run.record.best_epoch + run.record.settings["patience"]

    def loss(row):
        odds = {name: p**run.record.temperature for name, p in row["probabilities"].items()}
        return -sum(
            np.log(p / sum(odds.values())) * (0.95 if name == row["label"] else 0.05) for name, p in odds.items()
        )

    val = [row for row in run.predictions if row["split"] == "val"]
    by_class = [np.mean([loss(row) for row in val if row["label"] == name]) for name in run.record.classes]
    assert np.mean(by_class) == pytest.approx(min(losses), abs=1e-3)


def test_loading_runs_none_of_the_layers_that_a_file_describes(version, run, tmp_path):
    from curate_train.backend import keras

    ran = tmp_path / "ran"
    touching = keras.layers.Lambda(
        lambda x, to: __import__("pathlib").Path(to).touch() or x, arguments={"to": str(ran)}
    )
    planted = keras.Sequential([keras.Input((1,)), touching]).to_json()
    ran.unlink()
    folder = shutil.copytree(run.folder, tmp_path / "copy")
    with zipfile.ZipFile(run.folder / "model.keras") as old, zipfile.ZipFile(folder / "model.keras", "w") as new:
        for name in old.namelist():
            new.writestr(name, planted if name == "config.json" else old.read(name))
    frames = read_frames(version.project / version.rows("train")[0]["path"])[None]
    np.testing.assert_allclose(load_recogniser(folder).predict(frames), beliefs(run)[:1], atol=1e-4)
    assert not ran.exists()
    # A careless reader does run it.
    keras.saving.deserialize_keras_object(json.loads(planted), safe_mode=False)
    assert ran.exists()


@pytest.mark.parametrize("file", ["run.json", "metrics.json", "predictions.csv", "samples.csv", "model.keras"])
@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 150)], ids=["missing", "cut"])
def test_a_damaged_file_is_named(run, tmp_path, file, damage):
    folder = shutil.copytree(run.folder, tmp_path / "copy")
    damage(folder / file)
    with pytest.raises(CurateError, match=f"{file} is missing or damaged"):
        load_recogniser(folder) if file == "model.keras" else open_run(folder).samples


def test_a_run_from_a_newer_curate_says_so(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(CurateError, match="newer curate"):
        open_run(tmp_path)


def test_an_interrupted_write_leaves_no_run(version, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("curate_train.runs.making.write_report", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(version, ["speck"], name="stopped", epochs=1)
    assert not list((version.project / "runs").glob("*stopped*"))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"models": ["speck", "vgg61"]}, "no model 'vgg61'.*vgg16-features"),
        ({"recipe": "best"}, "no recipe 'best'.*tuned, paper"),
        ({"models": ["xclip"], "recipe": "paper"}, "xclip has no recipe 'paper'"),
        ({"models": ["speck"], "name": "taken"}, "already a run 'taken'"),
        *(({"name": name}, "cannot name a run") for name in ("", "../out", ".hidden", "a/b", "a\n", "x" * 51)),
        ({"epochs": 0}, "--epochs 0"),
        ({"batch": 10**6}, "--batch 1000000"),
        ({"rate": float("nan")}, "--rate nan"),
        ({"explain": 51}, "cannot explain 51"),
        ({"seed": -1}, "cannot be a seed"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(speck, tiny_version, asked, message):
    (tiny_version.project / "runs" / "taken").mkdir(parents=True)
    with pytest.raises(CurateError, match=message):
        train(tiny_version, **asked)
    assert not (tiny_version.project / "cache").exists()
    assert run_names(tiny_version.project) == []


def test_a_version_without_val_is_refused(tmp_path):
    with pytest.raises(CurateError, match="no val samples"):
        train(write_version(tmp_path, train=1, val=0, test=1, reserve=0))


def test_the_table_of_models_and_a_runs_files_import_nothing_heavy():
    code = "import sys, curate_train.runs, curate_schemas.run; print({'numpy', 'keras'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_name_taken_during_training_keeps_both_runs(version, run):
    before = (run.folder / "run.json").read_bytes()
    (order,) = checked_orders(version, ["speck"], {"epochs": 1})
    assert make_run(order, "first").name == "first-2"
    assert (run.folder / "run.json").read_bytes() == before


def test_frames_of_another_shape_are_refused(run):
    model = load_recogniser(run.folder)
    assert model.predict(np.zeros((0, 10, 200, 145, 3), np.uint8)).shape == (0, 2)
    for frames in (np.zeros((10, 200, 145, 3), np.uint8), np.zeros((1, 10, 200, 145, 3))):
        with pytest.raises(CurateError, match="uint8 RGB shaped"):
            model.predict(frames)


def test_training_says_its_time_first_and_names_the_quicker_model_where_that_is_hours(version, monkeypatch, caplog):
    monkeypatch.setattr("curate_train.runs.making.make_run", lambda *_: sys.exit())
    monkeypatch.setattr("curate_train.runs.estimating.has_gpu", lambda: False)
    for epochs, long in ((1, False), (10_000, True)):
        with caplog.at_level("INFO", "curate"), pytest.raises(SystemExit):
            train(version, recipe="paper", epochs=epochs)
        assert "Device: " in caplog.text
        assert all(
            f"{model} (paper) will take about" in caplog.text for model in ("scratch", "vgg16", "vgg16-features")
        )
        assert ("curate train xclip" in caplog.text) == long


def test_folds_are_each_trained_then_averaged_and_resume_at_the_one_interrupted(speck, tmp_path, monkeypatch):
    version, fit, fitted = write_folds(tmp_path), Speck.fit, []

    def fit_but_not_the_third_time(self, course):
        fitted.append(course.version.record.fold)
        if len(fitted) == 3:
            raise KeyboardInterrupt
        return fit(self, course)

    monkeypatch.setattr(Speck, "fit", fit_but_not_the_third_time)
    with pytest.raises(KeyboardInterrupt):
        train(version, ["speck"], epochs=1, rate=1e-5)
    (run,) = train(version, ["speck"], epochs=1, rate=1e-5, explain=1)
    assert fitted == [1, 2, 3, 3]
    assert run_names(tmp_path) == ["speck-v1"]

    tested = [row for row in run.predictions if row["split"] == "test"]
    assert sorted(row["sample_id"] for row in tested) == sorted(row["sample_id"] for row in version.manifest)
    assert [fold.record.fitted_groups + list(fold.metrics.test.by_group) for fold in run.folds] == [
        *(["b0", "a0"], ["c0", "b0"], ["a0", "c0"])
    ]
    each = [fold.metrics.test.balanced_accuracy for fold in run.folds]
    assert run.metrics.folds["test"].each == each
    assert run.metrics.folds["test"].mean == pytest.approx(np.mean(each)) == run.metrics.test.balanced_accuracy
    assert "Mean test balanced accuracy of 3 folds" in run.report.read_text()
    frames = read_frames(tmp_path / run.samples[tested[0]["sample_id"]]["path"])[None]
    assert load_recogniser(run.folder).predict(frames).max() == pytest.approx(tested[0]["confidence"], abs=1e-4)
