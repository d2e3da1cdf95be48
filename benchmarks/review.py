"""The review wall beside stock FiftyOne on the same samples, in Chromium.

Run it from the repository's root: python -m benchmarks.review PROJECT WORK [--samples 7000 70000] [--learning]
PROJECT lends its filmstrips. WORK keeps the large projects, which take minutes to build, for the next run.
With --learning it times only the wall, while proposals are learned and written behind it.
"""

import argparse
import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.review_projects import CLASSES, STOCK_DATASET, build, build_embedded, stock_environment
from curate.catalog.folder import CATALOG_FILE, ProjectFolder
from tests.browser import Review, chromium, new_page, wait_until_saved

STOPWATCH = Path(__file__).with_suffix(".js")
PAGE = 48
KEYED_PAGES = 3
TURNS = 30
STOCK_RELABELS = 5
# A quick reviewer's pace. Both vary, so that a key is not tied to one phase of the animation or the pulse.
BETWEEN_KEYS_MS = (100, 200)
ON_A_PAGE_MS = (500, 900)
SETTLE_MS = 3000
PATIENCE_MS = 300_000

STOCK_LAUNCH = """
import sys, fiftyone as fo
session = fo.launch_app(fo.load_dataset(sys.argv[1]), port=int(sys.argv[2]), remote=True)
print("launched", flush=True)
sys.stdin.read()
session.close()
"""


def patient_page(browser: Browser) -> Page:
    page = new_page(browser)
    page.set_default_timeout(PATIENCE_MS)
    page.add_init_script(path=STOPWATCH)
    return page


def timed_key(page: Page, stopwatch: str, key: str) -> float:
    page.evaluate(f"stopwatch.{stopwatch}()")
    page.keyboard.press(key)
    return page.evaluate("timedMs")


def spread(times_ms: Sequence[float]) -> str:
    return f"median {np.median(times_ms):.0f} ms, p95 {np.percentile(times_ms, 95):.0f} ms, of {len(times_ms)}"


def launch_wall(page: Page, root: Path) -> tuple[Review, float, float]:
    """The review, and the seconds until its wall moves and until FiftyOne stands around it."""
    started = time.perf_counter()
    review = Review(root)
    page.goto(review.url, wait_until="commit")
    page.wait_for_function("() => window.stopwatch")
    page.evaluate("stopwatch.firstWall()")
    moving_s = time.perf_counter() - started
    page.wait_for_selector(".curate-home .wall")
    return review, moving_s, time.perf_counter() - started


def work_through_pages(page: Page, root: Path) -> float:
    """Label the first pages key by key, and accept the rest. Returns the p95 from key to saved in milliseconds."""
    pace, keys, turns = random.Random(0), [], []
    page.wait_for_timeout(SETTLE_MS)
    for turn in range(TURNS):
        for _ in range(PAGE if turn < KEYED_PAGES else 0):
            page.wait_for_timeout(pace.uniform(*BETWEEN_KEYS_MS))
            keys.append(timed_key(page, "keyToSaved", pace.choice("1234")))
        page.wait_for_timeout(pace.uniform(*ON_A_PAGE_MS))
        turns.append(timed_key(page, "pageTurn", "Enter"))
    wait_until_saved(page)
    checked = ProjectFolder(root).db.value("SELECT count(*) FROM samples WHERE state = 'reviewed'")
    print(f"  wall, key to saved: {spread(keys)}")
    print(f"  wall, Enter to the next page moving: {spread(turns)}")
    print(f"  wall, {len(keys)} class keys and {TURNS} Enters left {checked} of {TURNS * PAGE} samples reviewed")
    return float(np.percentile(keys, 95))


def time_wall(browser: Browser, root: Path) -> tuple[float, float]:
    """Returns the second launch in seconds, and the p95 from key to saved in milliseconds."""
    shutil.rmtree(root / "cache", ignore_errors=True)
    for launch in ("first", "second"):
        with closing(patient_page(browser)) as page:
            review, moving_s, whole_s = launch_wall(page, root)
            print(f"  wall, {launch} launch: moving after {moving_s:.1f} s, FiftyOne around it after {whole_s:.1f} s")
            with review:
                if launch == "second":
                    key_ms = work_through_pages(page, root)
    return moving_s, key_ms


def time_learning(browser: Browser, root: Path) -> None:
    """The keys are random, so each lesson overturns many proposals: the most writing that a review can cause."""
    with closing(patient_page(browser)) as page, launch_wall(page, root)[0]:
        page.keyboard.press("a")
        page.click("[data-list=teaching]")
        page.keyboard.press("a")
        page.wait_for_selector("[data-queue=teaching][aria-pressed=true]")
        work_through_pages(page, root)


def stock_relabel(page: Page, place: int) -> float:
    """Milliseconds from a click on a sample in the grid until its new label is saved."""
    tile = page.locator("[data-cy=looker]").nth(place)
    wanted = next(name for name in CLASSES if name not in tile.locator("[data-cy=tag-label]").inner_text())
    started = time.perf_counter()
    tile.click()
    if place == 0:
        # FiftyOne remembers this tab.
        page.click("[data-cy=annotate]")
    page.click("[data-cy^=annotate-label-]")
    page.click("[data-cy=root_label_container] input")
    with page.expect_response(lambda response: response.request.method == "PATCH" and response.ok):
        page.get_by_role("option", name=wanted).click()
    taken_ms = 1000 * (time.perf_counter() - started)
    page.locator("#modal > div").first.click(position={"x": 2, "y": 2})
    page.wait_for_selector("[data-cy=modal]", state="detached")
    page.wait_for_timeout(1000)
    return taken_ms


def time_stock(browser: Browser, work: Path) -> tuple[float, float]:
    """Returns the seconds until `launch_app` returns, with mongod already running, and the median relabel."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with stock_environment(work) as environment, closing(patient_page(browser)) as page:
        page.add_init_script("localStorage['fiftyone-enterprise-tooltip-seen'] = 'true'")
        # Its fonts come from another host, and without a network the page would wait for them.
        page.route(lambda url: url.startswith("https:"), lambda route: route.abort())
        time.sleep(SETTLE_MS / 1000)
        started = time.perf_counter()
        command = [sys.executable, "-c", STOCK_LAUNCH, STOCK_DATASET, str(port)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as app:
            next(line for line in app.stdout if line.strip() == b"launched")
            launch_s = time.perf_counter() - started
            page.goto(f"http://localhost:{port}", wait_until="commit")
            page.wait_for_selector("[data-cy=looker] canvas[canvas-loaded=true]")
            shown_s = time.perf_counter() - started
            print(f"  stock: launch_app returns after {launch_s:.1f} s, the first still after {shown_s:.1f} s")
            page.wait_for_timeout(SETTLE_MS)
            # The first relabel loads the editor, and is left out.
            relabels = [stock_relabel(page, place) for place in range(1 + STOCK_RELABELS)][1:]
            page.close()
            app.communicate()
    print(f"  stock, click to saved, four actions: {spread(relabels)}")
    return launch_s, float(np.median(relabels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--samples", type=int, nargs="+", default=[7000, 70000])
    parser.add_argument("--learning", action="store_true")
    asked = parser.parse_args()
    for samples in asked.samples:
        work = asked.work.resolve() / f"{samples}{'-embedded' if asked.learning else ''}"
        catalog, untouched = work / "project" / CATALOG_FILE, work / CATALOG_FILE
        if not untouched.exists():
            (build_embedded if asked.learning else build)(asked.project, work, samples)
            shutil.copy(catalog, untouched)
        shutil.copy(untouched, catalog)
        print(f"{samples:,} samples")
        with chromium() as browser:
            if asked.learning:
                time_learning(browser, work / "project")
                continue
            wall_s, key_ms = time_wall(browser, work / "project")
            stock_s, relabel_ms = time_stock(browser, work)
        print(f"  the wall's p95 key is {relabel_ms / key_ms:.0f}x as fast as a median stock relabel")
        print(f"  the wall moves after {wall_s / stock_s:.2f} of the time of launch_app")


if __name__ == "__main__":
    main()
