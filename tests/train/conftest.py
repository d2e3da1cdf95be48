from unittest import mock

import pytest

from curate_train.models import MODELS
from tests.train.toys import SPECK, write_version


@pytest.fixture(scope="module")
def speck():
    with mock.patch.dict(MODELS, speck=SPECK):
        yield


@pytest.fixture
def tiny_version(tmp_path):
    return write_version(tmp_path / "project", train=1, val=1, test=1, reserve=0)
