"""Serving pages behind the guard, and sending the user to them."""

import asyncio
import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hypercorn.asyncio import serve
from hypercorn.config import Config

from curate.review.address import Address
from curate.review.guard import Guard


def print_line(url: str) -> None:
    print(url, flush=True)


def open_browser(url: str) -> None:
    # Some browsers' launchers return only when the browser closes.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


@contextmanager
def guarded(app: Any, listener: socket.socket, address: Address) -> Iterator[str]:
    """Gives the URL, with a new token. The server runs in a thread, which leaves Ctrl-C to the caller's."""
    token = secrets.token_urlsafe(24)
    app = Guard(app, address, token)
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
        yield address.url(token)
    finally:
        stopping.set()
        thread.join(1)
