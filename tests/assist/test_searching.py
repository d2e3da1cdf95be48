import numpy as np
import pytest

from curate import CurateError
from curate.assist import searching
from curate.assist.assistant import Assistant
from tests.assist.projects import add_embedded, describe, embedded_project


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder, truth = embedded_project(tmp_path_factory.mktemp("search"))
    truth |= dict.fromkeys(add_embedded(folder, "stairs.mp4", "fall"), "fall")
    return Assistant(folder, describe), truth


def test_a_sentence_finds_what_no_class_names(searched):
    assistant, truth = searched
    assert [truth[match.sample_id] for match in assistant.matching("a person falling", 3)] == ["fall"] * 3


def test_more_like_this_starts_with_the_example(searched):
    assistant, truth = searched
    example = next(each for each, action in truth.items() if action == "run")
    matches = assistant.similar([example], 24)
    assert matches[0] == (example, 1)
    assert {truth[match.sample_id] for match in matches} == {"run"}


def test_bad_queries_are_refused(searched):
    assistant, _ = searched
    for text in (" \n", "x" * 301):
        with pytest.raises(CurateError, match="1 to 300"):
            assistant.matching(text)
    with pytest.raises(CurateError, match="no embedded sample 'nope'"):
        assistant.similar(["nope"])


def test_the_map_keeps_like_with_like_beyond_its_landmarks(searched, monkeypatch):
    assistant, truth = searched
    monkeypatch.setattr(searching, "LANDMARKS", 60)
    ids, points = assistant.map()
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(ids))
    assert np.mean([truth[ids[row]] == truth[ids[near]] for row, near in enumerate(distances.argmin(axis=1))]) > 0.95
    assert (points.min(), points.max()) == (0, 1)
