import hashlib
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from curate.catalog.assignments import read_assignments
from curate.catalog.groups import Merge, add_merges, regroup
from curate.catalog.imports import replace_ingested_labels
from curate.catalog.labels import Author, LabelledSpan
from curate.catalog.proposals import write_suggestions
from curate.catalog.samples import read_samples
from curate.catalog.videos import update_video
from curate.project import Project
from curate_schemas.errors import CurateError
from curate_schemas.version import read_version, version_names
from tests.catalogs import add_clip, new_folder
from tests.versions.filling import fill, split, splits_of


def video_id(name):
    return hashlib.sha256(name.encode()).hexdigest()


def sizes(rows):
    return Counter((row["label"], row["split"]) for row in rows)


def one_in(version, split_name, label):
    return next(row["group"] for row in version.rows(split_name) if row["label"] == label) + ".mp4"


def test_meets_the_ratios_and_balances_every_split(folder, project):
    fill(folder, {"fight": 40, "run": 20})
    version = split(project)
    aims = {"train": 42, "val": 9, "test": 9}
    assert sizes(version.manifest) == {(label, name): aims[name] for label in ("fight", "run") for name in aims}
    assert sizes(version.reserve) == {("fight", "val"): 9, ("fight", "test"): 9}


@pytest.mark.parametrize(("balance", "train", "test"), [("train", 42, 18), ("none", 84, 18)])
def test_balance_can_be_relaxed(folder, project, balance, train, test):
    fill(folder, {"fight": 40, "run": 20})
    counts = sizes(split(project, balance=balance).manifest)
    assert (counts["fight", "train"], counts["fight", "test"]) == (train, test)


def test_each_kind_meets_the_ratios_too(folder, project):
    fill(folder, {"fight": 20, "run": 20})
    fill(folder, {"fight": 20, "run": 20}, prefix="film", kind="film")
    counts = Counter((row["label"], row["kind"]) for row in split(project).rows("test"))
    assert list(counts.values()) == [9] * 4


def test_only_imported_and_reviewed_samples_enter(folder, project):
    ids = fill(folder, {"fight": 4, "run": 4})
    project.label("rejected", ids["run0.mp4"][0])
    [proposed] = add_clip(folder, "guess.mp4", samples=1, group="all")
    [sample] = read_samples(folder, ids=[proposed])
    replace_ingested_labels(
        folder.db, sample.video_id, [], [(LabelledSpan(sample.track_id, 0, 9, 1), 1)], Author("", "")
    )
    report = project.split(augment=0, balance="none")
    version = read_version(project.root)
    assert report.left_out == {"rejected": 1, "proposed": 1}
    assert len(version.manifest) == 23
    assert not version.unlabelled


def test_unlabelled_lists_only_groups_of_train(folder, project):
    for index in range(5):
        for label in ("fight", "run", None):
            add_clip(folder, f"{label}{index}.mp4", label, group=f"actor{index}")
    add_clip(folder, "stranger.mp4")
    version = split(project)
    train = {group for group, places in splits_of(version).items() if places == {"train"}}
    assert {row["group"] for row in version.unlabelled} == train

    places = [(each.track_id, each.start_s, each.end_s) for each in project.samples()]
    write_suggestions(folder.db, dict.fromkeys(places, (1, 0.9)))
    assert split(project).record.content_hash == version.record.content_hash


def test_narrowing(folder, project):
    ids = fill(folder, {"fight": 6, "run": 6, "sit": 1})
    assert split(project, classes=["Run", "fight"]).record.classes == ["fight", "run"]
    for label in ("fight", "run"):
        project.label(label, [ids[f"{label}{index}.mp4"][0] for index in range(6)])
    version = split(project, only="reviewed", balance="none")
    assert [row["state"] for row in version.manifest] == ["reviewed"] * 12


def test_per_class_sizes_a_version_and_a_dry_run_names_the_shortfall(folder, project):
    fill(folder, {"fight": 40, "run": 20})
    report = project.split(per_class=100, augment=0, dry_run=True)
    assert "Class 'run' is short of 100 by 28 in train, 6 in val, 6 in test." in report.notes
    assert not version_names(project.root)
    assert not read_assignments(folder.db)
    assert Counter(row["label"] for row in split(project, per_class=21).manifest) == {"fight": 21, "run": 21}


@pytest.mark.parametrize(
    ("groups", "samples", "joins"),
    [(2, 9, False), (3, 1, False), (3, 3, True)],
    ids=["few groups", "few samples", "enough"],
)
def test_other_joins_once_there_is_enough_of_it(folder, project, groups, samples, joins):
    fill(folder, {"fight": 8, "run": 8})
    fill(folder, {"other": groups}, samples=samples)
    report = project.split(augment=0)
    assert ("other" in report.counts) == joins
    assert any("'other' is not a class yet" in note for note in report.notes) != joins


def test_too_few_groups_says_what_to_add_and_writes_nothing(folder, project):
    fill(folder, {"fight": 5, "shoot": 2})
    with pytest.raises(CurateError, match=r"'shoot' has 2 groups.*Ingest 1 more group of 'shoot'"):
        project.split()
    assert not version_names(project.root)


def test_few_test_groups_are_named(folder, project):
    fill(folder, {"fight": 20, "run": 7})
    notes = [note for note in project.split(augment=0).notes if "test group" in note]
    assert len(notes) == 1
    assert "'run' has 1 test group" in notes[0]


def test_groups_keep_their_split_until_a_reshuffle(folder, project):
    fill(folder, {"fight": 10, "run": 10})
    first = splits_of(split(project, balance="none"))
    fill(folder, {"fight": 10, "run": 10}, prefix="new")
    assert first.items() <= splits_of(split(project, seed=5, balance="none")).items()
    reshuffled = splits_of(split(project, seed=7, balance="none", reshuffle=True))
    assert not first.items() <= reshuffled.items()
    assert splits_of(split(project, balance="none")) == reshuffled


def test_a_class_that_lies_wholly_in_train_says_so(folder, project):
    ids = fill(folder, {"fight": 10, "run": 10})
    train = {row["group"] for row in split(project).rows("train")}
    project.label("sit", [ids[f"{group}.mp4"][0] for group in train])
    with pytest.raises(CurateError, match=r"'sit' has no group for val.*2 new groups of 'sit'.*--reshuffle"):
        split(project)


def test_a_merged_group_takes_its_most_exposed_split_even_from_a_removed_video(folder, project):
    fill(folder, {"fight": 20, "run": 20})
    first = split(project)
    seen, unseen = one_in(first, "train", "run"), one_in(first, "test", "run")
    project.remove_videos(seen)
    add_merges(folder.db, [Merge(video_id(seen), video_id(unseen), "copy")])
    regroup(folder)
    assert splits_of(split(project, balance="none"), "video_hash")[video_id(unseen)] == {"train"}


def test_pins_beat_stability_and_no_leak_beats_pins(folder, project):
    fill(folder, {"fight": 20, "run": 20})
    moved = one_in(split(project), "train", "run")
    update_video(folder.db, video_id(moved), pinned_split="test")
    for name, pin in (("a.mp4", "test"), ("b.mp4", "train")):
        add_clip(folder, name, "run", group="actor")
        update_video(folder.db, video_id(name), pinned_split=pin)
    report = project.split(augment=0, balance="none")
    found = splits_of(read_version(project.root))
    assert (found[moved.removesuffix(".mp4")], found["actor"]) == ({"test"}, {"train"})
    assert sum("Pinned to several" in note or "Moved by a pin" in note for note in report.notes) == 2


def test_official_splits_without_val_keep_their_test(folder, project):
    names = list(fill(folder, {"fight": 10, "run": 10}))
    test = {video_id(name) for name in names if name[-5] in "012"}
    for name in names:
        update_video(folder.db, video_id(name), pinned_split="test" if video_id(name) in test else "train")
    first = split(project)
    assert {row["video_hash"] for row in first.rows("test")} == test
    assert {row["label"] for row in first.rows("val")} == {"fight", "run"}
    assert splits_of(split(project, seed=3)) == splits_of(first)


def test_blocks_of_time_share_no_moment_and_what_train_saw_stays_in_train(folder, project):
    for label in ("fight", "run"):
        add_clip(folder, f"{label}.mp4", label, samples=240)
    project.set_videos("fight.mp4", "run.mp4", block_s=10)
    first = split(project, balance="none")
    assert all(row["end_s"] % 10 <= 9 and row["start_s"] // 10 == row["end_s"] // 10 for row in first.manifest)
    fill(folder, {"fight": 6, "run": 6}, samples=20)
    project.set_videos("fight.mp4", "run.mp4", block_s=15)
    second = splits_of(split(project, balance="none"), "sample_id")
    assert {min(second.get(row["sample_id"], {"train"})) for row in first.rows("train")} == {"train"}


def test_a_test_kind_is_never_learned_from(folder, project):
    fill(folder, {"fight": 6, "run": 6})
    fill(folder, {"fight": 2, "run": 2}, prefix="film", kind="film")
    add_clip(folder, "both1.mp4", "run", group="both", kind="film")
    add_clip(folder, "both2.mp4", "run", group="both")
    version = split(project, test_kind="film")
    assert splits_of(version, "kind") == {"film": {"test"}, "recorded": {"train", "val"}}
    assert splits_of(version)["both"] == {"test"}
    assert not read_assignments(folder.db)


@pytest.mark.parametrize(("folds", "count"), [(3, 3), ("groups", 12)])
def test_each_group_is_the_test_of_one_fold(folder, project, folds, count):
    fill(folder, {"fight": 6, "run": 6})
    version = split(project, folds=folds)
    tested = Counter(group for fold in version.folds for group in {row["group"] for row in fold.rows("test")})
    assert list(tested.values()) == [1] * 12
    assert [fold.record.fold for fold in version.folds] == list(range(1, count + 1))
    for fold in version.folds:
        assert fold.project == project.root
        assert all(len(places) == 1 for places in splits_of(fold).values())
        assert {row["label"] for row in fold.rows("val")} == {"fight", "run"}
    assert version.manifest == version.folds[0].manifest
    assert not read_assignments(folder.db)


def test_leaky_mixes_train_and_val_keeps_test_apart_and_says_so(folder, project):
    fill(folder, {"fight": 12, "run": 12}, samples=10)
    leaky = split(project, leaky=True)
    assert not read_assignments(folder.db)
    assert (len(leaky.rows("train")), len(leaky.rows("val"))) == (170, 30)
    assert {"train", "val"} in splits_of(leaky).values()
    assert leaky.rows("test") == split(project).rows("test")
    assert "(leaky)" in (leaky.folder / "README.md").read_text()
    assert [row.leaky for row in project.versions()] == [True, False]


def test_copies_that_escaped_grouping_stop_the_version(folder, project):
    fill(folder, {"fight": 6, "run": 6})
    first = split(project)
    add_merges(folder.db, [Merge(*(video_id(one_in(first, place, "run")) for place in ("train", "test")), "copy")])
    with pytest.raises(CurateError, match="would leak"):
        split(project)
    assert [path.name for path in (project.root / "versions").iterdir()] == ["v1"]


def test_a_version_records_how_its_samples_were_really_cut(folder, project):
    fill(folder, {"fight": 4, "run": 4})
    folder.settings_path.write_text(folder.settings_path.read_text().replace('mode = "steady"', 'mode = "tight"'))
    assert split(project).record.crop.mode == "steady"
    add_clip(folder, "later.mp4", "run")
    with pytest.raises(CurateError, match=r"not all cut with the same.*curate ingest"):
        split(project)


def test_an_unfinished_ingest_is_refused(folder, project):
    fill(folder, {"fight": 4, "run": 4})
    update_video(folder.db, video_id("run0.mp4"), status="partial")
    with pytest.raises(CurateError, match=r"has not finished.*run0.mp4"):
        split(project)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratios": [0, 50, 50]}, "train above 0"),
        ({"ratios": [float("nan"), 1, 1]}, "ratios"),
        ({"ratios": [70, 30]}, "ratios"),
        ({"balance": "some"}, "balance"),
        ({"augment": 1000}, "0 to 20"),
        ({"folds": 1}, "2 to 100"),
        ({"folds": 9}, "8 groups cannot make 9 folds"),
        ({"folds": 2, "leaky": True}, "do not go together"),
        ({"classes": ["fihgt", "run"]}, "Did you mean 'fight'"),
        ({"classes": ["sit", "run"]}, "'sit' has no labelled sample"),
        ({"classes": ["run"]}, "needs two classes"),
        ({"only": "reviewed"}, "none has reviewed samples"),
        ({"per_class": 0}, "3 or more"),
        ({"test_kind": "game"}, "No labelled sample is of the kind 'game'"),
        ({"test_kind": "recorded"}, "nothing to learn 'fight' from"),
    ],
)
def test_bad_requests_name_their_cause(folder, project, options, message):
    fill(folder, {"fight": 4, "run": 4})
    with pytest.raises(CurateError, match=message):
        split(project, **options)


def test_the_same_catalog_and_seed_give_the_same_bytes(folder, project, tmp_path):
    fill(folder, {"fight": 6, "run": 3}, pictures=True)
    shutil.copytree(folder.root, tmp_path / "before")

    def files():
        command = [sys.executable, "-m", "curate", "--project", folder.root, "split"]
        subprocess.run(command, check=True, capture_output=True)
        return {
            path: path.read_bytes() for part in ("versions", "samples") for path in (folder.root / part).rglob("*.*")
        }

    first = files()
    assert any("copies" in path.parts for path in first)
    elsewhere = shutil.copytree(tmp_path / "before", tmp_path / "elsewhere")
    assert Project(elsewhere).split().content_hash == read_version(folder.root).record.content_hash
    shutil.rmtree(folder.root)
    shutil.copytree(tmp_path / "before", folder.root)
    assert files() == first


def test_without_copies_albumentations_is_not_imported(folder):
    fill(folder, {"fight": 4, "run": 4})
    script = "import sys, curate; curate.Project(sys.argv[1]).split(); assert 'albumentations' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, folder.root], check=True, capture_output=True)


def test_the_card_counts_credits_and_keeps_names_as_text(tmp_path):
    odd = "=<b>a|b</b>"
    folder = new_folder(tmp_path, [odd, "run"])
    fill(folder, {odd: 3, "run": 3}, pictures=True)
    project = Project(tmp_path)
    project.set_videos("run0.mp4", licence="CC BY 4.0")
    version = split(project)
    card = (version.folder / "README.md").read_text()
    assert r"| =\<b\>a\|b\</b\> | 3 | 3 | 3 | 0 | 0 | 1 | 1 | 1 |" in card
    assert "| CC BY 4.0 | 1 |" in card
    assert version.record.content_hash in card
    assert str(tmp_path) not in card
    assert version.manifest[0]["label"] == odd
    assert f",'{odd}," in (version.folder / "manifest.csv").read_text()
