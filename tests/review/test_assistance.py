"""Proposals, search, the map and the audit on the wall. The embeddings are made up."""

import numpy as np
from playwright.sync_api import expect

from curate.assist.assistant import Assistant
from curate.assist.sentences import embed_sentences
from curate.catalog.classes import read_classes
from curate.catalog.proposals import write_suggestions
from curate.catalog.samples import filmstrip_path
from curate.project import Project
from curate_train.features.embedding import COLUMNS
from tests.assist.projects import CLASSES, add_embedded, direction, embedded_project, write_embeddings
from tests.browser import (
    Review,
    eventually,
    expect_on_wall,
    open_wall,
    press,
    wait_for_page,
    wall_ids,
)
from tests.catalogs import add_clip
from tests.review.client import client_of
from tests.review.projects import FILMSTRIP

PICTURED = {"filmstrip": lambda sample_id: FILMSTRIP + sample_id.encode()}


def open_list(page, name):
    page.click(f"[data-list={name}]")
    expect(page.locator(f"[data-queue={name}]")).to_have_attribute("aria-pressed", "true")
    wait_for_page(page)
    return wall_ids(page)


def test_proposals_follow_the_review_and_are_labels_only_once_accepted(page, tmp_path):
    folder, truth = embedded_project(tmp_path, clips=10, labelled=4, **PICTURED)
    walkers = [add_embedded(folder, f"walk{n}.mp4", "walk", **PICTURED) for n in range(6)]
    truth |= {sample_id: "other" for clip in walkers for sample_id in clip}
    project = Project(tmp_path)

    def samples(state):
        return {each.sample_id: each.label for each in project.samples() if each.state == state}

    with Review(tmp_path) as review:
        open_wall(page, review.url, fiftyone=False)
        eventually(lambda: len(samples("proposed")) == len(truth) - len(samples("imported")))
        assert "other" not in map(samples("proposed").get, walkers[-1])
        project.label("other", [sample_id for clip in walkers[:4] for sample_id in clip])
        eventually(lambda: set(map(samples("proposed").get, walkers[-1])) == {"other"})

        press(page, "a")
        assert set(open_list(page, "teaching")) <= samples("proposed").keys()
        shown = open_list(page, "confident")
        assert len({truth[each] for each in shown}) == 1 and not samples("reviewed").keys() & shown
        press(page, "Enter")
        assert [samples("reviewed")[each] for each in shown] == [truth[each] for each in shown]
        assert project.labels()[-1].via == "proposal"

        page.get_by_role("button", name="Check some at random").click()
        expect(page.locator("[data-queue=check]")).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".estimate")).to_contain_text("Answer the other 48")
        press(page, "x", "x", "Enter")
        expect(page.locator(".estimate")).to_contain_text("46 of 48 random proposals were right")


def test_a_proposal_does_not_appear_on_the_page_that_is_about_to_be_turned(scene):
    ids = scene.add(None, 1)
    page = scene.open()
    places = [(each.track_id, each.start_s, each.end_s) for each in scene.project.samples()]
    write_suggestions(scene.folder.db, dict.fromkeys(places, (1, 0.9)))
    expect(page.locator("[data-queue=proposed] .count")).to_have_text("5")
    press(page, "Enter")
    assert scene.labels(ids) == [("fight", "proposed")] * 5


def test_a_proposal_that_is_withdrawn_as_it_is_accepted_becomes_a_label(scene):
    ids, fight = scene.add(None, 1, samples=1), read_classes(scene.folder).named("fight").id
    places = [(each.track_id, each.start_s, each.end_s) for each in scene.project.samples()]
    write_suggestions(scene.folder.db, dict.fromkeys(places, (fight, 0.9)))
    page = scene.open()

    def withdraw(route):
        write_suggestions(scene.folder.db, dict.fromkeys(places))
        route.continue_()

    page.route("**/curate/edits", withdraw)
    press(page, "Enter")
    assert scene.labels(ids) == [("fight", "reviewed")]


def test_samples_that_were_decoded_ahead_come_first_unless_they_are_answered(scene):
    ids = scene.add(None, 2)
    scene.project.label("run", ids[9])
    with client_of(scene.review) as client:
        visitor = {"project": client.post("/curate/opening").json()["project"], "browser": "test", "who": "test"}
        asked = visitor | {"queue": "unlabelled", "size": 3, "passed": [ids[7]], "ready": ids[:5:-1]}
        assert client.post("/curate/upcoming", json=asked).json() == {"upcoming": [ids[8], ids[6], ids[0]]}


def test_search_the_audit_and_the_map_land_on_the_wall(page, tmp_path):
    folder, truth = embedded_project(tmp_path, clips=10, labelled=10, samples=2, **PICTURED)
    wrong = add_embedded(folder, "wrong.mp4", "run", "sit", **PICTURED)
    for name in ("monday", "tuesday", "wednesday"):
        add_embedded(folder, name, "shoot", "shoot", scene="hall", group=name, **PICTURED)
    dancer = add_clip(folder, "dancer.mp4", samples=1, **PICTURED)
    dancing = direction("dancer")
    dancing[COLUMNS["video"]] = embed_sentences(["a person dancing"])[0]
    write_embeddings(folder, {dancer[0]: dancing})
    bad, *new = add_clip(folder, "new.mp4", **PICTURED)
    (tmp_path / filmstrip_path(bad)).write_bytes(b"not a picture")
    project = Project(tmp_path)
    with Review(tmp_path) as review:
        open_wall(page, review.url)
        query = wall_ids(page)[0]
        press(page, "m")
        expect(page.locator(".chip")).to_contain_text("more like this")
        expect_on_wall(page, [match.sample_id for match in Assistant(folder).similar([query])][:48])
        assert wall_ids(page)[0] == query and {truth[each] for each in wall_ids(page)[:6]} == {CLASSES[0]}

        press(page, "a")
        page.get_by_role("button", name="Embed 3 samples").click()
        expect(page.locator(".assist .error")).to_contain_text(bad)
        eventually(lambda: {each.state for each in project.samples() if each.sample_id in new} == {"proposed"})
        page.get_by_label("Search").fill("a person dancing")
        page.keyboard.press("Enter")
        expect(page.locator(".grid .tile").first).to_have_attribute("data-id", dancer[0])

        page.get_by_role("button", name="Run", exact=True).click()
        assert set(open_list(page, "audit-label")) == set(wrong)
        expect(page.locator(".grid .opinion")).to_have_text(["run?"] * 3)
        press(page, "Control+a", "3")
        assert [(event.label, event.via) for event in project.labels()[-3:]] == [("run", "audit")] * 3
        # The second leak names a group that the first merge has taken away.
        leaks = page.locator(".finding", has_text="day and")
        for merged in (1, 2):
            leaks.get_by_role("button", name="Merge the groups").first.click()
            expect(leaks.get_by_text("Merged as")).to_have_count(merged)
        assert len({video.group for video in project.videos() if video.video.endswith("day")}) == 1

        page.get_by_role("button", name="Map", exact=True).click()
        page.get_by_text("Drag to lasso").wait_for()
        page.get_by_text("95 points").wait_for()
        lassos = []
        page.on("response", lambda response: response.url.endswith("/lasso-stage") and lassos.append(response))

        def draw_until_heard():
            """The plot drops a lasso that comes while it is still being laid out."""
            box = page.locator("#root canvas").last.bounding_box()
            corners = np.array([(0.01, 0.1), (0.5, 0.1), (0.5, 0.9), (0.01, 0.9), (0.01, 0.11)])
            start, *rest = (corners * (box["width"], box["height"]) + (box["x"], box["y"])).tolist()
            page.mouse.move(*start)
            page.mouse.down()
            for corner in rest:
                page.mouse.move(*corner, steps=3)
            page.mouse.up()
            page.wait_for_timeout(2000)
            return lassos

        caught = eventually(draw_until_heard)[-1].json()["count"]
        assert 0 < caught < 95
        expect(page.locator("[data-queue=all] .count")).to_have_text(str(caught))
