from dataclasses import replace

import numpy as np
import pytest

from curate_schemas.version import read_version
from curate_train.backend import keras
from curate_train.models.classics.future_gan import FutureGan, opposed
from curate_train.models.classics.lstm_autoencoder import LstmAutoencoder
from curate_train.models.classics.self_taught import SHARED, SelfTaught
from curate_train.models.classics.shuffle_learn import ShuffleLearn
from curate_train.models.classics.small_network import network_for
from curate_train.models.recipe import classic
from curate_train.models.recogniser import Course
from curate_train.models.unlabelled import pretraining_rows
from tests.train.toys import CLASSES, freeze, sample_rows


class Mote(SelfTaught):
    """The least model that pretrains. It notes the groups of the samples that it reads."""

    MEASURES = ("loss",)

    def __init__(self):
        super().__init__(CLASSES, "tuned")
        self.read = []

    def stored_inputs(self, project, rows):
        self.read += [row["group"] for row in rows]
        return super().stored_inputs(project, rows)

    def wire_pretext(self, frames):
        guess = keras.layers.Dense(1, name=SHARED)(keras.ops.mean(frames, axis=(2, 3, 4)))
        return {"loss": keras.ops.square(guess[:, 0] - 1)}

    def wire(self, frames):
        x = keras.layers.Dense(1, name=SHARED)(keras.ops.mean(frames, axis=(2, 3, 4)))
        return keras.layers.Softmax()(keras.layers.Dense(2, name="logits")(x))


def course(version, folder):
    return Course(version, classic(1, 0.05, 2, pretraining=3), 0, folder / "checkpoint.npz", folder / "board")


def test_pretraining_never_sees_a_val_or_test_group_even_if_the_tables_hold_them(tiny_version, tmp_path, monkeypatch):
    project, rng = tiny_version.project, np.random.default_rng(1)
    unlabelled = [
        row for group in ("own", "val", "test", "gone") for row in sample_rows(project, rng, "train", 1, group)
    ]
    for row in unlabelled[-2:]:
        (project / row["path"]).unlink()
    leaked = sample_rows(project, rng, "train", 1, "val")
    freeze(project / "versions" / "v2", tiny_version.manifest + leaked, unlabelled=unlabelled)
    model, taught, step = Mote(), set(), keras.Model.train_on_batch
    monkeypatch.setattr(keras.Model, "train_on_batch", lambda *all: taught.update(model.read) or step(*all))
    model.start(course(read_version(project), tmp_path))
    assert taught == {"train0", "own0"}
    assert "test0" not in model.read

    freeze(project / "versions" / "v3", [row | {"group": "one"} for row in tiny_version.manifest])
    assert pretraining_rows(read_version(project)) == []


def test_the_classifier_starts_from_what_was_learned_even_across_an_interruption(tiny_version, tmp_path, monkeypatch):
    def start(folder, pretraining=3):
        model, asked = Mote(), course(tiny_version, tmp_path / folder)
        model.start(replace(asked, recipe=replace(asked.recipe, pretraining=pretraining)))
        return model.network.get_layer(SHARED).get_weights()[0], model

    whole, model = start("whole")
    assert np.array_equal(whole, model.pretext.get_layer(SHARED).get_weights()[0])
    assert not np.allclose(whole, start("without", pretraining=0)[0])

    steps, step = [], keras.Model.train_on_batch

    def interrupted(*all):
        steps.append(1)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return step(*all)

    monkeypatch.setattr(keras.Model, "train_on_batch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        start("broken")
    assert np.array_equal(start("broken")[0], whole)
    assert len(steps) == 4


@pytest.mark.parametrize("model", ["shuffle-learn", "lstm-autoencoder", "future-gan"])
def test_a_run_counts_what_pretraining_saw_as_fitted(trained, model):
    run = trained(model)
    assert (run.record.pretraining.samples, run.record.pretraining.unlabelled) == (20, 4)
    assert "unlabelled0" in run.record.fitted_groups
    assert "without labels from 20 samples, 4 of them outside train" in run.report.read_text()


def test_shuffled_order_is_told_from_true_order_above_chance(toy_version, tmp_path):
    model = ShuffleLearn(CLASSES, "tuned")
    model.start(Course(toy_version, classic(1, batch=4, pretraining=8), 0, tmp_path / "checkpoint.npz", tmp_path))
    unseen = model.stored_inputs(toy_version.project, toy_version.rows("test") * 25)
    posed = model.posed(unseen, np.random.default_rng(0))
    # Guessing gets 70 of these 100 right once in 25,000 tries.
    assert np.mean(model.pretext(posed)[model.MEASURES[0]]) > 0.7


def test_triples_come_from_where_the_motion_is_and_are_marked_truly():
    model = ShuffleLearn(CLASSES, "tuned")
    batch = model.blank().repeat(200)
    # Each frame's brightness tells its number, and the last four steps are by far the largest.
    levels = np.float16([0, 0.001, 0.002, 0.003, 0.004, 0.005, 0.2, 0.4, 0.6, 0.8])
    batch["frames"] = levels[:, None, None, None]
    posed = model.posed(batch, np.random.default_rng(0))
    numbers = np.searchsorted(levels, posed["triple"][:, :, 0, 0, 0])
    assert np.array_equal(np.diff(numbers).prod(axis=1) > 0, posed["ordered"][:, 0])
    assert 0.4 < posed["ordered"].mean() < 0.6
    assert numbers.max(axis=1).min() >= 5


@pytest.mark.parametrize("model", ["lstm-autoencoder", "future-gan"])
def test_predicted_frames_beat_a_frozen_picture_and_are_in_the_report(trained, model):
    run = trained(model)
    predicted, frozen = run.record.pretraining.val.values()
    assert predicted < 0.9 * frozen
    true, imagined = run.figures[0].strips
    assert true.png_base64 != imagined.png_base64
    assert imagined.png_base64 in run.report.read_text()


@pytest.mark.parametrize(("recogniser", "name", "seen"), [(LstmAutoencoder, "frames", 5), (FutureGan, "stretch", 4)])
def test_a_prediction_cannot_see_the_frames_that_it_predicts(recogniser, name, seen):
    model, rng = recogniser(CLASSES, "tuned"), np.random.default_rng(0)
    example = model.posed(model.blank(), rng)
    pretext = network_for(example, model.wire_pretext)
    pretext.set_weights([each + rng.normal(0, 0.1, each.shape) for each in pretext.get_weights()])
    frames = rng.random(example[name].shape, np.float32).repeat(3, axis=0)
    frames[1, seen:], frames[2, 0] = 0, 0
    usual, without_future, without_first = keras.ops.convert_to_numpy(pretext({name: frames})["imagined"])[:, -1]
    assert np.allclose(usual, without_future, atol=1e-6)
    assert not np.allclose(usual, without_first, atol=1e-6)


def test_the_generator_is_pushed_against_its_critics():
    x = keras.ops.convert_to_tensor([1.0, 2.0])
    np.testing.assert_allclose(opposed(x), x, rtol=1e-6)
    np.testing.assert_allclose(keras.ops.grad(lambda x: keras.ops.sum(opposed(x)))(x), [-0.05, -0.05])
