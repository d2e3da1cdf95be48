"""The wall's keys, mouse and queues, in Chromium."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser import eventually, expect_on_wall, press, wait_for_page, wall_ids
from tests.review.projects import FILMSTRIP


def tile(page, sample_id):
    return page.locator(f'.grid .tile[data-id="{sample_id}"]')


def selected(page):
    return page.eval_on_selector_all(".tile[aria-selected=true]", "tiles => tiles.map(tile => tile.dataset.id)")


def moving_clips(page):
    """The boxes of the clips that are wholly in sight, once screenshots have shown each of them change."""
    boxes = page.eval_on_selector_all(".grid .clip", "clips => clips.map(clip => clip.getBoundingClientRect())")
    boxes = [(box["left"], box["top"], box["right"], box["bottom"]) for box in boxes]
    first = Image.open(io.BytesIO(page.screenshot()))

    def all_changed():
        later = Image.open(io.BytesIO(page.screenshot()))
        return all(first.crop(box) != later.crop(box) for box in boxes)

    eventually(all_changed)
    # Each fills its own box: just inside the corners is the filmstrip's background.
    corners = [point for x1, y1, x2, y2 in boxes for point in ((x1 + 3, y1 + 3), (x2 - 3, y2 - 3))]
    background = Image.open(io.BytesIO(FILMSTRIP)).getpixel((3, 3))
    assert np.abs(np.array([first.getpixel(point)[:3] for point in corners]) - background).max() < 12
    return [box for box in boxes if box[2] <= first.width and box[3] <= first.height]


def test_a_page_is_checked_with_one_key_and_two_actions_for_each_correction(scene):
    ids = scene.add("fight", 12)
    page = scene.open()
    assert wall_ids(page) == ids[:48]
    assert len(moving_clips(page)) == 48

    tile(page, ids[20]).click()
    press(page, "3", "Enter")

    assert wall_ids(page) == ids[48:]
    accepted = [("fight", "reviewed")]
    assert scene.labels(ids) == accepted * 20 + [("run", "reviewed")] + accepted * 27 + [("fight", "imported")] * 12
    assert [(event.who, event.via) for event in scene.project.labels()[-48:-46]] == [
        (scene.name(), "key"),
        (scene.name(), "page accept"),
    ]
    expect(page.locator(".progress")).to_have_text("48 of 60 checked")


def test_keys_label_and_move_on_while_the_page_holds_still(scene):
    ids = scene.add(None, 2)
    page = scene.open()
    press(page, "1", "0", "x", "u", "ArrowRight", "4")
    decided = [("fight", "reviewed"), ("other", "reviewed"), ("", "rejected"), ("", "unsure")]
    assert scene.labels(ids[:6]) == [*decided, ("", "unlabelled"), ("sit", "reviewed")]
    expect(page.locator("[data-queue=unlabelled] .count")).to_have_text("5")
    assert wall_ids(page) == ids

    press(page, "Enter")
    assert scene.labels(ids).count(("", "unlabelled")) == 5
    for queue, members in {"rejected": ids[2:3], "unsure": ids[3:4], "unlabelled": ids[4:5] + ids[6:]}.items():
        page.click(f"[data-queue={queue}]")
        expect_on_wall(page, members)
    page.get_by_label("One class").select_option(label="sit (0 of 1 left)")
    expect_on_wall(page, ids[5:6])


def test_a_key_after_the_last_tile_labels_nothing(scene):
    ids = scene.add(None, 1, samples=2)
    press(scene.open(), "1", "1", "2")
    assert scene.labels(ids) == [("fight", "reviewed")] * 2


def test_ranges_and_tracks_are_selected_and_labelled_by_mouse(scene):
    ids = scene.add(None, 10)
    page = scene.open()
    press(page, "Shift+ArrowRight", "Shift+ArrowRight")
    assert selected(page) == ids[:3]
    tile(page, ids[4]).click()
    tile(page, ids[6]).click(modifiers=["Shift"])
    tile(page, ids[9]).click(modifiers=["Control"])
    assert selected(page) == [*ids[4:7], ids[9]]
    tile(page, ids[13]).drag_to(tile(page, ids[16]))
    assert selected(page) == ids[13:17]
    page.locator(".decisions").get_by_role("button", name="shoot").click()
    assert selected(page) == [ids[17]]

    # This track goes on past the end of the page.
    tile(page, ids[46]).click()
    page.get_by_role("button", name="Track").click()
    expect(page.get_by_role("status")).to_contain_text("2 not on this page")
    press(page, "3")
    labelled = {sample_id: label for sample_id, (label, _) in zip(ids, scene.labels(ids), strict=True) if label}
    assert labelled == dict.fromkeys(ids[13:17], "shoot") | dict.fromkeys(ids[46:], "run")


def test_a_class_key_straight_after_the_track_s_key_labels_the_track(scene):
    ids = scene.add(None, 2)
    page, held = scene.open(), []
    page.route("**/curate/track", lambda route: held.append(route))
    press(page, "ArrowRight", "t", "3", "4")
    eventually(lambda: page.wait_for_timeout(1) or held)[0].continue_()
    expect(tile(page, ids[5])).to_have_text("sit✓")
    assert [label for label, _ in scene.labels(ids[:7])] == ["", "run", "run", "run", "run", "sit", ""]


def test_undo_returns_to_the_page_and_redo_follows_a_reload(scene):
    ids = scene.add("sit", 12)
    page = scene.open()
    press(page, "Enter")
    press(page, "z")
    expect_on_wall(page, ids[:48])
    assert scene.labels(ids) == [("sit", "imported")] * 60

    page.reload()
    wait_for_page(page)
    press(page, "y")
    assert scene.labels(ids[:48]) == [("sit", "reviewed")] * 48
    press(page, "y")
    expect(page.get_by_role("status")).to_have_text("There is nothing to redo.")


def test_a_clip_that_could_not_be_shown_is_not_accepted(scene):
    ids = scene.add("run", 1)
    next(scene.folder.root.glob(f"samples/*/{ids[1]}.jpg")).unlink()
    press(scene.open(), "Enter")
    assert [state for _, state in scene.labels(ids)] == ["reviewed", "imported", "reviewed", "reviewed", "reviewed"]


def test_size_and_speed_can_be_changed(scene):
    ids = scene.add(None, 10)
    page = scene.open()
    width = tile(page, ids[0]).bounding_box()["width"]
    (projector,) = page.workers
    projector.evaluate("() => { const set = setInterval; setInterval = (tick, ms) => set(tick, (self.frameMs = ms)) }")
    press(page, "<", "+")
    assert wall_ids(page) == ids[:24]
    assert tile(page, ids[0]).bounding_box()["width"] > width
    assert round(projector.evaluate("frameMs")) == round(2 * 1000 / 12)
    assert len(moving_clips(page)) == 24


def test_two_reviewers_get_different_pages_and_see_each_other(scene):
    ids = scene.add("fight", 30)
    ann, bob = scene.open("ann"), scene.open("bob")
    assert (wall_ids(ann), wall_ids(bob)) == (ids[:48], ids[48:96])
    press(ann, "]")
    assert (wall_ids(ann), wall_ids(bob)) == (ids[96:144], ids[48:96])
    expect(ann.locator(".who")).to_contain_text(scene.name("bob"))

    # Going back is the one way to meet: Bob's next page is the one that Ann passed over.
    press(bob, "]")
    press(ann, "[")
    press(ann, "2")
    expect(tile(bob, ids[0])).to_have_text("shoot✓")
    press(bob, "ArrowRight", "3")
    press(ann, "z")
    assert scene.labels(ids[:2]) == [("fight", "imported"), ("run", "reviewed")]
    assert [event.who for event in scene.project.labels()[-3:]] == [scene.name(who) for who in ("ann", "bob", "ann")]


def test_accepting_a_page_leaves_what_someone_decided_since_it_was_drawn(scene):
    ids = scene.add("fight", 1)
    page = scene.open()
    page.route("**/curate/pulse", lambda route: route.abort())
    scene.project.label("run", ids[0], who="bob")
    page.keyboard.press("Enter")
    page.unroute("**/curate/pulse")
    press(page)
    assert scene.labels(ids[:2]) == [("run", "reviewed"), ("fight", "reviewed")]


def test_samples_ingested_meanwhile_fill_an_empty_wall_but_never_shift_a_page(scene):
    page = scene.open()
    expect(page.locator(".empty")).to_contain_text("No samples yet")
    first = scene.add(None, 1)
    expect_on_wall(page, first)
    later = scene.add(None, 1)
    expect(page.locator("[data-queue=all] .count")).to_have_text("10")
    assert wall_ids(page) == first
    press(page, "]")
    assert wall_ids(page) == later


def test_with_many_classes_one_is_picked_by_typing(scene):
    for name in ("climb", "dive", "jump", "kick", "push", "wave hands", "walk"):
        scene.project.add_class(name)
    ids = scene.add(None, 1)
    page = scene.open()
    page.keyboard.press("/")
    page.keyboard.type("wal")
    press(page, "Enter")
    assert scene.labels(ids[:2]) == [("walk", "reviewed"), ("", "unlabelled")]


def test_the_balance_counts_against_a_target_and_classes_are_edited_there(scene):
    settings = scene.folder.settings_path
    settings.write_text(settings.read_text().replace("target = ", "# ").replace('"shoot"', '"shoot"\ntarget = 1750', 1))
    ids = scene.add("shoot", 4)
    page = scene.open()
    press(page, "b")
    expect(page.locator(".balance-row", has_text="shoot")).to_contain_text("20 of 1,750, 4 groups")

    def submit(action, **fields):
        form = page.locator("form", has=page.get_by_role("button", name=action))
        for name, value in fields.items():
            control = form.locator(f"[name={name}]")
            control.select_option(value) if control.locator("option").count() else control.fill(value)
        with page.expect_response("**/curate/class"):
            form.get_by_role("button").click()
        page.wait_for_selector("dialog[aria-busy=false]")

    page.get_by_role("button", name="Edit classes").click()
    submit("Add", name="sit")
    expect(page.get_by_role("alert")).to_contain_text("There is already a class 'sit'")
    submit("Add", name="aim")
    expect(page.locator("dialog.classes p").first).to_contain_text("aim")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    press(page, "5")
    expect(tile(page, ids[0])).to_have_text("aim✓")
    page.get_by_role("button", name="Edit classes").click()
    submit("Rename", name="aim", to="point")
    expect(tile(page, ids[0])).to_have_text("point✓")
    page.once("dialog", lambda dialog: dialog.accept())
    submit("Merge", name="point", to="other")
    expect(tile(page, ids[0])).to_have_text("other✓")
    assert scene.labels(ids[:1]) == [("other", "reviewed")]
