import json
import shutil
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.run import open_run
from curate_schemas.tables import read_table
from curate_schemas.version import read_version
from curate_train.analysis.comparing import compare, pair
from curate_train.analysis.confusions import account, named_confusion
from curate_train.analysis.explaining import Explainer
from curate_train.analysis.scoring import score, score_groups, score_split
from curate_train.runs import train
from curate_train.runs.evaluating import evaluate
from tests.train.toys import CLASSES, freeze, sample_rows, write_version

RISE, FALL = CLASSES


def made_up(name, *lots, version="v1", ids=None):
    """A run from lots of (count, split, label, predicted, what else the version says of them)."""
    predictions, samples = [], {}
    for count, split, label, predicted, more in lots:
        for _ in range(count):
            row = {"sample_id": str(len(samples)), "split": split, "label": label}
            predictions.append(row | {"predicted": predicted, "confidence": 0.8})
            predictions[-1]["probabilities"] = {each: 0.8 if each == predicted else 0.2 for each in ("fight", "run")}
            row |= {"group": f"g{len(samples) // 2}", "video_hash": str(len(samples)), "kind": "film"}
            row |= {"state": "imported", "motion": 0.1, "box_height": 0.5, "people": 1, "quality": 1}
            row |= {"video": "a.mp4", "start_s": len(samples), "end_s": len(samples) + 1}
            samples[row["sample_id"]] = row | more
    ids = ids or {"fight": 1, "run": 2}
    record = SimpleNamespace(version=version, class_ids=ids, classes=list(ids), folds=0)
    return SimpleNamespace(name=name, predictions=predictions, samples=samples, record=record, folds=[])


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_scores_agree_with_scikit_learn(pairs):
    from sklearn import metrics

    labels, predicted = zip(*pairs, strict=True)
    classes = ["c", "a", "b"]
    scores = score(classes, labels, predicted)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(labels, predicted))
    assert scores.confusion == metrics.confusion_matrix(labels, predicted, labels=classes).tolist()
    ours = [[each.precision, each.recall, each.f1, each.samples] for each in scores.per_class.values()]
    theirs = metrics.precision_recall_fscore_support(labels, predicted, labels=classes, zero_division=0)
    np.testing.assert_allclose(ours, np.transpose(theirs))


def test_intervals_come_from_groups_so_near_copies_do_not_narrow_them():
    labels, predicted, groups = ["a"] * 100, ["a"] * 80 + ["b"] * 20, list(map(str, range(100)))
    low, high = score_groups("ab", labels, predicted, groups).interval
    assert (low, high) == pytest.approx((0.8 - 1.96 * 0.04, 0.8 + 1.96 * 0.04), abs=0.015)
    assert score_groups("ab", labels * 9, predicted * 9, groups * 9).interval == pytest.approx((low, high))
    assert score_groups("ab", labels, predicted, ["one"] * 100).interval is None


def test_a_few_groups_all_got_right_leave_doubt():
    # Wilson's interval for six in six.
    assert score_groups("ab", ["a"] * 60, ["a"] * 60, list("uvwxyz") * 10).interval == pytest.approx(
        (0.61, 1), abs=0.005
    )


def test_a_split_is_scored_by_video_kind_quality_and_confidence():
    run = made_up(
        "a",
        (3, "val", "fight", "fight", {"video_hash": "x", "group": "x"}),
        (1, "val", "fight", "run", {"video_hash": "x", "group": "x", "quality": 0.2}),
        (4, "val", "run", "fight", {"video_hash": "y", "group": "y", "kind": "game"}),
    )
    scores = score_split(["fight", "run"], run.predictions, run.samples, influenced={"0", "1"})
    assert (scores.balanced_accuracy, scores.per_video.confusion) == (0.375, [[1, 0], [1, 0]])
    assert {name: each.accuracy for name, each in scores.by_kind.items()} == {"film": 0.75, "game": 0}
    assert {name: each.samples for name, each in scores.by_quality.items()} == {"poor": 1, "good": 7}
    assert (scores.calibration_error, scores.influenced) == (pytest.approx(0.8 - 3 / 8), 0.25)


def test_an_account_names_what_sets_the_mistakes_apart_and_nothing_else():
    run = made_up(
        "a",
        (12, "val", "fight", "fight", {}),
        (4, "val", "fight", "run", {"group": "alley", "kind": "game", "box_height": 0.1}),
        (6, "train", "fight", "fight", {}),
        (6, "train", "run", "run", {"kind": "game"}),
    )
    told = " ".join(account(run, "val", "fight", "run"))
    for fact in ("4 of 16 'fight' samples (25%)", "1 of 7 groups: alley (4 of 4)", "10% against 50%", "kind game"):
        assert fact in told
    assert "more 'fight' with a small figure" in told
    assert not any(word in told for word in ("movement", "people", "crops"))
    assert account(run, "val", "run", "fight") == ["No 'run' sample was mistaken for 'fight'."]


def test_a_confusion_is_named_even_if_a_class_holds_a_colon():
    assert named_confusion(["a:b", "c"], "A:b:c") == ("a:b", "c")
    with pytest.raises(CurateError, match="does not name two classes"):
        named_confusion(["a", "c"], "a:a")


def test_runs_are_paired_on_shared_samples_with_the_later_labels():
    runs = (20, "test", "run", "run", {})
    old = made_up("old", runs, (20, "test", "fight", "run", {}), (5, "test", "run", "fight", {}))
    new = made_up(
        "new",
        runs,
        (16, "test", "brawl", "brawl", {}),
        (4, "test", "run", "run", {}),
        (5, "train", "run", "run", {}),
        version="v2",
        ids={"brawl": 1, "run": 2},
    )
    paired = pair(old, new, "test", ("brawl", "run"))
    assert (paired.samples, paired.relabelled, len(paired.gained), paired.lost) == (40, 4, 16, [])
    assert (paired.baseline_balanced_accuracy, paired.balanced_accuracy) == (0.5, 1)
    assert 0 < paired.interval[0] < 0.5 < paired.interval[1]
    (change,) = paired.changes
    assert (change.samples, change.before, change.after) == (16, 16, 0)
    assert -1 == change.interval[0] < change.interval[1] < 0
    assert pair(new, old, "test").interval == pytest.approx([-each for each in paired.interval[::-1]])
    assert pair(old, new, "val").samples == 0


def test_the_samples_that_most_runs_get_wrong_are_vals_by_the_latest_labels():
    def run_saying(name, answers, labels="ffff", **options):
        classes = dict(zip("fr", options.get("ids", ("fight", "run")), strict=False))
        lots = zip(("val", "val", "val", "test"), labels, answers, strict=True)
        return made_up(name, *((1, split, classes[label], classes[said], {}) for split, label, said in lots), **options)

    def hard(*runs, **options):
        return [(each.sample_id, each.label, each.wrong, each.runs) for each in compare(runs, **options).hard]

    a, b, c = run_saying("a", "rrrr"), run_saying("b", "rrfr"), run_saying("c", "frfr")
    assert hard(a, b, c) == [("1", "fight", 3, 3), ("0", "fight", 2, 3)]
    assert hard(a, b, c, split="test") == [("3", "fight", 3, 3)]
    assert hard(a) == []
    # Its version renames fight, and corrects the second sample.
    later = run_saying("later", "rrfr", "frff", version="v10", ids={"brawl": 1, "run": 2})
    assert hard(later, a, b) == [("0", "brawl", 3, 3)]
    # Runs that never knew a class are not wrong about it.
    assert hard(a, b, run_saying("new", "ffff", version="v2", ids={"wave": 3, "run": 2})) == []


def test_pairing_cancels_what_both_runs_get_wrong():
    run = made_up("a", (200, "test", "run", "run", {}), (200, "test", "run", "fight", {}))
    assert compare([run, run]).pairings[0].interval == pytest.approx((0, 0), abs=0.02)


@pytest.fixture(scope="module")
def version(tmp_path_factory, speck):
    version = write_version(tmp_path_factory.mktemp("project"), val=6, test=4)
    # One wrong label gives the run a mistake.
    version.rows("val")[0]["label"] = FALL
    return version


@pytest.fixture(scope="module")
def run(version):
    (run,) = train(version, ["speck"], name="first", epochs=12)
    return run


def test_a_mistake_is_explained(version, run):
    row = version.rows("val")[0]
    explained = Explainer(version.project, run).explain(row["sample_id"])
    assert (explained.label, explained.predicted) == (FALL, RISE)
    assert explained.belief[-1] == pytest.approx(list(explained.probabilities.values()), abs=1e-4)
    assert explained.belief[0, 0] < explained.belief[-1, 0]
    on_the_block = read_frames(version.project / row["path"])[::3, 10::20, 10::20].max(axis=-1) > 120
    assert explained.heat[::3][on_the_block].max() == 1
    assert explained.heat[::3][~on_the_block].mean() < 0.02
    for name, neighbours in explained.nearest.items():
        assert {
            (run.samples[each.sample_id]["split"], run.samples[each.sample_id]["label"]) for each in neighbours
        } == {("train", name)}
    assert explained.nearest[RISE][0].similarity > explained.nearest[FALL][0].similarity
    with pytest.raises(CurateError, match="has no sample"):
        Explainer(version.project, run).explain("absent")


def test_the_report_links_cells_to_clips_keeps_names_as_text_and_fetches_nothing(run):
    tags, texts = [], []
    page = HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append(dict(attributes) | {"tag": tag})
    page.handle_data = texts.append
    page.feed(run.report.read_text())
    assert FALL in texts
    assert any("<b>.mp4" in text for text in texts)
    assert not {"i", "script", "link"} & {each["tag"] for each in tags}
    assert (
        {each["href"] for each in tags if "href" in each}
        == {f"#{each['id']}" for each in tags if "id" in each}
        != set()
    )
    assert {each["src"].partition(",")[0] for each in tags if "src" in each} == {"data:image/jpeg;base64"}
    assert any(each.get("alt") == "Grad-CAM" for each in tags)


def test_a_run_is_evaluated_without_its_version_or_its_samples(run, tmp_path):
    copy = open_run(shutil.copytree(run.folder, tmp_path / "runs" / "copy"))
    copy.report.unlink()
    evaluated = evaluate(tmp_path, copy)
    assert evaluated.evaluation.test == run.metrics.test
    assert f"taken for '{RISE}'" in evaluated.account[0]
    assert "Run copy" in evaluated.report.read_text()


def another(version, name, rows, **record):
    freeze(version.project / "versions" / name, rows, **record)
    return read_version(version.project, name)


def test_evaluate_refuses_the_groups_that_a_run_has_seen(version, run):
    def moved(rows, split, **changes):
        return [row | {"split": split} | changes for row in rows]

    trained, stopped, tested = (version.rows(split) for split in ("train", "val", "test"))
    fresh = sample_rows(version.project, np.random.default_rng(1), "test", 2, group="fresh")
    rows = [
        *moved(trained[:2], "test", group="renamed"),
        *moved(trained[4:5], "train", group="merged"),
        *moved(fresh[:1], "test", group="merged"),
        *moved(fresh[1:2], "test", group="train2"),
        *moved(stopped[:4], "test"),
        *moved(stopped[4:8], "val"),
        *moved(trained[12:16], "val"),
        *fresh[2:],
        *tested,
    ]
    _, evaluation, report, _ = evaluate(version.project, run, another(version, "v2", rows))
    assert evaluation.refused_groups == {"val": ["train3"], "test": ["merged", "renamed", "train2", "val0"]}
    assert (list(evaluation.val.by_group), list(evaluation.test.by_group)) == (["val1"], ["fresh0", "test0", "test1"])
    assert len(list(read_table(report.parent / "predictions.csv"))) == 4 + 2 + len(tested)
    assert json.loads((report.parent / "metrics.json").read_text())["test"]["balanced_accuracy"] == 1
    assert "Refused 4 test groups" in report.read_text()

    with pytest.raises(CurateError, match=r"trained or stopped on 6 test groups.*nothing fair"):
        evaluate(version.project, run, another(version, "v3", moved(trained, "test")))


def test_evaluate_follows_a_renamed_class_and_leaves_out_a_new_one(version, run):
    rows = [row | {"label": "ascend" if row["label"] == RISE else "spin"} for row in version.rows("test")]
    renamed = another(version, "v4", rows, classes=["spin", "ascend"], class_ids={"spin": 9, "ascend": 7})
    evaluation = evaluate(version.project, run, renamed).evaluation
    assert (evaluation.val, evaluation.test.confusion) == (None, [[5, 0], [0, 0]])
    assert "does not know: spin" in " ".join(evaluation.notes)
