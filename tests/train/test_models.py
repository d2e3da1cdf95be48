import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from curate_schemas.filmstrip import read_frames
from curate_schemas.run import read_run
from curate_schemas.versioning import Augmentation
from curate_train.analysis.explaining import heat_by_frame
from curate_train.models import MODELS
from curate_train.runs import load_recogniser, train
from tests.train.toys import write_version

EVERY = [(name, recipe) for name, model in MODELS.items() for recipe in model.recogniser().RECIPES]
BLIND_TO_ORDER = ("lenet-dropout", "fusion-single")


@pytest.fixture(scope="module")
def least(tmp_path_factory):
    return write_version(tmp_path_factory.mktemp("least"), train=1, val=1, test=1, reserve=0)


def first_sample(version, run):
    frames = read_frames(version.project / version.rows("train")[0]["path"])
    return frames, list(run.predictions[0]["probabilities"].values())


@pytest.mark.parametrize(("model", "recipe"), EVERY)
def test_every_model_trains_and_its_folder_alone_predicts_the_same(
    model, recipe, least, toy_version, trained, tmp_path
):
    if recipe == "paper":
        # The published recipes take too long to learn anything here.
        version, (run,) = least, train(least, [model], recipe=recipe, epochs=1, batch=4, explain=0)
        assert run.record.temperature == 1
    else:
        version, run = toy_version, trained(model)
        # The classes differ only in the order of their frames.
        assert run.metrics.test.balanced_accuracy == 1 or model in BLIND_TO_ORDER
    assert {path.suffix for path in run.folder.iterdir()} <= {".keras", ".npz", ".json", ".csv", ".html"}

    frames, expected = first_sample(version, run)
    recogniser = load_recogniser(shutil.copytree(run.folder, tmp_path / "moved"))
    shutil.rmtree(tmp_path / "moved")
    np.testing.assert_allclose(recogniser.predict(frames[None])[0], expected, atol=0.01)
    heat = heat_by_frame(recogniser, frames, 0)
    assert (heat is None) == (run.record.settings["optimiser"] == "svm")
    if heat is not None:
        assert (len(heat), heat.ndim, heat.max()) == (10, 3, 1)
        assert heat.min() >= 0


@pytest.mark.parametrize(("model", "published", "within"), [("vgg16", 19_724_052, 0), ("scratch", 63_115_636, 1e-3)])
def test_the_paper_recipe_has_the_published_parameters_and_trains_them_all(model, published, within):
    network = MODELS[model].recogniser()("abcd", "paper").build()
    assert network.count_params() == pytest.approx(published, rel=within)
    assert not network.non_trainable_weights


def test_the_wide_lstm_is_keras_lstm():
    from curate_train.backend import keras
    from curate_train.models.wide_lstm import WideLstm

    x = np.random.default_rng(0).normal(size=(3, 6, 20)).astype(np.float32)
    theirs, ours = keras.layers.LSTM(5, return_sequences=True), WideLstm(5)
    expected = theirs(x)
    ours.build(x.shape)
    assert np.array_equal(ours.get_weights()[2], theirs.get_weights()[2])
    ours.set_weights(theirs.get_weights())
    np.testing.assert_allclose(ours(x), expected, atol=1e-5)


@pytest.mark.parametrize(("skip", "mirrored"), [({}, True), ({"rise": ("flip",)}, False)])
def test_scratch_mirrors_nothing_if_one_class_forbids_it(least, skip, mirrored):
    record = least.record.model_copy(update={"augmentation": Augmentation(skip=skip)})
    bright_on_the_left = np.zeros((20, 10, 64, 48, 1), np.uint8)
    bright_on_the_left[:, :, :, :12] = 255
    scratch = MODELS["scratch"].recogniser()("ab", "tuned")
    shown = scratch.jitter(bright_on_the_left, type(least)(least.folder, record), np.random.default_rng(0))
    assert shown[:, :, :, 24:].any() == mirrored
    assert (shown == shown[:, :1]).all()


@pytest.mark.skipif(find_spec("jax") is None, reason="needs jax")
def test_training_and_grad_cam_run_on_jax_without_tensorflow(tiny_version, tmp_path):
    code = f"""
import sys, pathlib
sys.modules["tensorflow"] = None
from curate_schemas.version import read_version
from curate_train.analysis.explaining import heat_by_frame, load_recogniser, read_frames
from curate_train.runs import train
version = read_version(pathlib.Path({str(tiny_version.project)!r}))
(run,) = train(version, ["vgg16-features"], name="jax", epochs=2, explain=0)
assert heat_by_frame(load_recogniser(run.folder), read_frames(version.project / version.manifest[0]["path"]), 0).any()
"""
    # An empty cache has no exported VGG16, so the trunk runs on JAX too.
    from huggingface_hub.constants import HF_HOME

    settings = {"KERAS_BACKEND": "jax", "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": HF_HOME}
    subprocess.run([sys.executable, "-c", code], env=os.environ | settings, check=True)
    run = read_run(tiny_version.project, "jax")
    assert run.record.backend == "jax"
    frames, expected = first_sample(tiny_version, run)
    np.testing.assert_allclose(load_recogniser(run.folder).predict(frames[None])[0], expected, atol=0.02)


def test_xclip_trains_and_predicts_in_silence_without_tensorflow(least):
    from curate_train.features.embedding import Embedder

    # The first use on a machine exports the network, which does take Keras.
    Embedder().load()
    code = f"""
import sys, pathlib, numpy
from curate_schemas.version import read_version
from curate_train.runs import load_recogniser, train
(run,) = train(read_version(pathlib.Path({str(least.project)!r})), ["xclip"], explain=0, epochs=1)
load_recogniser(run.folder).predict(numpy.zeros((1, 10, 200, 145, 3), "uint8"))
print({{"keras", "tensorflow"}} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout + done.stderr == "set()\n"
