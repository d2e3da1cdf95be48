"""From a run's mistakes to their clips, and versions made in the browser."""

import json

import pytest
from playwright.sync_api import expect

from curate.catalog.class_edits import add_class, rename_class
from curate.catalog.samples import read_samples
from curate.review.focus import Focus
from curate.review.mirror.documents import object_id
from curate.review.subject import read_subject
from curate.versions.making import make_version
from curate_schemas.errors import CurateError
from curate_schemas.version import read_version
from tests.browser import (
    Review,
    click_cell,
    eventually,
    expect_on_wall,
    new_page,
    open_wall,
    wait_until_saved,
    wall_ids,
)
from tests.review.client import client_of, filtered_ids
from tests.review.projects import add_guessing_run, labelled_project


@pytest.fixture
def trained(tmp_path):
    folder = labelled_project(tmp_path, unlabelled=1)
    make_version(folder, {"augment": 1})
    rows = sorted(add_guessing_run(folder), key=lambda row: -row["confidence"])
    known = {sample.sample_id for sample in read_samples(folder)}

    def cell(label, predicted, split="val"):
        wanted = [
            row["sample_id"]
            for row in rows
            if (row["split"], row["label"], row["predicted"]) == (split, label, predicted)
        ]
        assert wanted
        return [sample_id for sample_id in wanted if sample_id in known]

    return folder, cell


def test_a_confusion_opens_exactly_its_clips_from_the_command_and_from_both_matrices(browser, trained):
    folder, cell = trained
    with Review(folder.root, "--run", "first", "--confused", "fight:run") as review:
        page = open_wall(new_page(browser), review.url)
        assert wall_ids(page) == cell("fight", "run")
        expect(page.locator(".opinion").first).to_contain_text("→ run")
        page.keyboard.press("3")
        wait_until_saved(page)
        page.click("[data-cy=panel-tab-samples]")
        expect(page.locator("[data-cy=tag-prediction]")).to_have_text(["run"] * len(cell("fight", "run")))

        page.click("[data-cy^=panel-tab-model_evaluation]")
        page.locator(".MuiCard-root").get_by_text("run_first_val").click()
        page.get_by_text("Confusion Matrices").click()
        plot = page.locator(".js-plotly-plot", has=page.locator(".hm")).locator(".nsewdrag")
        views = []
        page.on("response", lambda response: "setView" in (response.request.post_data or "") and views.append(response))

        def click_until_heard():
            """Plotly drops a click that comes while it is drawing."""
            box = plot.bounding_box()
            if box:
                # The second row and first column, of four classes and FiftyOne's "(none)".
                plot.click(position={"x": 0.1 * box["width"], "y": 0.3 * box["height"]}, delay=100)
            page.wait_for_timeout(2000)
            return views

        eventually(click_until_heard)
        page.click("[data-cy=panel-tab-curatewall]")
        expect_on_wall(page, cell("shoot", "fight"))

        page.get_by_role("button", name="train", exact=True).click()
        expect_on_wall(page, cell("fight", "run", "train"))
        expect(page.get_by_role("button", name="sit → run", exact=True)).to_have_text(
            str(len(cell("sit", "run", "train")))
        )
        click_cell(page, "sit", "run")
        expect_on_wall(page, cell("sit", "run", "train"))
        page.context.close()

        samples = read_samples(folder)
        with client_of(review) as client:
            for field, value in {"state": "reviewed", "kind": "game", "group": "run3"}.items():
                wanted = {each.sample_id for each in samples if getattr(each, field) == value}
                assert wanted and set(filtered_ids(client, {field: [value]})) == wanted
            assert filtered_ids(client, {"video": ["sit2.mp4"]}) == [s.sample_id for s in samples if "sit2" in s.video]
            test = {row["sample_id"] for row in read_version(folder.root).rows("test")}
            assert set(filtered_ids(client, {"split": ["test"]})) == test
            lasso = {"fiftyone.core.stages.Select": {"sample_ids": [str(object_id(each)) for each in test]}}
            assert set(filtered_ids(client, extended=lasso)) == test


def test_a_confusion_follows_the_split_and_a_renamed_class(trained):
    folder, cell = trained
    rename_class(folder, "fight", "a:brawl")
    for confused in ("fight:run", "a:brawl:run"):
        focus = Focus(folder, read_subject(folder, {"run": "first", "confused": confused, "split": "train"}))
        assert set(focus.picked(focus.subject.pick, focus.verdicts)) == set(cell("fight", "run", "train"))

    empty = Focus(folder, read_subject(folder, {"run": "first", "confused": "other:run"}))
    assert focus.why_empty() == "" and "No val sample of other was taken for run" in empty.why_empty()

    for options, message in [
        ({"run": "second"}, "There is no run 'second'"),
        ({"confused": "fight:run"}, "Add --run with one of first"),
        ({"run": "first", "confused": "fight"}, "LABEL:PREDICTION"),
        ({"run": "first", "confused": "sit:rum"}, "Did you mean 'run'"),
        ({"run": "first", "version": "v2"}, "was trained on v1"),
        ({"against": "first"}, "--against needs a run"),
        ({"run": "first", "against": "first"}, "against itself"),
        ({"split": "dev"}, "There is no split 'dev'"),
        ({"group": "nobody"}, "no group 'nobody'"),
        ({"video": "none.mp4"}, "no video 'none.mp4'"),
    ]:
        with pytest.raises(CurateError, match=message):
            read_subject(folder, options)


def test_a_run_from_a_project_with_other_class_ids_keeps_its_classes(trained):
    folder, _ = trained
    path = folder.root / "runs" / "first" / "run.json"
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"class_ids": {"fight": 3, "shoot": 2, "run": 1, "sit": 40}}))
    rename_class(folder, "shoot", "aim")
    add_class(folder, "shoot")
    names = Focus(folder, read_subject(folder, {"run": "first"})).run_classes
    assert names == {"fight": "fight", "shoot": "aim", "run": "run", "sit": "sit"}


def test_copies_stand_beside_their_parent_and_a_version_is_made_and_exported(browser, trained):
    folder, _ = trained
    copy = next(row for row in read_version(folder.root).manifest if row["parent_id"])
    with Review(folder.root, "--version", "v1", "--group", copy["group"]) as review:
        page = open_wall(new_page(browser), review.url, fiftyone=False)
        assert set(wall_ids(page)) == {each.sample_id for each in read_samples(folder) if each.group == copy["group"]}
        beside = page.locator(f'.tile[data-id="{copy["parent_id"]}"] + .copy .clip').get_attribute("data-url")
        assert page.request.get(review.origin + beside).body() == (folder.root / copy["path"]).read_bytes()

        page.get_by_role("button", name="Versions").click()
        expect(page.locator(".previews img")).to_have_count(8)
        page.get_by_label("Labels").select_option("reviewed")
        page.get_by_role("button", name="Make version").click()
        expect(page.locator(".refusal")).not_to_be_empty()
        page.get_by_label("Labels").select_option("all")
        page.get_by_label("Train, val, test").fill("50,25,25")
        page.get_by_role("button", name="Count first").click()
        expect(page.get_by_text("v2 would hold")).to_be_visible()
        assert not (folder.root / "versions" / "v2").exists()
        page.get_by_role("button", name="Make version").click()
        expect(page.get_by_text("Made v2")).to_be_visible()
        page.get_by_label("Format").select_option("npy")
        page.get_by_role("button", name="Export").click()
        expect(page.get_by_text("Exported")).to_be_visible()
        page.context.close()
    assert read_version(folder.root).record.split.ratios == (50, 25, 25)
    assert list((folder.root / "exports" / "v2-npy").rglob("*.npy"))
