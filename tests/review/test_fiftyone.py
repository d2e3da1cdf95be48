"""FiftyOne's own grid, filters, editor and tags, in step with the wall and the catalog."""

from playwright.sync_api import expect

from curate.catalog.review_state import read_tags
from tests.browser import eventually, expect_on_wall, wait_until_saved, wall_ids


def filter_by(page, field, value):
    page.click(f"[data-cy=sidebar-field-arrow-enabled-{field}]")
    page.click(f'[data-cy="checkbox-{value}"]')


def test_the_wall_follows_a_filter_and_a_saved_view_that_other_reviewers_do_not_get(scene):
    recorded, game = scene.add("fight", 1), scene.add("shoot", 1, kind="game")
    page = scene.open(fiftyone=True)
    filter_by(page, "kind", "game")
    expect_on_wall(page, game)

    # The filter's checkbox has the focus, and the keys are still the wall's.
    page.keyboard.press("3")
    wait_until_saved(page)
    page.click("[data-cy=panel-tab-samples]")
    expect(page.locator("[data-cy=entry-counts]")).to_have_text("5 of 10 samples")
    expect(page.locator("[data-cy=tag-label]")).to_have_text(["run", "shoot", "shoot", "shoot", "shoot"])
    page.keyboard.press("4")
    page.click("[data-cy=panel-tab-curatewall]")
    expect_on_wall(page, game)
    assert scene.labels(game[:2]) == [("run", "reviewed"), ("shoot", "imported")]

    assert wall_ids(scene.open("bob")) == recorded
    page.click("[data-cy=saved-views-selection-container]")
    page.click("[data-cy=saved-views-create-new]")
    page.fill("[data-cy=saved-views-input-name]", "games")
    page.click("[data-cy=saved-views-btn-save]")
    page.wait_for_url("**?view=games")
    page.get_by_role("button", name="Clear FiftyOne's filter").click()
    expect(page.locator("[data-queue=all] .count")).to_have_text("10")
    page.click("[data-cy=saved-views-selection-container]")
    page.locator("#menu-").get_by_text("games").click()
    expect_on_wall(page, game)


def test_clips_play_in_the_grid_and_its_tags_and_editor_reach_the_catalog(scene):
    ids = scene.add("fight", 1, samples=2)
    page = scene.open(fiftyone=True)
    outside = []
    page.on("requestfinished", lambda sent: sent.url.startswith("http") and outside.append(sent.url))
    with page.expect_response("**/media?*") as clip:
        page.click("[data-cy=panel-tab-samples]")
    assert clip.value.headers["content-type"] == "video/mp4"

    page.click("[data-cy=action-tag-sample-labels]")
    page.click("[data-cy=tagger-switch-sample]")
    page.fill("[data-cy=sample-tag-input]", "dark")
    page.keyboard.press("Enter")
    with page.expect_response("**/tag"):
        page.get_by_text("Apply", exact=True).click()
    assert read_tags(scene.folder.db, ids) == {sample_id: ["dark"] for sample_id in ids}

    looker, pictures = page.locator("[data-cy=looker]").first, set()
    looker.hover()
    drawn = "canvas => canvas.toDataURL()"
    eventually(lambda: pictures.add(looker.locator("canvas").evaluate(drawn)) or len(pictures) > 3)
    looker.click()
    page.click("[data-cy=annotate]")
    page.click("[data-cy^=annotate-label-]")
    page.click("[data-cy=root_label_container] input")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("option", name="sit").click()
    assert scene.labels(ids) == [("sit", "reviewed"), ("fight", "imported")]
    assert [(event.who, event.via) for event in scene.project.labels()[-1:]] == [(scene.name(), "fiftyone")]
    assert eventually(lambda: outside) and all(url.startswith(scene.review.origin) for url in outside)
