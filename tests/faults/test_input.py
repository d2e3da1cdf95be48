"""Input that is too large, and a run that holds code."""

import pickle
from contextlib import suppress

import numpy as np
import pytest

from curate import CurateError, Project
from curate_train.runs import load_recogniser
from tests.faults.oversized import QUICK, assert_refused


@pytest.mark.parametrize("case", QUICK)
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(tmp_path, case):
    name, write, line, answer = QUICK[case]
    write(Project.init(tmp_path).root / name)
    assert_refused(tmp_path, name, line, answer)


class Touching:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("form", ["an array of objects", "a bare pickle"])
def test_a_pickle_in_a_run_is_not_loaded(project, tmp_path, form):
    model, planted = project.root / "runs/first/model.npz", Touching(tmp_path / "ran")
    if form == "a bare pickle":
        model.write_bytes(pickle.dumps(planted))
    else:
        np.savez(model, mean=np.array([planted]))
    with pytest.raises(CurateError, match=r"model\.npz is missing or damaged"):
        load_recogniser(model.parent)
    assert not planted.path.exists()
    # A careless reader does run it.
    with suppress(TypeError):
        np.load(model, allow_pickle=True)["mean"]
    assert planted.path.exists()
