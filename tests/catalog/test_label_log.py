import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate import CurateError, Project
from curate.catalog.derivation import Event, Label, Span, derive_labels
from tests.catalogs import add_clip, new_folder

SAMPLES = [Span(f"s{index}", 5 * index / 12, (5 * index + 9) / 12) for index in range(6)]
instants = st.integers(0, 34).map(lambda index: index / 12)
stretches = st.tuples(instants, instants).map(sorted).filter(lambda pair: pair[0] < pair[1])


@st.composite
def logs(draw):
    events = []
    for batch in range(draw(st.integers(0, 8))):
        if draw(st.booleans()):
            state = draw(st.sampled_from(["imported", "reviewed"]))
            events += [
                Event(batch, *each, draw(st.integers(1, 3)), state) for each in draw(st.lists(stretches, max_size=2))
            ]
        else:
            sample, state = draw(st.sampled_from(SAMPLES)), draw(st.sampled_from(["reviewed", "rejected", "unsure"]))
            class_id = draw(st.integers(1, 3)) if state == "reviewed" else None
            events.append(Event(batch, sample.start_s, sample.end_s, class_id, state, sample.sample_id))
    return events


@given(logs(), st.randoms())
def test_labels_do_not_depend_on_the_order_in_which_events_are_read(events, random):
    assert derive_labels(SAMPLES, random.sample(events, len(events))) == derive_labels(SAMPLES, events)


@given(logs(), st.integers(0, 5), st.sampled_from([(2, "reviewed"), (None, "rejected")]))
def test_a_new_decision_holds_for_its_sample_and_for_no_other(events, index, decision):
    sample = SAMPLES[index]
    expected = derive_labels(SAMPLES, events)
    expected[index] = Label(*decision)
    assert derive_labels(SAMPLES, [*events, Event(99, *sample[1:], *decision, sample.sample_id)]) == expected


@given(logs(), stretches)
def test_an_import_never_changes_what_a_person_decided(events, stretch):
    before, after = (derive_labels(SAMPLES, each) for each in (events, [*events, Event(99, *stretch, 4, "imported")]))
    for old, new in zip(before, after, strict=True):
        assert new == old or old.state not in ("reviewed", "rejected")


@given(stretches)
def test_a_sample_takes_the_label_of_a_span_only_if_it_lies_inside(stretch):
    for sample, label in zip(SAMPLES, derive_labels(SAMPLES, [Event(1, *stretch, 1, "imported")]), strict=True):
        inside = stretch[0] <= sample.start_s + 1e-9 and sample.end_s <= stretch[1] + 1e-9
        assert label == (Label(1, "imported") if inside else Label())


def test_a_sample_under_two_classes_is_a_conflict():
    labels = derive_labels(SAMPLES, [Event(1, 0, 1, 1, "imported"), Event(1, 1, 3, 2, "imported")])
    assert [label.class_id or label.flag for label in labels] == [1, "conflict", "conflict", 2, 2, 2]


def shown(project):
    return [(sample.label, sample.state) for sample in project.samples()]


edits = st.tuples(
    st.sampled_from(["run", "sit", "other", "rejected", "unsure"]), st.sets(st.integers(0, 3), min_size=1)
)


@settings(max_examples=25)
@given(st.lists(edits | st.sampled_from(["undo", "redo"]), max_size=10))
def test_undo_and_redo_walk_the_history_and_only_ever_append(steps):
    with tempfile.TemporaryDirectory() as root:
        ids = add_clip(new_folder(Path(root)), "a.mp4", "fight", samples=4)
        project = Project(root)
        history, place = [shown(project)], 0
        for step in steps:
            log = project.labels()
            if step == ("undo" if place == 0 else None) or step == ("redo" if place == len(history) - 1 else None):
                with pytest.raises(CurateError, match="nothing"):
                    getattr(project, step)()
            elif isinstance(step, str):
                getattr(project, step)()
                place += 1 if step == "redo" else -1
            else:
                project.label(step[0], [ids[index] for index in step[1]])
                history, place = [*history[: place + 1], shown(project)], place + 1
            assert shown(project) == history[place]
            assert project.labels()[: len(log)] == log


def test_undo_leaves_what_someone_else_decided_since(tmp_path):
    ids = add_clip(new_folder(tmp_path), "a.mp4", "fight", samples=2)
    project = Project(tmp_path)
    project.label("run", ids, who="one")
    project.label("sit", ids[0], who="two")
    assert project.undo(who="one").skipped == 1
    assert shown(project) == [("sit", "reviewed"), ("fight", "imported")]


def test_an_unknown_sample_labels_nothing(tmp_path):
    ids = add_clip(new_folder(tmp_path), "a.mp4", "fight", samples=1)
    with pytest.raises(CurateError, match="no sample 'nope'"):
        Project(tmp_path).label("run", [*ids, "nope"])
    assert shown(Project(tmp_path)) == [("fight", "imported")]


def test_labels_follow_a_renamed_and_a_merged_class(tmp_path):
    folder = new_folder(tmp_path)
    add_clip(folder, "a.mp4", "fight", samples=1)
    add_clip(folder, "b.mp4", "run", samples=1)
    project = Project(tmp_path)
    project.rename_class("fight", "brawl")
    project.merge_classes("run", "sit")
    assert shown(Project(tmp_path)) == [("brawl", "imported"), ("sit", "imported")]
    assert [each.name for each in project.classes()] == ["brawl", "shoot", "sit", "other"]


@pytest.mark.parametrize("sql", ["DELETE FROM label_events", "UPDATE label_events SET class_id = 2"])
def test_the_log_cannot_be_rewritten(tmp_path, sql):
    add_clip(folder := new_folder(tmp_path), "a.mp4", "fight")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        folder.db.write(sql)


def test_a_catalog_of_a_newer_format_is_refused_untouched(tmp_path):
    new_folder(tmp_path).db.rows("PRAGMA user_version = 99")
    before = (tmp_path / "catalog.sqlite").read_bytes()
    with pytest.raises(CurateError, match="format 99"):
        Project(tmp_path)
    assert (tmp_path / "catalog.sqlite").read_bytes() == before
