"""The commands of docs/walk.md, as they stand there, on generated footage."""

import os
import re
import shlex
from pathlib import Path

from curate import Project
from curate.demo.footage import Clip, write_clip
from curate.demo.scenery import PLACES
from tests.browser import Review, chromium, new_page, open_wall, press, wall_ids
from tests.commands import curate

WALK = Path(__file__).parents[1] / "docs" / "walk.md"
ACTORS = ("anna", "ben", "cleo", "dev")


def test_the_walk_leads_to_a_wrong_label_and_mends_it(tmp_path):
    for number, actor in enumerate(ACTORS):
        for take, (folder, action) in enumerate([("fight", "fight"), ("run", "run"), ("run", "run"), ("fight", "run")]):
            # An actor stays in one place, which therefore tells nothing of the class.
            clip = Clip(action, number, len(PLACES) * (4 * number + take) + number, duration_s=0.9)
            write_clip(clip, tmp_path / "footage" / folder / f"{actor}_{take}.mp4")
    write_clip(Clip("run", 5, 0, duration_s=1), tmp_path / "new.mp4")

    here, said, mended = tmp_path, {}, []
    for line in "".join(re.findall(r"```sh\n(.*?)```", WALK.read_text(), re.DOTALL)).splitlines():
        match [re.sub("^~", os.fspath(tmp_path), word) for word in shlex.split(line)]:
            case ["cd", folder]:
                here /= folder
            case ["curate", "review", *options]:
                with chromium() as browser, Review(here, *options) as review:
                    page = open_wall(new_page(browser), review.url, fiftyone=False)
                    assert wall_ids(page)
                    if "--confused" in options:
                        mended = wall_ids(page)
                        press(page, "Control+a", "2")
            case ["curate", *arguments]:
                said[arguments[0]] = curate(here, *arguments, cwd=here).stdout
            case _:
                raise AssertionError(f"The test cannot run: {line}")

    project = Project(here)
    assert any(sample.video.endswith("_3.mp4") for sample in project.samples() if sample.sample_id in mended)
    assert {change.sample_id for change in project.diff("v1", "v2").relabelled} == set(mended)
    assert "_3.mp4" in said["audit"] and "fight taken for run" in said["compare"]
    assert ",run," in (here / "predictions/second/timeline.csv").read_text()
    assert list((tmp_path / "fight-or-run").rglob("*.npy"))
