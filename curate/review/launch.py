"""`curate review`: serve a project to browsers until interrupted."""

import time
from contextlib import closing, suppress
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.review.address import listen
from curate.review.assistance import Assistance
from curate.review.backstage import Backstage
from curate.review.focus import Focus
from curate.review.mongod import find_mongod
from curate.review.options import ReviewOptions
from curate.review.relay import Relay
from curate.review.routes import review_app
from curate.review.server import guarded, open_browser, print_line
from curate.review.subject import read_subject
from curate.review.wall import Wall
from curate_schemas.files import scratch_folder
from curate_schemas.progress import log

TEND_EVERY_S = 0.2
# The path of a Unix socket ends at about 104 bytes, which a project's folder or $TMPDIR may pass.
SOCKETS = Path("/tmp/curate")


def review(folder: ProjectFolder, options: ReviewOptions) -> None:
    """Prints the URL once the wall answers. Ctrl-C is the ordinary way to end it."""
    focus = Focus(folder, read_subject(folder, options))
    listener, address = listen(options.get("host"), options.get("port"))
    with (
        listener,
        folder.exclusively("review"),
        scratch_folder(SOCKETS, mode=0o700) as sockets,
        closing(Backstage(folder, focus.subject, find_mongod(), sockets)) as backstage,
    ):
        wall = Wall(focus, address.shared)
        assistance = Assistance(wall)
        app = review_app(wall, assistance, Relay(backstage.address))
        with (
            closing(wall.explainer),
            closing(assistance),
            guarded(app, listener, address) as url,
            suppress(KeyboardInterrupt),
        ):
            if address.shared:
                log.info("Anyone with this address can see and edit the project, and the traffic is not encrypted.")
            log.info("Reviewing %s. Ctrl-C ends it.", folder.root)
            options.get("announce", print_line)(url)
            if options.get("browser", True):
                open_browser(url)
            assistance.resume()
            if note := focus.why_empty():
                log.info("%s", note)
            while True:
                backstage.tend()
                time.sleep(TEND_EVERY_S)
