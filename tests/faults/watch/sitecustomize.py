"""Python runs this as it starts, when the folder is on PYTHONPATH. It notes and stops each try at another machine."""

import os
import sys
from pathlib import Path

# The place of the address among each event's arguments.
EVENTS = {"socket.connect": 1, "socket.sendto": 1, "socket.sendmsg": 1, "socket.getaddrinfo": 0}
EVENTS |= {"socket.gethostbyname": 0, "socket.gethostbyaddr": 0}
HERE = (None, "", "localhost", "127.0.0.1", "::1")


def note(name, line):
    with Path(os.environ["NETWORK_NOTES"], name).open("a") as file:
        print(line, file=file)


def watch(event, arguments):
    if event in EVENTS:
        address = arguments[EVENTS[event]]
        # A Unix socket's address is a path, and not a pair.
        host = address[0] if isinstance(address, tuple) else None if EVENTS[event] else address
        if host not in HERE:
            note("attempts", f"{event} {address} by {sys.orig_argv}")
            raise OSError("This test has no network.")


note("watched", sys.orig_argv)
sys.addaudithook(watch)
