from datetime import datetime

import numpy as np
import pytest

from curate import CurateError, Project
from curate.assist import neighbours
from curate.assist.assistant import Assistant
from curate.assist.checks import CHECKS
from curate.assist.findings import TITLES
from curate.catalog.classes import read_classes
from curate.catalog.influence import AUDIT_VIA
from curate.catalog.labels import Author, label_samples
from curate_schemas.filmstrip import encode_filmstrip
from tests.assist.projects import add_embedded, describe, direction, embedded_project, made_up, write_embeddings
from tests.catalogs import add_clip, drawn_filmstrip, new_folder
from tests.commands import curate
from tests.review.projects import add_guessing_run


def findings(folder, check):
    return [each for each in Assistant(folder, describe).audit().findings if each.check == check]


def any_colour(sample_id):
    return drawn_filmstrip(int(sample_id, 16))


@pytest.fixture
def folder(tmp_path):
    return embedded_project(tmp_path, clips=10, labelled=10)[0]


def test_a_sound_project_is_quiet(tmp_path):
    folder, _ = embedded_project(tmp_path, clips=10, labelled=10, samples=2, filmstrip=any_colour)
    audit = Assistant(folder, describe).audit()
    assert [(each.check, each.score) for each in audit.findings] == [("coverage", 0.1)]
    assert audit.lacks == [] and list(CHECKS) == list(TITLES)


def test_a_wrongly_labelled_group_cannot_vouch_for_itself(folder):
    wrong = [add_embedded(folder, f"w{n}.mp4", "run", "sit", scene="yard", group="yard", samples=8) for n in range(8)]
    found = findings(folder, "label")
    assert sorted(each.sample_ids for each in found[:8]) == sorted(wrong)
    assert {each.suggestion for each in found[:8]} == {"run"}


def test_a_label_that_was_upheld_against_the_audit_is_doubted_no_more(folder):
    upheld, skimmed = (add_embedded(folder, name, "run", "sit") for name in ("upheld.mp4", "skimmed.mp4"))
    for ids, via in ((upheld, AUDIT_VIA), (skimmed, "page accept")):
        label_samples(folder.db, [(each, read_classes(folder).named("sit").id) for each in ids], Author("ann", via))
    assert [each.sample_ids for each in findings(folder, "label")] == [skimmed]
    Project(folder.root).undo(who="ann", since=datetime(2000, 1, 1))
    assert len(findings(folder, "label")) == 2


def test_one_slip_of_a_key_is_found_inside_a_track(folder):
    ids = add_embedded(folder, "long.mp4", "run", "run", samples=12)
    Project(folder.root).label("fight", ids[5])
    assert [(each.sample_ids, each.suggestion) for each in findings(folder, "label")] == [([ids[5]], "run")]


def test_what_most_runs_get_wrong_on_val_is_doubted_until_it_is_relabelled(tmp_path):
    folder, _ = embedded_project(tmp_path, clips=10, labelled=10, samples=2, filmstrip=any_colour)
    project = Project(tmp_path)
    project.split(augment=0)
    guesses = add_guessing_run(folder, "first")
    assert findings(folder, "label") == []
    add_guessing_run(folder, "second")
    add_guessing_run(folder, "damaged")
    (tmp_path / "runs" / "damaged" / "predictions.csv").write_text("sample_id\n1")
    missed = {
        row["sample_id"]: row["predicted"]
        for row in guesses
        if row["split"] == "val" and row["predicted"] != row["label"]
    }
    assert sorted(Assistant(folder, describe).audit().queue("label")) == sorted(missed)
    assert f"Most runs get {len(missed)} val samples wrong" in curate(tmp_path, "compare").stdout

    corrected = next(iter(missed))
    project.label(missed[corrected], corrected)
    by_runs = [each for each in findings(folder, "label") if "Most runs" in each.message]
    assert {sample_id for each in by_runs for sample_id in each.sample_ids} == missed.keys() - {corrected}

    # The classifier doubts any wrong label, and the runs add to that.
    [agreed, *_] = (row for row in guesses if row["split"] == "val" and row["predicted"] == row["label"])
    project.label("sit" if agreed["label"] == "run" else "run", agreed["sample_id"])
    first = findings(folder, "label")[0]
    assert first.sample_ids == [agreed["sample_id"]] and "wrong too" in first.message


def test_a_class_of_one_group_is_not_judged(folder):
    Project(folder.root).add_class("wave")
    add_embedded(folder, "wave.mp4", "wave", "wave")
    audit = Assistant(folder, describe).audit()
    assert audit.queue("label") == [] and "leaves out wave" in audit.lacks[0]
    assert any("wave rests on 1 group. Record 9 more" in each.message for each in audit.findings)


def test_duplicates_outliers_and_poor_crops_until_they_are_rejected(folder):
    ones, others, odd = (add_clip(folder, name, label) for name, label in (("a", "run"), ("b", "sit"), ("c", "run")))
    shown = [made_up("run", "park", each) for each in ones]
    write_embeddings(folder, dict(zip(ones + others + odd, [*shown, *shown, *[5 * direction("odd")] * 3], strict=True)))
    folder.db.write("UPDATE samples SET quality = 0.2, flaws = 'cut-off' WHERE id = ?", odd[0])
    audit = Assistant(folder, describe).audit()
    assert sorted(audit.queue("duplicate")) == sorted(ones + others)
    assert "labelled run and sit" in findings(folder, "duplicate")[0].message
    assert (audit.queue("outlier"), audit.queue("crop")) == (odd, odd[:1])
    assert [each.score for each in audit.findings] == sorted((each.score for each in audit.findings), reverse=True)

    Project(folder.root).label("rejected", others + odd)
    audit = Assistant(folder, describe).audit()
    assert audit.queue("duplicate") == audit.queue("outlier") == audit.queue("crop") == []


def test_a_leak_across_splits_is_mended_by_a_merge_and_a_new_version(tmp_path):
    folder, _ = embedded_project(tmp_path, classes=("run", "sit"), labelled=8, samples=2, filmstrip=any_colour)
    for name, split in (("monday", "train"), ("tuesday", "test")):
        add_embedded(folder, name, "run", "run", scene="hall", group=name, filmstrip=any_colour)
        folder.db.write("UPDATE videos SET pinned_split = ? WHERE stated_group = ?", split, name)
    [before] = findings(folder, "leak")
    project = Project(tmp_path)
    project.split(balance="none", augment=0)
    [leak] = findings(folder, "leak")
    assert leak.groups == ["monday", "tuesday"] and "train and test of v1" in leak.message
    assert leak.score > before.score

    with pytest.raises(CurateError, match="no group 'sunday'"):
        project.merge_groups("monday", "sunday")
    assert [video.group for video in project.merge_groups(*leak.groups)] == ["monday"] * 2
    [stale] = findings(folder, "leak")
    assert "Make a new version" in stale.message
    folder.db.write("UPDATE videos SET pinned_split = NULL")
    project.split(balance="none", augment=0, reshuffle=True)
    assert findings(folder, "leak") == []


def on_grass(sample_id):
    green = np.random.default_rng(int(sample_id, 16)).integers((10, 170, 10), (40, 220, 40))
    return encode_filmstrip(np.broadcast_to(green.astype(np.uint8), (10, 200, 145, 3)))


@pytest.mark.parametrize(
    ("cue", "options"),
    [("by kind alone", {"kind": "game"}), ("background alone", {"filmstrip": on_grass}), ("quality alone", {})],
)
def test_a_class_that_its_source_gives_away(tmp_path, cue, options):
    folder = new_folder(tmp_path)
    with folder.db.transaction():
        for name in ("fight", "run", "sit"):
            for number in range(10):
                own = options if name == "fight" else {}
                add_clip(folder, f"{name}{number}", name, samples=1, **{"filmstrip": any_colour} | own)
    if not options:
        folder.db.write("UPDATE videos SET height = 1080, width = 1920 WHERE path LIKE 'fight%'")
    [found] = [each for each in findings(folder, "shortcut") if cue in each.message]
    assert {each.label for each in Project(tmp_path).samples() if each.sample_id in found.sample_ids} == {"fight"}


def test_neighbours_in_blocks_are_the_exact_ones(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_CELLS", 700)
    vectors, owners = np.random.default_rng(0).standard_normal((100, 8), np.float32), np.arange(100) % 7
    whole = np.where(owners[:, None] == owners, -np.inf, vectors @ vectors.T)
    assert neighbours.nearest_outside(vectors, owners).rows.tolist() == whole.argmax(axis=1).tolist()
