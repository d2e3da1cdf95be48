import logging
from types import SimpleNamespace

from curate_schemas import progress


def test_long_work_tells_its_time_left_to_the_log_and_to_a_page(monkeypatch, caplog):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(progress, "log", logging.getLogger("progress"))
    with caplog.at_level(logging.INFO), progress.progress("Exporting", 8) as advance:
        assert progress.work_under_way() == ["Exporting"]
        for clock.now in (6.0, 12.0):
            advance(1)
        assert progress.work_under_way() == caplog.messages == ["Exporting: 25%, about 36 s left"]
    assert progress.work_under_way() == []
