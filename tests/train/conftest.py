from functools import cache
from unittest import mock

import numpy as np
import pytest

from curate_train.models import MODELS
from curate_train.runs import train
from tests.train.toys import SPECK, WALL, freeze, sample_rows, write_movenet, write_version


@pytest.fixture(scope="module")
def speck():
    with mock.patch.dict(MODELS, speck=SPECK):
        yield


@pytest.fixture
def tiny_version(tmp_path):
    return write_version(tmp_path / "project", train=1, val=1, test=1, reserve=0)


@pytest.fixture(scope="session")
def movenet(tmp_path_factory):
    return write_movenet(tmp_path_factory.mktemp("pose") / "movenet.tflite")


@pytest.fixture(scope="session")
def toy_version(tmp_path_factory):
    """Val, and all three splits together, are whole batches, so that a network is traced for few shapes."""
    # Without texture, flow cannot tell a moving block from a moving camera.
    wall = WALL[:200, :145] // 8
    version = write_version(tmp_path_factory.mktemp("toy"), train=8, val=2, test=2, reserve=0, wall=wall)
    unlabelled = sample_rows(version.project, np.random.default_rng(1), "train", 2, "unlabelled", wall)
    freeze(version.folder, version.manifest, unlabelled=[row | {"label": ""} for row in unlabelled])
    return version


@pytest.fixture(scope="session")
def trained(toy_version, movenet):
    """A model's run with its tuned recipe, cut short. Tracing is most of the cost, so each is made only once."""

    @cache
    def trained(model):
        recipe = MODELS[model].recogniser().RECIPES["tuned"]
        options = {"epochs": {"scratch": 12, "vgg16": 4, "vgg16-features": 4}.get(model, 8), "batch": 4}
        options |= {"pretrain": 8} if recipe.pretraining else {}
        options |= {"fusion": "svm"} if model == "two-stream" else {}
        return train(toy_version, [model], explain=0, movenet=movenet, **options)[0]

    return trained
