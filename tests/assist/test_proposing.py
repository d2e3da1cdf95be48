import random
from collections import Counter

import numpy as np
import pytest

from curate import CurateError, Project
from curate.assist.assistant import Assistant
from curate.assist.checking import draw_check, read_check
from curate.catalog.samples import read_samples
from tests.assist.projects import (
    add_embedded,
    describe,
    direction,
    embedded_project,
    made_up,
    published,
    write_embeddings,
)
from tests.catalogs import add_clip, new_folder


def proposals(folder):
    return {each.sample_id: each.label for each in read_samples(folder) if each.state == "proposed"}


def share_right(folder, truth):
    return np.mean([truth[sample_id] == label for sample_id, label in proposals(folder).items()])


def test_descriptions_alone_give_proposals_that_are_not_labels(tmp_path):
    folder, truth = embedded_project(tmp_path)
    assistant = published(folder)
    assert assistant.learn().basis == "descriptions"
    assert proposals(folder).keys() == truth.keys()
    assert share_right(folder, truth) > 0.7
    assert Project(tmp_path).labels() == []
    with pytest.raises(CurateError, match="none has labelled samples"):
        Project(tmp_path).split()


def test_labels_overrule_descriptions(tmp_path):
    folder, truth = embedded_project(tmp_path, classes=("run", "sit"), clips=12)
    assistant = published(folder)
    swapped = {each: {"run": "sit", "sit": "run"}[action] for each, action in truth.items()}
    for sample_id in assistant.teaching(12):
        Project(tmp_path).label(swapped[sample_id], sample_id)
    assert assistant.learn().labels == 12
    assert assistant.publish() == 0
    assert len(proposals(folder)) == len(truth) - 12
    assert share_right(folder, swapped) == 1


def test_other_and_rejected_are_learned(tmp_path):
    folder, _ = embedded_project(tmp_path, labelled=4)
    project = Project(tmp_path)
    for number in range(3):
        project.label("other", add_embedded(folder, f"idle{number}.mp4", "idle"))
        project.label("rejected", add_embedded(folder, f"smear{number}.mp4", "smear"))
    idle, smeared = add_embedded(folder, "idle.mp4", "idle"), add_embedded(folder, "smear.mp4", "smear")
    assistant = published(folder)
    assert [proposals(folder).get(each) for each in idle + smeared] == ["other"] * 3 + [None] * 3
    assert sorted(assistant.unusable()) == sorted(smeared)


def test_a_bystander_is_not_confident_until_other_is_known(tmp_path):
    folder, _ = embedded_project(tmp_path, labelled=8)
    stranger = add_embedded(folder, "stranger.mp4", "run")
    crowd = add_embedded(folder, "crowd.mp4", "run")
    # Their own track, in a video that is labelled.
    subject = next(each for each in read_samples(folder) if each.label == "run")
    folder.db.write("UPDATE samples SET video_id = ? WHERE id IN (?, ?, ?)", subject.video_id, *crowd)
    assistant = published(folder)
    assert [sorted(ids) for ids in assistant.confident().values()] == [sorted(stranger)]
    assert [proposals(folder)[each] for each in crowd] == ["run"] * 3 and assistant.teaching()[0] in crowd

    for number in range(20):
        add_embedded(folder, f"idle{number}.mp4", "idle", "other", samples=1)
    assert [sorted(ids) for ids in published(folder).confident().values()] == [sorted(stranger + crowd)]


def test_a_track_outvotes_one_odd_sample_but_may_change_its_action(tmp_path):
    folder, _ = embedded_project(tmp_path, labelled=8)
    ids = add_clip(folder, "long.mp4", samples=30)
    actions = ["run"] * 15 + ["sit"] * 15
    shown = {each: made_up(action, "park", each) for each, action in zip(ids, actions, strict=True)}
    write_embeddings(folder, shown | {ids[6]: made_up("fight", "park", ids[6])})
    published(folder)
    assert [proposals(folder)[each] for each in ids] == actions


def test_teaching_is_spread_over_tracks_and_starts_with_the_short_class(tmp_path):
    folder, truth = embedded_project(tmp_path, classes=("fight", "run"), clips=14, labelled=8)
    Project(tmp_path).add_class("sit")
    long = add_embedded(folder, "long.mp4", "puzzling", samples=40)
    sitting = [each for number in range(3) for each in add_embedded(folder, f"sit{number}.mp4", "sit")]
    page = published(folder).teaching(20)
    samples = read_samples(folder, ids=page)
    assert len(samples) == 20
    assert max(Counter(each.track_id for each in samples).values()) <= 2
    assert {each.state for each in samples} == {"proposed"}
    assert set(page[:4]) & set(sitting) and not set(page[:4]) & set(truth)
    assert set(page) & set(long)


def test_confident_proposals_come_by_class_and_surest_first(tmp_path):
    folder, truth = embedded_project(tmp_path, labelled=6)
    queues = published(folder).confident()
    assert len(queues) == 4
    for ids in queues.values():
        samples = {each.sample_id: each for each in read_samples(folder, ids=ids)}
        confidences = [samples[each].confidence for each in ids]
        assert len({truth[each] for each in ids}) == 1
        assert confidences == sorted(confidences, reverse=True) and confidences[-1] >= 0.8


def test_publishing_is_bounded_skips_what_is_unchanged_and_holds_a_page_still(tmp_path):
    folder, truth = embedded_project(tmp_path, classes=("run", "sit"))
    assistant = Assistant(folder, describe)
    assistant.learn()
    assert assistant.publish(limit=10) == len(truth) - 10
    assert len(proposals(folder)) == 10
    assistant.publish()
    revision = folder.db.revision()
    published(folder)
    assert folder.db.revision() == revision

    runs = [each for each, action in truth.items() if action == "run"]
    Project(tmp_path).label("other", runs[:18])
    assistant.learn()
    assistant.publish(held=runs[18:21])
    assert [proposals(folder)[each] for each in runs[18:]] == ["run"] * 3 + ["other"] * 3


def test_it_follows_samples_and_classes_that_come_and_go(tmp_path):
    folder, _ = embedded_project(tmp_path, labelled=0)
    assistant, project = published(folder), Project(tmp_path)
    new, waiting = add_embedded(folder, "new.mp4", "run"), add_clip(folder, "waiting.mp4")
    project.remove_videos("sit0.mp4", "sit1.mp4")
    project.label("unsure", new[0])
    settings = folder.settings_path.read_text()
    start = settings.index('[[classes]]\nname = "shoot"')
    folder.settings_path.write_text(settings[:start] + settings[settings.index("[[classes]]", start + 1) :])
    lesson = assistant.learn()
    assistant.publish()
    assert lesson.samples == 93 and "3 samples with no embedding" in lesson.lacks[-1]
    assert [proposals(folder).get(each) for each in new] == [None, "run", "run"]
    assert "shoot" not in [each.name for each in project.classes()]

    write_embeddings(folder, {each: direction(each) for each in waiting})
    assert assistant.embed(0).left == 0
    assert assistant.learn().samples == 96


def test_the_random_check_scores_what_was_proposed_at_the_draw(tmp_path):
    folder, truth = embedded_project(tmp_path)
    project = Project(tmp_path)
    assert read_check(folder) is None
    with pytest.raises(CurateError, match="no proposals"):
        draw_check(folder)
    published(folder)
    shown, drawn = proposals(folder), draw_check(folder, 20, random.Random(0))
    project.label("other", drawn[:4])
    project.label("rejected", drawn[4])
    assert read_check(folder).share is None and read_check(folder).checked == 5
    # Learning meanwhile changes the proposals, and must not change what they are scored as.
    published(folder)
    for sample_id in drawn[5:]:
        project.label(shown[sample_id], sample_id)
    estimate = read_check(folder)
    assert (estimate.right, estimate.share, estimate.proposals) == (15, 0.75, len(truth))
    assert estimate.interval == pytest.approx((0.531, 0.888), abs=0.001)


@pytest.mark.parametrize(("classes", "samples", "label"), [(["run"], 3, None), (["run"], 1, "run"), (None, 3, "run")])
def test_a_tiny_project_does_what_it_can_and_says_what_it_lacks(tmp_path, classes, samples, label):
    folder = new_folder(tmp_path, classes)
    assistant = Assistant(folder, describe)
    assert assistant.learn().basis == "nothing" and assistant.publish() == 0 and assistant.teaching() == []
    assert "no usable samples" in assistant.audit().lacks[0]
    ids = add_embedded(folder, "a.mp4", "run", label, samples=samples)
    assert "guesses" in assistant.learn().lacks[0]
    assistant.publish()
    assert len(proposals(folder)) == len(assistant.teaching()) == (0 if label else samples)
    assert assistant.similar(ids[:1])[0].sample_id == ids[0]
    assert len(assistant.matching("running")) == samples
    assert np.isfinite(assistant.map().points).all() and assistant.map().points.shape == (samples, 2)
    lacking = {lack.split()[1] for lack in assistant.audit().lacks}
    assert lacking == {"label", "duplicate", "outlier", "leak", "shortcut"}
