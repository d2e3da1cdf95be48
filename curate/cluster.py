"""Reaching a Ray cluster whose machines see the project under the same path."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from curate_schemas.errors import CurateError

LOCAL = "local"
RETRIES = 3


def unseen_project(root: Path) -> CurateError | None:
    """On a worker: the error to report if its machine does not have the project."""
    if (root / "curate.toml").exists():
        return None
    return CurateError(
        f"A machine of the cluster cannot see {root}.",
        remedy="Put the project and the footage on storage that every machine mounts at the same path.",
    )


@contextmanager
def ray_cluster(address: str) -> Iterator[Any]:
    """Yields the `ray` module, connected. A connection that the caller made is used and left open."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Under `uv run`, Ray would upload the current folder, footage and all, to build each worker's environment.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    from unittest import mock

    try:
        import ray
    except ImportError as error:
        raise CurateError("--ray needs Ray.", remedy="Install curate with its extra: pip install '.[ray]'") from error

    ours = not ray.is_initialized()
    try:
        if ours:
            local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == LOCAL else {}
            # Even with the dashboard and statistics off, Ray starts the dashboard's process, which calls out.
            with mock.patch("ray._private.node.Node.start_api_server"):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise CurateError(
            f"There is no Ray cluster at {address} ({error}).", remedy="Check the address, or use --ray local."
        ) from error
    try:
        yield ray
    finally:
        if ours:
            ray.shutdown()
