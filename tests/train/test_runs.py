import json
import os
import random
import shutil
import subprocess
import sys
import zipfile
from html.parser import HTMLParser
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.run import open_run, read_run, run_names
from curate_schemas.tables import read_table
from curate_train.models import MODELS
from curate_train.runs import load_recogniser, train
from curate_train.runs.making import Order, make_run
from curate_train.runs.scoring import score


@pytest.fixture(scope="module")
def version(tmp_path_factory, make_version):
    return make_version(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def run(version):
    (run,) = train(version, ["vgg16-features"], name="first")
    return run


def beliefs(run):
    return np.array([list(row["probabilities"].values()) for row in run.predictions])


def test_tuned_learns_classes_that_differ_only_in_the_order_of_their_frames(run):
    assert run.metrics.test.balanced_accuracy == 1


def test_a_run_records_what_it_was_made_from(version, run):
    record = read_run(version.project, "first").record
    assert record == run.record
    assert (record.version, record.version_hash, record.leaky) == ("v1", "abc123", False)
    assert (record.fitted_videos, record.stopped_videos) == (["train-video"], ["val-video"])
    assert (record.fitted_groups, record.stopped_groups) == (["train"], ["val"])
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


def test_the_report_shows_class_names_as_text_and_fetches_nothing(run):
    tags, texts = [], []
    page = HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    page.handle_data = texts.append
    page.feed(run.report.read_text())
    assert "=<i>fall</i>" in texts
    assert "polyline" in tags
    assert not {"i", "script", "src", "href"} & set(tags)


def test_a_seed_repeats_a_run_and_leaves_the_callers_generators_alone(version, run):
    before = random.getstate()
    (again,) = train(version, ["vgg16-features"])
    assert random.getstate() == before
    assert np.array_equal(beliefs(again), beliefs(run))
    (other,) = train(version, ["vgg16-features"], seed=1)
    assert not np.array_equal(beliefs(other), beliefs(run))
    assert [again.name, other.name] == ["vgg16-features-v1", "vgg16-features-v1-2"]


def test_the_epoch_with_the_lowest_val_loss_is_kept(version, run, tmp_path):
    # With val's labels swapped, each epoch is worse than the one before.
    shutil.copytree(version.project, tmp_path / "project")
    swapped = type(version)(tmp_path / "project" / "versions" / "v1", version.record)
    for row in swapped.rows("val"):
        row["label"] = version.record.classes[row["label"] == "rise"]
    (run,) = train(swapped, ["vgg16-features"], name="swapped")
    losses = [epoch.val_loss for epoch in run.record.history]
    assert run.record.best_epoch == 1 + np.argmin(losses)
    assert len(losses) == run.record.best_epoch + run.record.settings["patience"]

    def loss(row):
        return -sum(np.log(p) * (0.95 if name == row["label"] else 0.05) for name, p in row["probabilities"].items())

    val = [row for row in run.predictions if row["split"] == "val"]
    by_class = [np.mean([loss(row) for row in val if row["label"] == name]) for name in run.record.classes]
    assert np.mean(by_class) == pytest.approx(min(losses), abs=1e-4)


@pytest.mark.parametrize(
    ("model", "recipe"), [(name, recipe) for name, model in MODELS.items() for recipe in model.recogniser().RECIPES]
)
def test_every_model_trains_and_its_folder_alone_predicts_the_same(model, recipe, tiny_version, tmp_path):
    (run,) = train(tiny_version, [model], recipe=recipe, epochs=1)
    assert {path.suffix for path in run.folder.iterdir()} <= {".keras", ".npz", ".json", ".csv", ".html"}
    expected = beliefs(run)[-2:]
    frames = np.stack([read_frames(tiny_version.project / row["path"]) for row in tiny_version.rows("test")])
    shutil.move(run.folder, tmp_path / "moved")
    shutil.rmtree(tiny_version.project)
    np.testing.assert_allclose(load_recogniser(tmp_path / "moved").predict(frames), expected, atol=1e-4)


def test_loading_ignores_the_layers_that_a_file_describes(version, run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "copy")
    with zipfile.ZipFile(run.folder / "model.keras") as old, zipfile.ZipFile(folder / "model.keras", "w") as new:
        for name in old.namelist():
            new.writestr(name, '{"class_name": "Unknown"}' if name == "config.json" else old.read(name))
    frames = read_frames(version.project / version.rows("train")[0]["path"])[None]
    np.testing.assert_allclose(load_recogniser(folder).predict(frames), beliefs(run)[:1], atol=1e-4)


@pytest.mark.parametrize("file", ["run.json", "metrics.json", "predictions.csv", "model.keras"])
@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 150)], ids=["missing", "cut"])
def test_a_damaged_file_is_named(run, tmp_path, file, damage):
    folder = shutil.copytree(run.folder, tmp_path / "copy")
    damage(folder / file)
    with pytest.raises(CurateError, match=f"{file} is missing or damaged"):
        load_recogniser(folder) if file == "model.keras" else open_run(folder).predictions


def test_a_run_from_a_newer_curate_says_so(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(CurateError, match="newer curate"):
        open_run(tmp_path)


def test_a_name_taken_during_training_keeps_both_runs(version, run):
    before = (run.folder / "run.json").read_bytes()
    recipe = MODELS["vgg16-features"].recogniser().RECIPES["tuned"]
    assert make_run(version, Order("first", "vgg16-features", "tuned", recipe, seed=2)).name == "first-2"
    assert (run.folder / "run.json").read_bytes() == before


def test_an_interrupted_write_leaves_no_run(version, monkeypatch):
    def interrupt(run):
        raise KeyboardInterrupt

    monkeypatch.setattr("curate_train.runs.making.render_report", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(version, ["vgg16-features"], name="stopped", epochs=1)
    assert not list((version.project / "runs").glob("*stopped*"))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"models": ["vgg16-features", "vgg61"]}, "no model 'vgg61'.*vgg16-features"),
        ({"recipe": "best"}, "no recipe 'best'.*tuned, paper"),
        ({"models": ["vgg16-features"], "name": "taken"}, "already a run 'taken'"),
        *(({"name": name}, "cannot name a run") for name in ("", "../out", ".hidden", "a/b", "a\n", "x" * 51)),
        ({"epochs": 0}, "0 epochs"),
        ({"seed": -1}, "cannot be a seed"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(tiny_version, asked, message):
    (tiny_version.project / "runs" / "taken").mkdir(parents=True)
    with pytest.raises(CurateError, match=message):
        train(tiny_version, **asked)
    assert not (tiny_version.project / "cache").exists()
    assert run_names(tiny_version.project) == []


def test_a_version_without_val_is_refused(tmp_path, make_version):
    with pytest.raises(CurateError, match="no val samples"):
        train(make_version(tmp_path, train=1, val=0, test=1, reserve=0))


def test_the_table_of_models_and_a_runs_files_import_nothing_heavy():
    code = "import sys, curate_train.runs, curate_schemas.run; print({'numpy', 'keras'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.skipif(find_spec("jax") is None, reason="needs jax")
def test_training_runs_on_jax_without_tensorflow(tiny_version, tmp_path):
    code = f"""
import sys, pathlib
sys.modules["tensorflow"] = None
from curate_schemas.version import read_version
from curate_train.runs import train
train(read_version(pathlib.Path({str(tiny_version.project)!r})), ["vgg16-features"], name="jax", epochs=2)
"""
    # An empty cache has no exported VGG16, so the trunk runs on JAX too.
    from huggingface_hub.constants import HF_HOME

    settings = {"KERAS_BACKEND": "jax", "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": HF_HOME}
    subprocess.run([sys.executable, "-c", code], env=os.environ | settings, check=True)
    run = read_run(tiny_version.project, "jax")
    assert run.record.backend == "jax"
    frames = read_frames(tiny_version.project / tiny_version.rows("train")[0]["path"])[None]
    np.testing.assert_allclose(load_recogniser(run.folder).predict(frames), beliefs(run)[:1], atol=0.02)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_scores_agree_with_scikit_learn(pairs):
    from sklearn import metrics

    labels, predicted = zip(*pairs, strict=True)
    classes = ["c", "a", "b"]
    scores = score(classes, labels, predicted)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(labels, predicted))
    assert scores.confusion == metrics.confusion_matrix(labels, predicted, labels=classes).tolist()
    ours = [[each.precision, each.recall, each.f1, each.samples] for each in scores.per_class.values()]
    theirs = metrics.precision_recall_fscore_support(labels, predicted, labels=classes, zero_division=0)
    np.testing.assert_allclose(ours, np.transpose(theirs))
