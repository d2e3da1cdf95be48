"""Each action of a review, from the key or click until its result is on the page. `benchmarks.interfaces` runs this.

python -m benchmarks.browser_actions PROJECT RUN

Prints a line of JSON for each: its title, seconds, and the megabytes that the review's processes then hold.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.review import SETTLE_MS, patient_page, timed_key
from tests.browser import Review, chromium, wait_for_page, wall_ids


class Session:
    def __init__(self, page: Page, root: Path, title: str, *arguments: str) -> None:
        self.page = page
        with self.timed(title):
            started = time.perf_counter()
            self.review = Review(root, *arguments)
            page.goto(self.review.url, wait_until="commit")
            page.wait_for_function("() => window.stopwatch")
            page.evaluate("stopwatch.firstWall()")
        page.wait_for_selector(".curate-home .wall")
        self.tell(f"{title}, with FiftyOne's sidebar", time.perf_counter() - started)
        page.wait_for_timeout(SETTLE_MS)

    def tell(self, title: str, seconds: float) -> None:
        held = 0
        for process in (psutil.Process(self.review.process.pid), *self.review.descendants()):
            with suppress(psutil.Error):
                held += process.memory_info().rss
        print(json.dumps([title, seconds, held / 1e6]), flush=True)

    @contextmanager
    def timed(self, title: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.tell(title, time.perf_counter() - started)

    @contextmanager
    def new_wall(self, title: str) -> Iterator[None]:
        """Until other samples are playing."""
        before = wall_ids(self.page)
        with self.timed(title):
            yield
            shown = "[...document.querySelectorAll('.grid .tile[data-id]')].map(tile => tile.dataset.id).join()"
            self.page.wait_for_function(f"before => {shown} !== before.join()", arg=before)
            self.page.evaluate("stopwatch.firstWall()")
        wait_for_page(self.page)

    def click(self, name: str) -> None:
        # A real click first waits for the button to hold still, which is no part of the action.
        self.page.get_by_role("button", name=name, exact=True).dispatch_event("click")

    def until(self, title: str, button: str, selector: str) -> None:
        with self.timed(title):
            self.click(button)
            self.page.wait_for_function("selector => document.querySelector(selector)", arg=selector)

    def close(self) -> None:
        self.page.close()
        self.review.stop()


def label(session: Session) -> None:
    page = session.page
    session.tell("a class's key, until saved", timed_key(page, "keyToSaved", "2") / 1000)
    with session.timed("undo"), page.expect_response("**/curate/edits"):
        page.keyboard.press("z")
    session.tell("accept a page", timed_key(page, "pageTurn", "Enter") / 1000)
    with session.new_wall("another queue"):
        page.dispatch_event("[data-queue=poor]", "click")
    with session.timed("a closer look, until the source plays"):
        page.keyboard.press(" ")
        page.wait_for_function("() => document.querySelector('dialog video')?.currentTime > 0")
    page.get_by_label("Group").fill("scene 1")
    with session.timed("correct a video's group"), page.expect_response("**/curate/video"):
        page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    with session.timed("balance"), page.expect_response("**/curate/balance"):
        page.keyboard.press("b")
    page.keyboard.press("Escape")


def assist(session: Session) -> None:
    page = session.page
    with session.timed("the Assist drawer, until it has learned"):
        page.keyboard.press("a")
        page.get_by_text("Learned from").wait_for()
    with session.new_wall("more like this"):
        page.keyboard.press("m")
    for title, text in (("a sentence, the first", "a person falling"), ("a sentence, later ones", "someone runs")):
        page.get_by_label("Search", exact=True).fill(text)
        with session.new_wall(title):
            page.keyboard.press("Enter")
    with session.timed("the audit"), page.expect_response("**/curate/audit"):
        session.click("Run")
    with session.timed("the map, until it is computed"), page.expect_response("**/curate/map"):
        session.click("Map")


def versions(session: Session) -> None:
    session.until("Versions, with previews of augmentation", "Versions", ".previews img")
    session.page.get_by_label("Per class").fill("50")
    session.page.get_by_label("Copies").fill("0")
    session.until("make a version of 200", "Make version", "table.counts")
    session.page.wait_for_selector("dialog[aria-busy=false]")
    session.until("export it as videos", "Export", "dialog pre")
    session.page.keyboard.press("Escape")


def analyse(session: Session) -> None:
    with session.new_wall("a cell of the matrix"):
        session.click("run → run")
    session.until("Results", "Results", ".plot polyline")
    session.page.keyboard.press("Escape")
    with session.timed("why, the first"):
        session.page.keyboard.press("w")
        session.page.wait_for_function("() => document.querySelector('.neighbours .tile')")


if __name__ == "__main__":
    project, run = Path(sys.argv[1]), sys.argv[2]
    with chromium() as browser:
        with closing(Session(patient_page(browser), project, "`review`")) as plain:
            for actions in (label, versions, assist):
                actions(plain)
        # Made-up embeddings leave a run without mistakes to open on.
        opening = ("--run", run, "--confused", "fight:fight")
        with closing(Session(patient_page(browser), project, "`review --run`", *opening)) as of_run:
            analyse(of_run)
