import json
from itertools import count

import pytest

from curate.catalog.video_edits import remove_videos
from curate.catalog.videos import read_videos
from curate.project import Project
from curate.review.page import project_key
from tests.browser import Review, chromium, new_page, open_wall
from tests.catalogs import new_folder
from tests.review.projects import add_clips

_numbers = count()
# What these guard must hold every time.
NEVER_REPEATED = ("test_durability.py", "test_guard.py")


def pytest_itemcollected(item):
    """A script can press a key before the page has drawn what it is for. A second try is listed in the summary."""
    if item.path.name not in NEVER_REPEATED:
        item.add_marker(pytest.mark.flaky(reruns=1))


# Only one Playwright can run at a time, and tests elsewhere start their own.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    page, errors = new_page(browser), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.context.close()
    assert not errors


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One project and its review, which the tests share because FiftyOne takes seconds to start."""
    folder = new_folder(tmp_path_factory.mktemp("served"))
    with Review(folder.root) as review:
        yield folder, review


class Scene:
    """A test's own samples and reviewers in the shared project."""

    def __init__(self, browser, folder, review):
        self.browser, self.folder, self.review = browser, folder, review
        self.project = Project(folder.root)
        self.pages, self.errors = [], []
        self._number = next(_numbers)

    def add(self, label, clips, samples=5, **options):
        return add_clips(self.folder, f"clip{next(_numbers)}-", label, clips, samples, **options)

    def name(self, who="ann"):
        """Undo goes by name, so each test has its own."""
        return f"{who}{self._number}"

    def open(self, who="ann", *, fiftyone=False):
        page = new_page(self.browser)
        page.on("pageerror", lambda error: self.errors.append(error))
        key = f"curate:{project_key(self.folder)}:who"
        page.add_init_script(f"localStorage[{key!r}] ??= {json.dumps(self.name(who))!r}")
        self.pages.append(page)
        return open_wall(page, self.review.url, fiftyone=fiftyone)

    def labels(self, ids):
        """Each sample's class and state in the catalog, or its flag if it has one."""
        samples = {each.sample_id: (each.label, each.flag or each.state) for each in self.project.samples()}
        return [samples[sample_id] for sample_id in ids]

    def close(self):
        for page in self.pages:
            page.context.close()
        assert not self.errors


@pytest.fixture
def scene(browser, served):
    folder, review = served
    remove_videos(folder, [video.id for video in read_videos(folder)])
    settings = folder.settings_path.read_bytes()
    scene = Scene(browser, folder, review)
    yield scene
    folder.settings_path.write_bytes(settings)
    scene.close()
