"""A run's mistakes in the browser: corrected, compared and explained."""

import psutil
import pytest
from playwright.sync_api import expect

from curate.project import Project
from curate.versions.making import make_version
from tests.browser import Review, click_cell, expect_on_wall, open_wall, wait_until_saved, wall_ids
from tests.review.projects import add_guessing_run, labelled_project


def cell(page, label, predicted):
    return page.get_by_role("button", name=f"{label} → {predicted}", exact=True)


def ids_of(predictions, wanted):
    ranked = sorted(predictions, key=lambda row: -row["confidence"])
    return [row["sample_id"] for row in ranked if row["split"] == "val" and wanted(row)]


def test_the_matrix_follows_corrections_and_says_so(page, tmp_path):
    folder = labelled_project(tmp_path, clips=20, unlabelled=0)
    make_version(folder, {"augment": 0})
    predictions = add_guessing_run(folder)
    taken, runs = (
        ids_of(predictions, lambda row, label=label: (row["label"], row["predicted"]) == (label, "run"))
        for label in ("fight", "run")
    )
    metrics = (tmp_path / "runs" / "first" / "metrics.json").read_bytes()
    with Review(tmp_path, "--run", "first") as review:
        open_wall(page, review.url, fiftyone=False)
        click_cell(page, "fight", "run")
        expect_on_wall(page, taken)
        assert wall_ids(page) == taken
        expect(page.locator(".account")).to_contain_text(f"{len(taken)} of 15 'fight' samples")
        expect(page.locator(".corrected")).to_have_count(0)

        for key in "30x":
            page.keyboard.press(key)
        wait_until_saved(page)
        expect(page.locator(".corrected")).to_contain_text("Using corrected labels: 2 changed, 1 taken out")
        expect(cell(page, "fight", "run")).to_have_text(str(len(taken) - 3))
        expect(cell(page, "other", "run")).to_have_text("1")
        assert wall_ids(page) == taken
        click_cell(page, "run", "run")
        expect_on_wall(page, [*runs, taken[0]])

        page.get_by_label("Using corrected labels").click()
        expect(cell(page, "fight", "run")).to_have_text(str(len(taken)))
        click_cell(page, "fight", "run")
        expect_on_wall(page, taken)

        Project(tmp_path).rename_class("run", "jog")
        expect(page.locator(".opinion").first).to_contain_text("→ jog")
        expect(cell(page, "fight", "jog")).to_have_text(str(len(taken)))

        # These files hold no model.
        page.keyboard.press("w")
        expect(page.locator(".probability").first).to_contain_text("jog")
        expect(page.locator("dialog .dialog-body .error")).to_contain_text("model")
    assert {event.via for event in Project(tmp_path).labels()[-3:]} == {"error view"}
    assert (tmp_path / "runs" / "first" / "metrics.json").read_bytes() == metrics


def test_what_only_one_of_two_runs_gets_right_is_opened_and_a_leaky_split_is_marked(page, tmp_path):
    folder = labelled_project(tmp_path, clips=20, unlabelled=0)
    make_version(folder, {"augment": 0, "leaky": True})
    first, second = (
        set(ids_of(add_guessing_run(folder, name, shift), lambda row: row["label"] == row["predicted"]))
        for shift, name in enumerate(("first", "second"))
    )
    with Review(tmp_path, "--run", "second", "--against", "first") as review:
        open_wall(page, review.url, fiftyone=False)
        assert set(wall_ids(page)) == first - second != set()
        expect(page.locator(".grid .opinion.rival")).to_have_count(len(first - second))
        page.get_by_role("button", name="Only second is right").click()
        expect_on_wall(page, second - first)
        expect(page.get_by_text("Leaky split")).to_be_visible()
    with Review(tmp_path) as review:
        expect(open_wall(page, review.url, fiftyone=False).get_by_text("Leaky split")).to_be_visible()


def test_a_real_model_s_results_are_shown_and_its_mistake_is_explained(page, tmp_path):
    make_version(labelled_project(tmp_path, clips=3, unlabelled=0), {"augment": 0, "per_class": 3})
    (run,) = Project(tmp_path).train("scratch", name="real", epochs=2)
    with Review(tmp_path, "--run", "real") as review:
        open_wall(page, review.url, fiftyone=False)
        page.get_by_role("button", name="Results").click()
        val = page.locator("dialog tr", has=page.get_by_role("cell", name="val", exact=True))
        expect(val.locator("b")).to_have_text(f"{run.metrics.val.balanced_accuracy:.0%}")
        expect(page.locator(".plot polyline:not(.marked)")).to_have_count(4)
        for name in (*run.metrics.val.by_kind, *run.metrics.val.by_group, *run.metrics.val.by_quality):
            expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()
        report = page.request.get(f"{review.origin}/curate/report")
        assert report.body() == run.report.read_bytes() and "sandbox" in report.headers["content-security-policy"]
        page.keyboard.press("Escape")

        mistake = next(row for row in run.predictions if row["sample_id"] == wall_ids(page)[0])
        page.keyboard.press("w")
        expect(page.locator(".probability").first).to_have_text(f"{mistake['predicted']}{mistake['confidence']:.0%}")
        expect(page.get_by_text(f"Where it saw {mistake['predicted']}")).to_be_visible()
        assert page.locator(".strip").get_attribute("src").startswith("data:image/jpeg")
        belief = page.locator(".plot polyline").first.get_attribute("points").split()
        assert float(belief[-1].split(",")[1]) == pytest.approx(100 - 100 * mistake["confidence"], abs=1)
        nearest = page.eval_on_selector_all(".neighbours .tile", "tiles => tiles.map(tile => tile.dataset.key)")
        assert [(run.samples[each]["split"], run.samples[each]["label"]) for each in nearest] == [
            ("train", mistake["label"]),
            ("train", mistake["predicted"]),
        ]
        page.keyboard.press("0")
        expect(page.locator("dialog .caption").first).to_have_text("other✓")
        model = review.child("curate.review.explaining")
    assert not psutil.pid_exists(model.pid)
