"""`curate review`: serve a project to browsers until interrupted."""

import asyncio
import logging
import secrets
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from hypercorn.asyncio import serve
from hypercorn.config import Config

from curate.catalog.folder import ProjectFolder
from curate.review.address import listen
from curate.review.backstage import Backstage
from curate.review.focus import Focus, read_subject
from curate.review.guard import Guard
from curate.review.mongod import find_mongod
from curate.review.options import ReviewOptions
from curate.review.relay import Relay
from curate.review.routes import review_app
from curate.review.wall import Wall
from curate_schemas.progress import log

TEND_EVERY_S = 0.2
# The path of a Unix socket ends at about 104 bytes, which a project's folder or $TMPDIR may pass.
SOCKETS_PARENT = "/tmp"


def review(folder: ProjectFolder, options: ReviewOptions) -> None:
    """Prints the URL once the wall answers. Ctrl-C is the ordinary way to end it."""
    focus = Focus(folder, read_subject(folder, options))
    listener, address = listen(options.get("host"), options.get("port"))
    with (
        listener,
        folder.exclusively("review"),
        tempfile.TemporaryDirectory(prefix="curate-", dir=SOCKETS_PARENT) as sockets,
        closing(Backstage(folder, focus.subject, find_mongod(), Path(sockets))) as backstage,
    ):
        token = secrets.token_urlsafe(24)
        wall = Wall(focus, address.shared)
        app = Guard(review_app(wall, Relay(backstage.address)), address, token)
        with closing(wall.explainer), _serving(app, listener), suppress(KeyboardInterrupt):
            if address.shared:
                log.info("Anyone with this address can see and edit the project, and the traffic is not encrypted.")
            log.info("Reviewing %s. Ctrl-C ends it.", folder.root)
            options.get("announce", _print_line)(address.url(token))
            if options.get("browser", True):
                # Some browsers' launchers return only when the browser closes.
                threading.Thread(target=webbrowser.open, args=[address.url(token)], daemon=True).start()
            while True:
                backstage.tend()
                time.sleep(TEND_EVERY_S)


def _print_line(url: str) -> None:
    print(url, flush=True)


@contextmanager
def _serving(app: Any, listener: socket.socket) -> Iterator[None]:
    """The server runs in a thread, which leaves Ctrl-C to the caller's."""
    config = Config()
    config.bind = [f"fd://{listener.dup().detach()}"]
    config.errorlog = logging.getLogger("curate.review.server")
    config.errorlog.setLevel(logging.WARNING)
    config.graceful_timeout = 0.2
    config.keep_alive_timeout = 120
    config.keep_alive_max_requests = 1_000_000
    stopping = threading.Event()

    async def stopped() -> None:
        while not stopping.is_set():
            await asyncio.sleep(0.1)
        # Open pages are now cut off, which asyncio would report as errors.
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)

    thread = threading.Thread(target=lambda: asyncio.run(serve(app, config, shutdown_trigger=stopped)), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(1)
