import json
import os
import subprocess
import sys
import tracemalloc
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from curate_schemas.errors import CurateError
from curate_schemas.run import read_run, run_names
from curate_schemas.version import read_version
from curate_train.backend import keras
from curate_train.models import MODELS, fitting
from curate_train.models.beliefs import Targets, softmax
from curate_train.runs import train
from curate_train.runs.order import checked_orders
from tests.train.toys import SPECK, Speck, freeze, write_version


@pytest.fixture(scope="module")
def version(tmp_path_factory, speck):
    return write_version(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def whole(version):
    (run,) = train(version, ["speck"], name="whole", explain=0)
    return run


def watch_steps(monkeypatch, before):
    """Calls `before(sizes)` ahead of each step. Returns the sizes of the batches, this one's last."""
    sizes, step = [], keras.Model.train_on_batch

    def watched(self, x, *rest):
        sizes.append(len(x))
        before(sizes)
        return step(self, x, *rest)

    monkeypatch.setattr(keras.Model, "train_on_batch", watched)
    return sizes


def interrupt_at(step):
    def before(sizes):
        if len(sizes) == step:
            raise KeyboardInterrupt

    return before


@pytest.mark.parametrize(("every_s", "repeated"), [(0, 1), (1e9, 2)], ids=["within an epoch", "at an epoch's end"])
def test_an_interrupted_run_resumes_to_the_very_same_end(version, whole, monkeypatch, every_s, repeated):
    monkeypatch.setattr(fitting, "CHECKPOINT_EVERY_S", every_s)
    sizes, name = watch_steps(monkeypatch, interrupt_at(8)), f"resumed {repeated}"
    with pytest.raises(KeyboardInterrupt):
        train(version, ["speck"], name=name)
    assert name not in run_names(version.project)
    (run,) = train(version, ["speck"], name=name, explain=0)
    assert len(sizes) == 4 * 3 + repeated
    assert (run.record.history, run.predictions) == (whole.record.history, whole.predictions)
    assert not list((version.project / "cache" / "training").glob("*/"))


def test_a_damaged_checkpoint_starts_the_run_again(version, whole, monkeypatch):
    watch_steps(monkeypatch, interrupt_at(5))
    with pytest.raises(KeyboardInterrupt):
        train(version, ["speck"])
    os.truncate(next(version.project.glob("cache/training/*/checkpoint*")), 200)
    assert train(version, ["speck"], explain=0)[0].predictions == whole.predictions


def test_resuming_several_models_does_not_train_the_finished_ones_again(version, monkeypatch):
    monkeypatch.setitem(MODELS, "mote", SPECK)
    sizes = watch_steps(monkeypatch, interrupt_at(4))
    with pytest.raises(KeyboardInterrupt):
        train(version, ["speck", "mote"], name="pair", epochs=1, explain=0)
    runs = train(version, ["speck", "mote"], name="pair", epochs=1, explain=0)
    assert ([run.name for run in runs], len(sizes)) == (["pair-speck", "pair-mote"], 7)


def test_two_processes_do_not_share_a_checkpoint(version):
    (order,) = checked_orders(version, ["speck"], {"seed": 5})
    with FileLock(f"{order.workshop}.lock"), pytest.raises(CurateError, match="Another process"):
        train(version, ["speck"], seed=5)


def test_tensorboard_reads_each_epoch(version, whole):
    from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
    from tensorboard.util.tensor_util import make_ndarray

    events = EventAccumulator(str(version.project / "cache" / "tensorboard" / "whole")).Reload().Tensors("val_loss")
    assert [event.step for event in events] == [1, 2, 3, 4]
    losses = [epoch.val_loss for epoch in whole.record.history]
    assert [make_ndarray(event.tensor_proto) for event in events] == pytest.approx(losses)


@pytest.mark.parametrize("fits", [3, 0])
def test_out_of_memory_is_met_with_a_smaller_batch(version, monkeypatch, fits):
    import tensorflow as tf

    def before(sizes):
        if sizes[-1] > fits:
            raise tf.errors.ResourceExhaustedError(None, None, "OOM when allocating tensor")

    sizes = watch_steps(monkeypatch, before)
    if fits:
        (run,) = train(version, ["speck"], epochs=1, explain=0)
        assert (sizes, run.record.settings["batch"]) == ([8, 4, *[2] * 12], 2)
    else:
        with pytest.raises(CurateError, match="not enough memory"):
            train(version, ["speck"], epochs=1, seed=6)


def test_a_processor_short_of_memory_starts_with_a_smaller_batch(version, monkeypatch):
    monkeypatch.setattr(fitting, "free_megabytes", lambda: 10)
    monkeypatch.setattr(fitting, "has_gpu", lambda: False)
    assert train(version, ["speck"], epochs=1, explain=0)[0].record.settings["batch"] == 6


def test_memory_does_not_grow_with_the_version(tiny_version, speck, monkeypatch):

    # Each sample's input is then a megabyte.
    prepare, judge, step = Speck.prepare, Speck.judge, keras.Model.train_on_batch
    monkeypatch.setattr(Speck, "prepare", lambda self, frames: np.tile(prepare(self, frames), 1000))
    monkeypatch.setattr(Speck, "judge", lambda self, x: judge(self, x[..., :1]))
    monkeypatch.setattr(keras.Model, "train_on_batch", lambda self, x, *rest: step(self, x[..., :1], *rest))
    freeze(tiny_version.project / "versions" / "v2", tiny_version.manifest + tiny_version.rows("train") * 100)
    train(tiny_version, ["speck"], epochs=1, explain=0)
    tracemalloc.start()
    try:
        train(read_version(tiny_version.project), ["speck"], epochs=1, explain=0)
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()


def test_a_gpus_precision_and_xla_learn_too(version, monkeypatch):
    compile_, learners = keras.Model.compile, []

    def with_xla(self, *arguments, **settings):
        learners.append(self)
        compile_(self, *arguments, **settings | {"jit_compile": True})

    monkeypatch.setattr(keras.Model, "compile", with_xla)
    monkeypatch.setattr(Speck, "mixed_precision", True)
    monkeypatch.setattr("curate_train.models.placement.has_gpu", lambda: True)
    (run,) = train(version, ["speck"], epochs=8, explain=0)
    assert (run.record.precision, run.metrics.test.balanced_accuracy) == ("mixed_float16", 1)
    assert isinstance(learners[0].optimizer, keras.optimizers.LossScaleOptimizer)
    assert keras.config.dtype_policy().name == "float32"


VIRTUAL_DEVICES = {
    "tensorflow": "import tensorflow as tf; tf.config.set_logical_device_configuration("
    "tf.config.list_physical_devices('CPU')[0], [tf.config.LogicalDeviceConfiguration()] * 2)",
    "jax": "import jax; jax.config.update('jax_num_cpu_devices', 2)",
}


@pytest.mark.parametrize("backend", VIRTUAL_DEVICES)
def test_two_devices_share_each_batch_and_learn_what_one_does(version, backend):
    if find_spec(backend) is None:
        pytest.skip(f"needs {backend}")
    code = f"""
{VIRTUAL_DEVICES[backend]}
import json, pathlib
from curate_schemas.version import read_version
from curate_train.backend import DEVICES, keras
from curate_train.models import MODELS
from curate_train.runs import train
from tests.train.toys import SPECK

MODELS["speck"], shares, step = SPECK, set(), keras.Model.train_on_batch
def watched(self, x, *rest):
    logs, kernel = step(self, x, *rest), self.weights[0].value
    shares.add(len(x.values) if hasattr(x, "values") else len(kernel.devices()) if hasattr(kernel, "devices") else 1)
    return logs
keras.Model.train_on_batch = watched
# Each device would draw its own.
keras.layers.Dropout = lambda _: keras.layers.Identity()
for name in ("two", "one"):
    train(read_version(pathlib.Path({str(version.project)!r})), ["speck"], name="{backend} " + name, batch=7, explain=0)
    print(json.dumps(list(shares)))
    shares.clear()
    del DEVICES[1:]
"""
    settings = os.environ | {"KERAS_BACKEND": backend, "CUDA_VISIBLE_DEVICES": ""}
    said = subprocess.check_output([sys.executable, "-c", code], env=settings, cwd=Path(__file__).parents[2], text=True)
    assert json.loads(said.splitlines()[0]) == [2]
    two, one = (read_run(version.project, f"{backend} {name}").record.history for name in ("two", "one"))
    for figure in ("loss", "val_loss"):
        assert [getattr(each, figure) for each in two] == pytest.approx([getattr(each, figure) for each in one], 1e-3)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.normal(size=(4000, 3)).astype(np.float32) * 2
    labels = (rng.random((4000, 1)) > softmax(honest).cumsum(axis=1)[:, :2]).sum(axis=1)
    rows = [{"label": "abc"[label], "video_hash": index} for index, label in enumerate(labels)]
    assert Targets.of(rows, list("abc")).temperature(honest * 3) == pytest.approx(3, rel=0.1)


def test_a_few_videos_all_got_right_do_not_claim_certainty():
    rows, logits = [{"label": label, "video_hash": label} for label in "ab"], np.eye(2, dtype=np.float32) * 9
    assert 0.8 < softmax(logits / Targets.of(rows, list("ab")).temperature(logits)).max() < 0.9
