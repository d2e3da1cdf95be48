import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from curate_schemas.errors import CurateError
from curate_schemas.filmstrip import read_frames
from curate_train.features.cache import FeatureCache


class FrameMeans:
    key, shape, streams = "means", (10, 3), 1

    def __init__(self, stop_after=None):
        self.calls, self.stop_after = 0, stop_after

    def load(self):
        pass

    def __call__(self, frames):
        if self.calls == self.stop_after:
            raise KeyboardInterrupt
        self.calls += 1
        return frames.mean(axis=(1, 2)).astype(np.float16)


def test_an_interrupted_fill_goes_on_and_computes_each_filmstrip_once(tiny_version):
    rows = tiny_version.manifest
    with pytest.raises(KeyboardInterrupt):
        FeatureCache(tiny_version.project, FrameMeans(stop_after=2)).fill(rows)
    extractor = FrameMeans()
    cache = FeatureCache(tiny_version.project, extractor)
    cache.fill(rows + rows)
    expected = [FrameMeans()(read_frames(tiny_version.project / row["path"])) for row in rows]
    assert np.array_equal(cache.read(rows), expected)
    assert extractor.calls == len(rows) - 2


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 130)], ids=["missing", "cut"])
def test_a_lost_file_is_computed_again(tiny_version, damage):
    cache = FeatureCache(tiny_version.project, FrameMeans())
    before = cache.read(tiny_version.manifest)
    damage(next((tiny_version.project / "cache" / "features").rglob("*.npy")))
    assert np.array_equal(cache.read(tiny_version.manifest), before)


def test_a_changed_filmstrip_is_not_cached_under_the_old_hash(tiny_version):
    first, second = tiny_version.manifest[:2]
    shutil.copy(tiny_version.project / second["path"], tiny_version.project / first["path"])
    cache = FeatureCache(tiny_version.project, FrameMeans())
    with pytest.raises(CurateError, match="has changed since"):
        cache.fill([first])
    assert cache.missing([first]) == [first]


def test_a_full_disk_is_reported_before_any_work(tiny_version, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000_000))
    extractor = FrameMeans()
    with pytest.raises(CurateError, match=r"0\.01 GB is free"):
        FeatureCache(tiny_version.project, extractor).fill(tiny_version.manifest)
    assert extractor.calls == 0
