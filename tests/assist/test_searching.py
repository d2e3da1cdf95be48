import numpy as np
import pytest

from curate import CurateError, Project
from curate.assist import projecting, searching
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


def test_a_pack_is_read_in_place_of_the_embeddings_and_follows_the_project(tmp_path, monkeypatch):
    monkeypatch.setattr(projecting, "WORTH_PACKING", 10)
    folder, truth = embedded_project(tmp_path, clips=3)
    example = list(truth)[-1:]
    matches = Assistant(folder).similar(example)
    [pack] = folder.cache.rglob(projecting.PACK_FILE)
    whole = pack.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:-5000] + bytes(1000) + whole[-4000:]):
        pack.write_bytes(damaged)
        assert Assistant(folder).similar(example) == matches

    for path in pack.parent.glob("*/*.npy"):
        path.unlink()
    assert Assistant(folder).similar(example) == matches
    Project(tmp_path).remove_videos("fight0.mp4")
    new = add_embedded(folder, "new.mp4", "sit")
    scores = dict(Assistant(folder).similar(example))
    assert len(scores) == len(matches) and scores.keys() > set(new)
    assert all(scores.get(sample_id, score) == pytest.approx(score, abs=2e-4) for sample_id, score in matches)
