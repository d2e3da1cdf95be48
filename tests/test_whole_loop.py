"""From video files to the clips behind a confusion, with the real detector, mongod and Chromium, offline."""

import csv
from collections import Counter, defaultdict

from curate.demo.footage import Clip, write_clip
from tests.browser import Review, chromium, click_cell, expect_on_wall, new_page, open_wall, wait_until_saved, wall_ids
from tests.commands import curate, listed
from tests.faults.offline import fetched_elsewhere, watch_network


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_ingest_review_split_train_and_open_a_confusion(tmp_path, monkeypatch):
    curate(tmp_path, "doctor", "--fetch")
    network = watch_network(monkeypatch, tmp_path)
    footage, root = tmp_path / "footage", tmp_path / "project"
    for actor in range(5):
        for index, action in enumerate(("fight", "run")):
            write_clip(Clip(action, actor, 2 * actor + index, duration_s=1.3), footage / action / f"actor{actor}.mp4")
        # Every actor also has a run among the fights, so no model can be right about all of val.
        write_clip(Clip("run", actor, 20 + actor, duration_s=1.3), footage / "fight" / f"actor{actor}-wrong.mp4")
    curate(tmp_path, "init", root, "--classes", "fight,run")
    curate(root, "ingest", footage, "--group", r"(actor\d)", "--kind", "game")
    assert len({row["video"] for row in listed(root, "samples") if row["state"] == "imported"}) >= 13

    with chromium() as browser:
        with Review(root) as review:
            page = open_wall(new_page(browser), review.url, fiftyone=False)
            first = wall_ids(page)[0]
            page.keyboard.press("2")
            wait_until_saved(page)
        reviewed = [(row["sample_id"], row["label"]) for row in listed(root, "samples") if row["state"] == "reviewed"]
        assert reviewed == [(first, "run")]

        curate(root, "suggest")
        curate(root, "split")
        curate(root, "export", "v1", tmp_path / "out")
        manifest = rows(root / "versions/v1/manifest.csv")
        assert any(row["parent_id"] for row in manifest)
        splits, counts = defaultdict(set), Counter((row["split"], row["label"]) for row in manifest)
        for row in manifest:
            splits[row["group"]].add(row["split"])
        assert all(len(each) == 1 for each in splits.values())
        assert all(counts[split, "fight"] == counts[split, "run"] > 0 for split in ("train", "val", "test"))

        curate(root, "train", "vgg16-features", "--name", "first", "--epochs", 4)
        cells = defaultdict(list)
        for row in rows(root / "runs/first/predictions.csv"):
            if row["split"] == "val":
                cells[row["label"], row["predicted"]].append(row["sample_id"])
        confusion = max(("fight", "run"), ("run", "fight"), key=lambda cell: len(cells[cell]))
        assert 0 < len(cells[confusion]) < sum(map(len, cells.values()))
        with Review(root, "--run", "first") as review:
            page = new_page(browser)
            elsewhere = fetched_elsewhere(page, review.origin)
            open_wall(page, review.url)
            click_cell(page, *confusion)
            expect_on_wall(page, cells[confusion])
            page.click("[data-cy=panel-tab-samples]")
            page.wait_for_selector("[data-cy=tag-label]")
    assert not elsewhere()
    assert "curate.review.mirror" in network.watched() and not network.attempts()
