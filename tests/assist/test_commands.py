import csv
import json
import shutil

import numpy as np
import pytest

from curate import Project
from curate.assist.embedding import embedding_cache, stored
from tests.assist.projects import add_embedded, embedded_project
from tests.catalogs import add_clip, drawn_filmstrip, new_folder
from tests.commands import curate


def test_the_commands_print_their_contract(tmp_path):
    folder, truth = embedded_project(tmp_path, labelled=6)
    wrong = add_embedded(folder, "wrong.mp4", "run", "sit", scene="run0.mp4")
    assert "From 75 labels" in curate(tmp_path, "suggest").stdout
    assert Project(tmp_path).status().states["proposed"] == 24

    findings = json.loads(curate(tmp_path, "audit", "--json").stdout)["findings"]
    assert all(each.keys() >= {"check", "score", "sample_ids", "message"} for each in findings)
    assert next(each for each in findings if each["check"] == "label")["sample_ids"] == wrong
    assert "curate videos merge -- run0 wrong" in curate(tmp_path, "audit", "--check", "leak").stdout
    curate(tmp_path, "videos", "merge", "--", "run0", "wrong")
    curate(tmp_path, "audit", "--check", "typo", code=2)

    rows = list(csv.DictReader(curate(tmp_path, "search", "--like", wrong[0], "--top", 5).stdout.splitlines()))
    assert [truth.get(row["sample_id"], "run") for row in rows] == ["run"] * 5
    assert "sentence or example" in curate(tmp_path, "search", code=1).stderr


def test_the_real_networks_embed_past_a_bad_filmstrip_here_and_on_ray(tmp_path):
    folder, project = new_folder(tmp_path), Project(tmp_path)
    add_clip(folder, "a.mp4", filmstrip=lambda sample_id: drawn_filmstrip(int(sample_id, 16)))
    bad, *good = project.samples()
    (tmp_path / bad.path).write_bytes(b"not a picture")
    report = project.suggest()
    assert report.embedded == sum(each.samples for each in report.proposed) == 2
    assert bad.path in report.failures[0]
    assert len(project.search("a white bar \udcff")) == 2

    pytest.importorskip("ray")
    here = embedding_cache(tmp_path).read(stored(good))
    shutil.rmtree(next(folder.cache.glob("features/*motion*")))
    assert bad.path in curate(tmp_path, "suggest", "--ray", "local", code=1).stderr
    assert embedding_cache(tmp_path).missing(stored(good)) == []
    np.testing.assert_allclose(embedding_cache(tmp_path).read(stored(good)), here, atol=0.1, rtol=0.05)
