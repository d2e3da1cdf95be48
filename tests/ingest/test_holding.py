"""Frames are held in memory to save decoding them again, which must not change any sample."""

from itertools import chain

import pytest

from curate import Project
from curate.ingest import jobs, scanning
from tests.footage.forms import write
from tests.ingest.clips import SIZE, frames

SHOT_BYTES = 24 * SIZE[0] * SIZE[1] * 3 // 2


@pytest.mark.parametrize(("held_shots", "readings"), [(0.5, 2), (2, 1)])
def test_a_film_too_large_to_hold_gives_the_same_samples(project, footage, tmp_path, monkeypatch, held_shots, readings):
    film = write(footage / "film.mp4", chain.from_iterable(map(frames, range(1, 5))), 24)
    project.ingest(film, detector="none")
    # The first cut falls amid fast motion.
    assert len({sample.track for sample in project.samples()}) == 4

    opened, open_reader = [], jobs.open_reader
    monkeypatch.setattr(jobs, "open_reader", lambda *given, **named: opened.append(1) or open_reader(*given, **named))
    monkeypatch.setattr(scanning, "HELD_BYTES", held_shots * SHOT_BYTES)
    monkeypatch.setattr(scanning, "HELD_AT_A_CUT_BYTES", SHOT_BYTES / 4)
    cramped = Project.init(tmp_path / "cramped")
    cramped.ingest(film, detector="none")
    assert (cramped.samples(), cramped.videos(), len(opened)) == (project.samples(), project.videos(), readings)
