"""A real `curate review` and a real Chromium, for tests and benchmarks."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, since FiftyOne takes its time on a busy machine. No test waits this long unless it is failing.
PATIENCE_S = 40


class Review:
    """`curate review ARGUMENTS` on a project, in a process of its own."""

    def __init__(self, root, *arguments, port=0, env=None):
        command = [sys.executable, "-m", "curate", "--project", str(root), "review", "--no-browser"]
        self.process = subprocess.Popen(
            [*command, "--port", str(port), *arguments], stdout=subprocess.PIPE, text=True, env=env
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://"), f"the review ended with {self.process.wait()}"
        parts = urlsplit(self.url)
        self.origin, self.port, self.token = f"http://{parts.netloc}", parts.port, parts.query.removeprefix("token=")

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, word):
        """The process, started by this review, that has `word` in its command: "mongod" or "curate.review.mirror"."""

        def find():
            for process in psutil.Process(self.process.pid).children():
                with suppress(psutil.Error):
                    command = process.cmdline()
                    if command and command[0] != "/bin/sh" and any(part.endswith(word) for part in command):
                        return process
            return None

        return eventually(find)

    def stop(self, how=signal.SIGINT):
        """Returns the exit code, once nothing that the review started is left."""
        if self.process.poll() is None:
            started = self.descendants()
            self.process.send_signal(how)
            self.process.wait(PATIENCE_S)
            eventually(lambda: not any(map(is_running, started)))
        self.process.stdout.close()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def eventually(check):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, size=(1440, 900)):
    """A page with storage and cookies of its own, as in another person's browser."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]})
    context.set_default_timeout(PATIENCE_S * 1000)
    return context.new_page()


def open_wall(page, url, *, fiftyone=True):
    """Without `fiftyone` its scripts are withheld, which saves seconds where only the wall matters."""
    if not fiftyone:
        page.route("**/assets/**", lambda route: route.abort())
    page.goto(url, wait_until="commit")
    wait_for_page(page)
    if fiftyone:
        page.wait_for_selector(".curate-home .wall")
    return page


def wait_for_page(page):
    page.wait_for_selector(".wall[aria-busy=false]")


def wait_until_saved(page):
    page.wait_for_selector(".status[data-status=saved]")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    wait_for_page(page)
    wait_until_saved(page)


def wall_ids(page):
    return page.eval_on_selector_all(".grid .tile[data-id]", "tiles => tiles.map(tile => tile.dataset.id)")


def expect_on_wall(page, sample_ids):
    """Waits until the wall shows exactly these samples, in any order, and takes keys again."""
    eventually(lambda: page.wait_for_timeout(1) or set(wall_ids(page)) == set(sample_ids))
    page.wait_for_selector(".wall[aria-busy=false]", state="attached")


def click_cell(page, label, predicted):
    """A cell of the confusion matrix beside the wall."""
    page.get_by_role("button", name=f"{label} → {predicted}", exact=True).click()
