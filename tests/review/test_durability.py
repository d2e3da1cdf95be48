"""Nothing acknowledged is lost, whatever is killed or deleted."""

import random
import signal
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from curate.catalog.review_state import read_tags
from curate.project import Project
from curate.review.mirror.documents import object_id
from curate.review.page import project_key
from tests.browser import Review, eventually, is_running, new_page, open_wall, wait_for_page, wait_until_saved, wall_ids
from tests.catalogs import new_folder
from tests.review.client import client_of, filtered_ids, operate
from tests.review.projects import CLASSES, add_clips


def typed_labels(project):
    return [(event.sample_id, event.label) for event in project.labels() if event.via == "key"]


def type_at_random(page, keys, rng):
    """Label along the page and back to its start, again and again. Returns what was typed, in order."""
    ids, typed = wall_ids(page), []
    for step in range(keys):
        if step % len(ids) == 0:
            page.locator(".grid .tile").first.dispatch_event("pointerdown")
            page.dispatch_event("body", "pointerup")
        place = rng.randrange(len(CLASSES))
        page.keyboard.press(str(place + 1))
        typed.append((ids[step % len(ids)], CLASSES[place]))
    return typed


def test_a_thousand_rapid_keys_outlast_the_death_of_mongod_and_of_the_server(browser, tmp_path):
    add_clips(new_folder(tmp_path), "street", None, 10)
    project, page, rng = Project(tmp_path), new_page(browser), random.Random(0)
    with Review(tmp_path) as first:
        open_wall(page, first.url)
        typed = type_at_random(page, 400, rng)
        first.child("mongod").kill()
        typed += type_at_random(page, 400, rng)
        wait_until_saved(page)
        assert typed_labels(project) == typed
        with client_of(first) as client:
            assert set(filtered_ids(client, {"label.label": ["run"]})) == {
                sample_id for sample_id, label in dict(typed).items() if label == "run"
            }

        # The server applies these, and dies before the page hears of it.
        page.route("**/curate/edits", lambda route: (route.fetch(), route.abort()))
        typed += type_at_random(page, 100, rng)
        eventually(lambda: page.wait_for_timeout(1) or len(typed_labels(project)) > 800)
        page.unroute_all(behavior="wait")
        page.route("**/curate/edits", lambda route: route.abort())
        assert first.stop(signal.SIGKILL) == -signal.SIGKILL
        page.unroute_all()

    typed += type_at_random(page, 100, rng)
    expect(page.locator(".alert.error")).to_contain_text("200 unsaved edits")
    expect(page.locator(".grid .tile[data-saved=true]")).to_have_count(0)
    saved = typed_labels(project)
    assert saved == typed[: len(saved)]

    with Review(tmp_path, port=first.port) as second:
        expect(page.locator(".alert.error")).to_contain_text("started again")
        page.once("dialog", lambda dialog: dialog.accept())
        page.goto(second.url)
        wait_for_page(page)
        wait_until_saved(page)
        assert typed_labels(project) == typed

        page.keyboard.press("z")
        eventually(lambda: project.labels()[-1].state == "withdrawn")
        assert project.labels()[-1].sample_id == typed[-1][0]
    page.context.close()


def test_an_edit_for_another_project_or_sample_changes_nothing(scene):
    ids = scene.add("fight", 1)
    edits = [
        {"number": 1, "who": "ann", "action": "label", "decisions": [[ids[0], 2], ["unknown", 2]]},
        {"number": 2, "who": "ann", "action": "label", "decisions": [[ids[1], 999]]},
        {"number": 3, "who": "ann", "action": "label", "decisions": [[ids[2], 2]]},
    ]
    with client_of(scene.review) as client:
        body = {"project": "another", "sender": scene.name(), "edits": edits}
        assert client.post("/curate/edits", json=body).status_code == 409
        assert client.post("/curate/edits", content=b"{").status_code == 422
        answer = client.post("/curate/edits", json=body | {"project": project_key(scene.folder)}).json()
    assert ["refused" in outcome for outcome in answer["outcomes"]] == [True, True, False]
    assert [label for label, _ in scene.labels(ids[:3])] == ["fight", "fight", "shoot"]


@pytest.mark.parametrize("mishap", ["deleted", "damaged"])
def test_tags_views_and_labels_made_in_fiftyone_outlast_its_cache(tmp_path, mishap):
    folder = new_folder(tmp_path)
    fights, runs = add_clips(folder, "fight", "fight", 1), add_clips(folder, "run", "run", 1)
    tagged = [str(object_id(fights[0]))]
    stage = {"_cls": "fiftyone.core.stages.Select", "kwargs": [["sample_ids", tagged], ["ordered", False]]}
    with Review(tmp_path) as review, client_of(review) as client, ExitStack() as opened:
        tagging = {"dataset": "curate", "sample_ids": tagged, "changes": {"dark": True}}
        client.post("/tag", json=tagging).raise_for_status()
        saving = """mutation($v: BSONArray) { createSavedView(
            subscription: "", session: null, viewName: "one", datasetName: "curate", viewStages: $v, form: {}
        ) { name } }"""
        assert "errors" not in client.post("/graphql", json={"query": saving, "variables": {"v": [stage]}}).json()
        renames = [{"current": ["run"], "new": "sit"}, {"current": ["fight"], "new": "no such class"}]
        operate(client, "@voxel51/operators/edit_field_values", path="label.label", map=renames).raise_for_status()
        assert filtered_ids(client, {"label.label": ["fight"]}) == fights
        if mishap == "deleted":
            fiftyone = review.child("curate.review.mirror")
            folder.cache.rename(tmp_path / "bin")
            eventually(lambda: not is_running(fiftyone))
        else:
            review.stop(signal.SIGKILL)
            (folder.cache / "review" / "mongodb" / "WiredTiger.wt").write_bytes(b"damaged")
            client = opened.enter_context(client_of(opened.enter_context(Review(tmp_path))))
        assert read_tags(folder.db, fights) == {fights[0]: ["dark"]}
        assert filtered_ids(client, {"tags": ["dark"]}) == fights[:1]
        assert filtered_ids(client, {"label.label": ["sit"], "state": ["reviewed"]}) == runs
        asking = '{ savedViews(datasetName: "curate") { name stageDicts } }'
        (view,) = client.post("/graphql", json={"query": asking}).json()["data"]["savedViews"]
        assert (view["name"], filtered_ids(client, stages=view["stageDicts"])) == ("one", fights[:1])
