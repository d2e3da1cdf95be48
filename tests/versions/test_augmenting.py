from collections import Counter
from typing import get_args

import numpy as np
import pytest

from curate.samples.augmenting import augment
from curate.versions.copies import preview_copies
from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_schemas.version import read_version
from curate_schemas.versioning import Augmentation, Effect
from tests.versions.filling import fill, split

NOTHING = dict.fromkeys(get_args(Effect), 0.0)
STILL = np.tile(np.random.default_rng(0).integers(0, 255, (200, 145, 3), np.uint8), (10, 1, 1, 1))


@pytest.mark.parametrize("effect", get_args(Effect))
def test_one_draw_serves_all_ten_frames(effect):
    strength = {"shift": 0.2, "scale": 0.2, "rotate": 10}.get(effect, 1)
    copy = augment(STILL, Augmentation(**NOTHING | {effect: strength}), seed=1)
    assert (copy.shape, copy.dtype) == (STILL.shape, STILL.dtype)
    assert (copy != STILL).any()
    assert (copy == copy[0]).all()


def test_with_every_effect_off_nothing_changes():
    assert (augment(STILL, Augmentation(**NOTHING), seed=1) == STILL).all()


def test_a_seed_repeats_and_effects_are_drawn_independently():
    settings = Augmentation(**NOTHING | {"flip": 0.5, "occlusion": 0.5})
    outcomes = set()
    for seed in range(24):
        copy = augment(STILL, settings, seed)
        assert (copy == augment(STILL, settings, seed)).all()
        same, mirrored = (copy == STILL).mean(), (copy == STILL[:, :, ::-1]).mean()
        outcomes.add((mirrored > same, max(same, mirrored) < 1))
    assert len(outcomes) == 4


def test_a_rare_class_is_topped_up_and_copies_say_nothing_of_the_class(folder, project):
    fill(folder, {"fight": 10, "run": 4}, samples=2, pictures=True)
    version = read_version(project.root, project.split().version)
    counts = Counter((row["label"], bool(row["parent_id"])) for row in version.rows("train"))
    assert list(counts.values()) == [4] * 4
    assert not any(row["parent_id"] for row in version.rows("val") + version.rows("test"))
    taught = {row["parent_id"] or row["sample_id"] for row in version.rows("train") if row["label"] == "fight"}
    assert len(taught) == 8


def test_a_class_can_opt_out_and_the_preview_is_what_a_version_gets(folder, project):
    fill(folder, {"fight": 3, "run": 3}, samples=1, pictures=True)
    text = folder.settings_path.read_text().replace("flip = 0.5", "flip = 1")
    folder.settings_path.write_text(text.replace("skip = {}", 'skip = {Run = ["flip"]}'))
    samples = {sample.sample_id: sample for sample in project.samples()}
    copies = [row for row in split(project, augment=2).manifest if row["parent_id"]]
    assert len(copies) == 4
    for row in copies:
        first = read_frames(project.root / row["path"])[0].astype(int)
        assert (first[:, 73:].sum() > first[:, :72].sum()) == (row["label"] == "fight")
        previews = preview_copies(folder, samples[row["parent_id"]], folder.settings.augmentation, 2)
        assert (project.root / row["path"]).read_bytes() in previews

    folder.settings_path.write_text(text.replace("skip = {}", 'skip = {walk = ["flip"]}'))
    with pytest.raises(CurateError, match="'walk', which is not a class"):
        split(project, augment=1)
