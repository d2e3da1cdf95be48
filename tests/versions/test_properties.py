"""The rules of splitting, over generated catalogs."""

import itertools
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.catalog.groups import Merge, add_merges, regroup
from curate.catalog.samples import Sample
from curate.catalog.videos import read_videos
from curate.project import Project
from curate.versions.assigning import Deal, assign_groups
from curate.versions.balancing import select, spread
from curate.versions.dealing import Uncovered
from curate.versions.leaks import find_leaks
from curate.versions.options import Request
from curate_schemas.versioning import Augmentation, Splitting
from curate_schemas.words import SPLITS
from tests.catalogs import add_clip, new_folder
from tests.versions.filling import fill, least_deviation, skewed_deal, split, splits_of

clips = st.lists(
    st.tuples(st.sampled_from(["fight", "run"]), st.integers(1, 5), st.none() | st.sampled_from("abcd")), max_size=8
)
pairs = st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), max_size=3)


@settings(max_examples=15)
@given(st.lists(st.tuples(clips, pairs, st.integers(0, 9)), min_size=2, max_size=3))
def test_as_a_project_grows_nothing_is_on_two_sides_and_nothing_seen_becomes_unseen(rounds):
    with tempfile.TemporaryDirectory() as root:
        folder, project = new_folder(Path(root)), Project(root)
        exposure, copies = {}, []
        for number, (new, merged, seed) in enumerate(rounds):
            fill(folder, {"fight": 3, "run": 3}, prefix=str(number))
            for index, (label, samples, group) in enumerate(new):
                add_clip(folder, f"{number}-{index}.mp4", label, samples=samples, group=group)
            videos = [video.id for video in read_videos(folder)]
            copies += [(videos[one % len(videos)], videos[other % len(videos)]) for one, other in merged]
            add_merges(folder.db, [Merge(*pair, "copy") for pair in copies])
            regroup(folder)
            try:
                version = split(project, seed=seed, balance="none")
            except Uncovered:
                assert copies
                continue
            assert all(len(places) == 1 for places in splits_of(version).values())
            now = {video: SPLITS.index(*places) for video, places in splits_of(version, "video_hash").items()}
            assert all(now[one] == now[other] for one, other in copies)
            assert all(now[video] <= before for video, before in exposure.items())
            exposure = now


@settings(max_examples=60)
@given(st.integers(0, 10_000))
def test_a_class_is_missing_only_if_no_assignment_avoids_it(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(1, 30, (6, 3)) * (rng.random((6, 3)) < 0.7) + np.eye(6, 3)
    allowed = (rng.random((6, 3)) < 0.5) | np.eye(3, dtype=bool)[rng.integers(0, 3, 6)]
    deal = Deal(classes, classes, np.array([0.7, 0.15, 0.15]), allowed, np.ones((3, 3), bool))
    places = assign_groups(deal, rng)
    every = itertools.product(*map(np.flatnonzero, allowed))
    assert allowed[np.arange(6), places].all()
    assert deal.missing(places).any() == all(deal.missing(np.array(each)).any() for each in every)


@pytest.mark.parametrize(("groups", "classes"), [(14, 3), (30, 4)])
@pytest.mark.parametrize("seed", range(5))
def test_small_skewed_cases_reach_the_optimum(seed, groups, classes):
    deal = skewed_deal(seed, groups, classes)
    best = least_deviation(deal)
    assert deal.worst_deviation(assign_groups(deal, np.random.default_rng(0))) == pytest.approx(best, abs=1e-3)


def samples_of(label, group_sizes):
    blank = Sample._make([""] * len(Sample._fields))
    return [
        blank._replace(sample_id=f"{label} {group} {index}", label=label, group=f"{label} {group}", start_s=index)
        for group, size in enumerate(group_sizes)
        for index in range(size)
    ]


group_sizes = st.lists(st.integers(1, 30), min_size=1, max_size=6)


@given(group_sizes, st.integers(0, 100))
def test_trimming_takes_from_the_largest_groups_first(sizes, count):
    kept = spread(samples_of("run", sizes), count, seed=0)
    counts = Counter(sample.group for sample in kept)
    assert len(set(kept)) == len(kept) == min(count, sum(sizes))
    for group, size in enumerate(sizes):
        assert counts[f"run {group}"] >= min(size, max(counts.values(), default=0) - 1)


def test_trimming_is_even_in_time():
    assert [sample.start_s for sample in spread(samples_of("run", [100]), 5, seed=0)] == [10, 30, 50, 70, 90]


@given(
    st.lists(group_sizes, min_size=2, max_size=4), st.integers(0, 3), st.integers(0, 3), st.none() | st.integers(3, 300)
)
def test_every_class_has_the_same_size_and_share_of_copies_within_the_limit(classes, copies, top_up, per_class):
    train = [sample for label, sizes in enumerate(classes) for sample in samples_of(str(label), sizes)]
    request = Request(Splitting(), Augmentation(copies=copies, top_up=top_up), per_class=per_class)
    selection = select({"train": train, "val": [], "test": []}, request)
    originals = Counter(sample.label for sample in selection.chosen["train"])
    augmented = Counter(copy.parent.label for copy in selection.copies)
    assert len({(originals[str(label)], augmented[str(label)]) for label in range(len(classes))}) == 1
    assert len(set(selection.copies)) == len(selection.copies)
    assert all(copy.number <= max(copies, top_up) for copy in selection.copies)
    if per_class is None:
        rarest, commonest = min(map(sum, classes)), max(map(sum, classes))
        assert originals["0"] == rarest or copies
        assert originals["0"] + augmented["0"] == min(commonest * (1 + copies), rarest * (1 + max(copies, top_up)))


def row(sample_id, split_name, **columns):
    own = dict.fromkeys(("sample_id", "group", "video", "video_hash"), sample_id)
    return own | {"split": split_name, "parent_id": "", "start_s": 0, "end_s": 1} | columns


@pytest.mark.parametrize(
    ("other", "copies", "leak"),
    [
        (row("b", "test", group="a"), [], "group a"),
        (row("b", "test"), [("a", "b")], "are copies"),
        (row("b", "test", video_hash="a", start_s=0.5), [], "two sides at 0.5 s"),
        (row("b", "val", parent_id="c"), [], "augmented copy b is in val"),
        (row("b", "test", parent_id="a"), [], "sample a is in test and train"),
    ],
)
def test_the_check_finds_each_kind_of_leak(other, copies, leak):
    assert any(leak in found for found in find_leaks([row("a", "train"), other], copies, leaky=False))
