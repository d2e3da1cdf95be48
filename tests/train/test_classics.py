"""Each classic recogniser's own idea. test_models.py trains, saves and reloads them all."""

import csv
import io
import json
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from curate_schemas.errors import CurateError
from curate_schemas.run import open_run
from curate_train.backend import keras
from curate_train.features.jitter import Moves
from curate_train.features.paths import SIZES, Paths
from curate_train.features.views import Flow
from curate_train.models import MODELS
from curate_train.models.classics.fisher import Codebook
from curate_train.models.classics.special_layers import RandomRateDropout
from curate_train.models.linear import SVM_RECIPE, fit_svm, spread
from curate_train.models.recogniser import Course
from curate_train.runs import load_recogniser, train
from tests.train.toys import panning


@pytest.fixture(scope="module")
def loaded(trained):
    return cache(lambda model: load_recogniser(trained(model).folder))


def noise(model):
    rng = np.random.default_rng(0)
    return {name: rng.random(part.shape, np.float32) for name, part in model.shown(model.blank()).items()}


def output(model, shown, layer="logits"):
    return keras.ops.convert_to_numpy(keras.Model(model.network.input, model.network.get_layer(layer).output)(shown))[0]


def altered(shown, name, *where):
    changed = shown[name].copy()
    changed[(0, *where)] = 1 - changed[(0, *where)]
    return shown | {name: changed}


def same(first, second):
    return np.allclose(first, second, atol=1e-5)


def kernels(model):
    return [tuple(layer.kernel.shape[:-1]) for layer in model.network.layers if type(layer).__name__.startswith("Conv")]


def test_the_dropout_rate_changes_at_each_step_within_30_to_70_percent(loaded):
    rates = [(each.lowest, each.highest) for each in loaded("lenet-dropout").network.layers if hasattr(each, "lowest")]
    assert rates == [(0.3, 0.7)] * 2
    keras.utils.set_random_seed(0)
    network = keras.Sequential([keras.Input((20_000,)), RandomRateDropout(*rates[0]), keras.layers.Dense(1)])
    # The loss reports the share of zeros that a compiled step made.
    probe = keras.Model(network.inputs[0], [network.layers[0].output, network.outputs[0]])
    probe.compile("sgd", [lambda _, x: keras.ops.mean(keras.ops.cast(x == 0, "float32")), lambda _, x: 0 * x])
    ones = np.ones((1, 20_000), np.float32)
    dropped = np.array([probe.train_on_batch(ones, [ones, ones[:, :1]])[0] for _ in range(60)])
    assert 0.29 < dropped.min() < 0.35 and 0.65 < dropped.max() < 0.71
    assert np.median(abs(np.diff(dropped))) > 0.05
    assert np.array_equal(probe(ones)[0], ones)


def test_lenets_report_draws_each_layers_maps(trained):
    run = trained("lenet-dropout")
    assert [strip.label.split(": ")[1] for strip in run.figures[0].strips] == [
        *("28x28", "6 maps of 24x24", "6 maps of 12x12", "12 maps of 8x8", "12 maps of 4x4", "192 units", "96 units")
    ]
    page = run.report.read_text()
    assert page.count("data:image/png") == 2 * 7
    assert "Feature maps: =&lt;i&gt;fall" in page


def test_cnn3d_judges_by_seven_frames_and_is_pulled_towards_the_motion_of_all(loaded):
    model = loaded("cnn3d")
    assert kernels(model).count((3, 5, 5, 1)) == 5
    shown, answers = noise(model), []
    hastened = np.concatenate([shown["flow"][:, :8], 50 * shown["flow"][:, 8:]], axis=1)
    for each in (shown, altered(shown, "frames", 9) | {"flow": hastened}):
        answers.append((model.network(each), float(sum(model.network.losses))))
    assert same(answers[0][0], answers[1][0])
    assert abs(answers[0][1] - answers[1][1]) > 1e-3


def test_c3d_has_only_3x3x3_kernels_and_first_pools_space_alone(loaded):
    model = loaded("c3d")
    assert {kernel[:-1] for kernel in kernels(model)} == {(3, 3, 3)}
    pools = [layer.pool_size for layer in model.network.layers if isinstance(layer, keras.layers.MaxPooling3D)]
    assert pools == [(1, 2, 2), (2, 2, 2), (2, 2, 2)]


def test_fstcn_convolves_space_and_then_time_beside_a_spatial_branch(loaded):
    model = loaded("fstcn")
    assert {kernel[:-1] for kernel in kernels(model)} == {(5, 5), (3, 3), (1, 1), (3, 1), (5, 1)}
    shown = noise(model)
    # The first two frames change places.
    swapped = {"frames": shown["frames"][:, [1, 0, *range(2, 10)]]}
    moved = abs(output(model, shown, "maps") - output(model, swapped, "maps")).max(axis=(1, 2, 3)) > 1e-4
    assert moved.tolist() == [True] * 2 + [False] * 7
    assert same(output(model, shown, "beside"), output(model, swapped, "beside"))


@pytest.mark.parametrize(
    ("name", "frames_at_first", "steps_at_last", "sees_order", "sees_middle"),
    [
        ("single", 1, 3, False, True),
        ("early", 10, 1, True, True),
        ("late", 1, 2, True, False),
        ("slow", 4, 1, True, True),
    ],
)
def test_each_fusion_joins_time_at_its_own_depth(loaded, name, frames_at_first, steps_at_last, sees_order, sees_middle):
    model = loaded(f"fusion-{name}")
    shown = noise(model)
    assert (kernels(model)[0][-1] // 3, len(output(model, shown, "maps"))) == (frames_at_first, steps_at_last)
    # The first frame and the last that a model reads change places.
    order = [0, 9, *range(2, 9), 1] if name == "single" else [9, *range(1, 9), 0]
    assert same(output(model, shown), output(model, {"frames": shown["frames"][:, order]})) != sees_order
    assert same(output(model, shown), output(model, altered(shown, "frames", 5))) != sees_middle


def test_two_streams_vote_apart_and_are_averaged_or_given_to_an_svm(loaded, trained, toy_version, tmp_path):
    model = loaded("two-stream")
    shown = noise(model)
    votes = output(model, shown, "votes")
    for stream, view in enumerate(("vgg16", "flow")):
        after = output(model, altered(shown, view), "votes")
        assert [same(votes[each], after[each]) for each in (0, 1)] == [stream != 0, stream != 1]

    folder = shutil.copytree(trained("two-stream").folder, tmp_path / "averaged")
    (folder / "run.json").write_text((folder / "run.json").read_text().replace('"svm"', '"average"'))
    inputs = model.stored_inputs(toy_version.project, toy_version.rows("val")[:1])
    averaged = load_recogniser(folder).judge(inputs).logits
    assert same(np.exp(averaged[0]), output(model, model.shown(inputs), "votes").mean(axis=0))
    with np.load(folder / "svm.npz") as svm:
        assert same(model.judge(inputs).logits, model.stream_scores(inputs) @ svm["kernel"] + svm["bias"])


def test_a_pan_leaves_the_flow_stream_nothing_and_a_mirror_turns_it_round():
    view, frames = Flow(), panning(walker=True)
    assert abs(view(panning())).mean() < 0.1
    mirrored = view.moved(view(frames)[None], Moves(np.zeros((1, 2), int), np.array([True])))[0]
    assert abs(mirrored - view(np.ascontiguousarray(frames[:, :, ::-1]))).mean() < 0.2 * abs(mirrored).mean()


def test_fused_streams_meet_cell_by_cell(loaded):
    model = loaded("two-stream-fused")
    shown = noise(model)
    maps = output(model, shown, "maps")
    changed = abs(output(model, altered(shown, "vgg16", 2, 6, 1), "maps") - maps).max(axis=-1) > 1e-5
    assert np.argwhere(changed).tolist() == [[1, 6, 1]]
    changed = abs(output(model, altered(shown, "flow", 0, slice(36, 42), slice(6, 12)), "maps") - maps).max(axis=-1)
    assert changed[0, 6, 1] > 1e-3
    assert not changed[1:].any() and not changed[0, :3].any()


def test_a_transformation_wins_by_mapping_precondition_to_effect(trained):
    model = load_recogniser(trained("transformations").folder)
    shown = noise(model)
    before, after = halves = output(model, shown, "halves")
    assert [same(*pair) for pair in zip(halves, output(model, altered(shown, "flow", 8), "halves"), strict=True)] == [
        *(True, False)
    ]
    assert kernels(model).count((5, 5, 8)) == 2
    model.network.get_layer("matrices").set_weights([np.stack([-np.outer(before, after), np.outer(before, after)])])
    np.testing.assert_allclose(output(model, shown), [-8, 8], atol=1e-3)


def test_a_pan_leaves_no_trajectories_and_a_walkers_lead_right():
    assert not Paths()(panning()).any()
    assert not Paths()(0 * panning()).any()
    paths = Paths()(panning(walker=True)).astype(np.float32)
    paths = paths[paths.any(axis=1)]
    assert len(paths) > 50
    np.testing.assert_allclose(np.median(paths[:, 2:14], axis=0), [1 / 6, 0] * 6, atol=0.02)
    assert 0.3 < np.median(paths[:, 1]) < 0.8
    hof = paths[:, 14 + SIZES["hog"] :][:, : SIZES["hof"]].reshape(-1, 9)
    assert hof[:, :8].sum(axis=0).argmax() == 0


def test_a_fisher_vector_is_the_gradient_of_the_likelihood():
    from scipy.special import logsumexp
    from scipy.stats import norm

    rng = np.random.default_rng(0)
    descriptors, places = rng.normal(size=(400, 4)).astype(np.float32), rng.random((400, 2), np.float32)
    book = Codebook.learn(descriptors, places, seed=0)
    x = np.hstack([(descriptors[:30] - book.centre) @ book.axes, 4 * (places[:30] - 0.5)])

    def likelihood(nudge):
        deviations = np.sqrt(book.variances)
        each = norm.logpdf(x[:, None], book.means + nudge[:, :4] * deviations, deviations * (1 + nudge[:, 4:] / 2**0.5))
        return logsumexp(each.sum(axis=-1) + np.log(book.shares), axis=1).sum()

    nudges = 1e-5 * np.eye(24 * 8).reshape(-1, 24, 8)
    slopes = np.array([likelihood(nudge) - likelihood(-nudge) for nudge in nudges]) / np.sqrt(book.shares).repeat(8)
    encoded = book.encode(descriptors[:30], places[:30])
    np.testing.assert_allclose(encoded * abs(encoded), slopes / abs(slopes).sum(), atol=1e-5)
    assert not book.encode(descriptors[:0], places[:0]).any()


def test_an_svm_bears_a_class_that_train_lacks_and_keeps_to_its_limit(toy_version, tmp_path, monkeypatch):
    monkeypatch.setattr("curate_train.models.linear.MAX_SVM_SAMPLES", 6)
    record = toy_version.record.model_copy(update={"classes": [*toy_version.record.classes, "absent"]})
    asked = []

    def describe(rows):
        asked.append(len(rows))
        return np.float32([[row["label"] == "rise", 1] for row in rows])

    svm, _ = fit_svm(describe, Course(type(toy_version)(toy_version.folder, record), SVM_RECIPE, 0, tmp_path, tmp_path))
    assert asked == [6, 4]
    assert svm.margins(np.float32([[1, 1], [0, 1]])).argmax(axis=1).tolist() == [0, 1]
    rows = [{"label": label, "sha256": str(index)} for index, label in enumerate("aaaaaaab")]
    assert sorted(row["label"] for row in spread(rows, 3)) == ["a", "a", "b"]


def test_a_run_from_before_these_models_still_opens(trained, tmp_path):
    folder = shutil.copytree(trained("trajectories").folder, tmp_path / "old")
    record = json.loads((folder / "run.json").read_text())
    del record["choices"], record["pretraining"], record["settings"]["pretraining"]
    (folder / "run.json").write_text(json.dumps(record))
    assert open_run(folder).figures == []
    assert load_recogniser(folder).predict(panning()[None]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "asked", "message"),
    [
        ("two-stream", {"fusion": "vote"}, "no fusion 'vote'"),
        ("future-gan", {"pretrain": -1}, "--pretrain -1"),
        ("c3d", {"recipe": "paper"}, "c3d has no recipe 'paper'"),
    ],
)
def test_a_bad_choice_is_refused(tiny_version, model, asked, message):
    with pytest.raises(CurateError, match=message):
        train(tiny_version, [model], **asked)


def test_list_models_says_what_each_is_needs_and_costs_without_keras():
    code = "import sys, curate.cli; curate.cli.app(['list', 'models'], standalone_mode=False)\n"
    code += "assert not {'keras', 'tensorflow', 'sklearn', 'openvino'} & set(sys.modules)"
    rows = list(csv.DictReader(io.StringIO(subprocess.check_output([sys.executable, "-c", code], text=True))))
    assert [row["model"] for row in rows] == list(MODELS)
    assert [row["model"] for row in rows if "--movenet" in row["needs"]] == ["pose-flow", "pose-cnn"]
    assert all(row["summary"] and float(row["training_minutes_per_1000_samples"]) > 0 for row in rows)
