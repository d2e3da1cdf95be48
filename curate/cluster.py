"""Reaching a Ray cluster whose machines see the project under the same path."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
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
def _kept_to_this_machine() -> Iterator[None]:
    """For the start of a local cluster, which has no password. Ray has no option for either of these."""
    from unittest import mock

    with (
        # Told to listen on the loopback, Ray takes the machine's outward address, unless it thinks it is on a laptop.
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        # Even with the dashboard and statistics off, Ray starts the dashboard's process, which calls out.
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@contextmanager
def ray_cluster(address: str) -> Iterator[Any]:
    """Yields the `ray` module, connected. A connection that the caller made is used and left open."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Under `uv run`, Ray would upload the current folder, footage and all, to build each worker's environment.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    try:
        import ray
    except ImportError as error:
        raise CurateError("--ray needs Ray.", remedy="Install curate with its extra: pip install '.[ray]'") from error

    ours = not ray.is_initialized()
    try:
        if ours:
            with _kept_to_this_machine() if address == LOCAL else nullcontext():
                ray.init(address, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise CurateError(
            f"There is no Ray cluster at {address} ({error}).", remedy="Check the address, or use --ray local."
        ) from error
    try:
        yield ray
    finally:
        if ours:
            ray.shutdown()
