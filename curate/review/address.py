"""Where a review listens, and the names by which a browser may call it."""

import errno
import ipaddress
import socket
from dataclasses import dataclass

from curate_schemas.errors import CurateError
from curate_schemas.progress import log

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 5151
SPARE_PORTS = 20


@dataclass(frozen=True)
class Address:
    # What goes in the printed URL.
    name: str
    port: int
    # Whether other machines can connect.
    shared: bool

    def url(self, token: str) -> str:
        return f"http://{f'[{self.name}]' if ':' in self.name else self.name}:{self.port}/?token={token}"

    def answers_to(self, hostname: str) -> bool:
        """A web page can point a name of its own at this machine, but it cannot do so with a numeric address."""
        try:
            return ipaddress.ip_address(hostname).is_loopback or self.shared
        except ValueError:
            return hostname in ("localhost", self.name.lower())


def listen(host: str | None, port: int | None) -> tuple[socket.socket, Address]:
    """A port that the user names must be free. The default gives way to the next free one."""
    host = host or DEFAULT_HOST
    for candidate in range(DEFAULT_PORT, DEFAULT_PORT + SPARE_PORTS) if port is None else [port]:
        try:
            listener = socket.create_server(
                (host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except (OSError, OverflowError, TypeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                continue
            raise CurateError(
                f"Cannot listen on {host}, port {candidate} ({getattr(error, 'strerror', None) or error}).",
                remedy="Give --host a name or address of this machine (0.0.0.0 for all), and --port 1024 to 65535.",
            ) from error
        if port is None and candidate != DEFAULT_PORT:
            log.info("Port %d is in use, so this review takes port %d.", DEFAULT_PORT, candidate)
        bound, found_port = listener.getsockname()[:2]
        ip = ipaddress.ip_address(bound)
        return listener, Address(socket.gethostname() if ip.is_unspecified else host, found_port, not ip.is_loopback)
    raise CurateError(
        f"Port {port or DEFAULT_PORT} is in use.",
        remedy="Stop the program that has it, or choose another with --port (0 takes any free one).",
    )
