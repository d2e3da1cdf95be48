"""Running jobs on a Ray cluster whose machines see the project and the footage under the same paths."""

import logging
import os
from collections.abc import Callable, Generator, Iterator, Sequence

from curate.ingest.jobs import Job, Machine
from curate.ingest.running import Result, results
from curate_schemas.errors import CurateError
from curate_train.device import cores

LOCAL = "local"
RETRIES = 3


def _remote_results(job: Job) -> Iterator[Result]:
    if not (job.root / "curate.toml").exists():
        yield CurateError(
            f"A machine of the cluster cannot see {job.root}.",
            remedy="Put the project and the footage on storage that every machine mounts at the same path.",
        )
        return
    # A stream for each core gives each stream one thread, so the numbers are those of an ingest on one machine.
    yield from results(job, Machine(detector_streams=cores(), decoder_threads=1, reached=lambda _: None))


def run_on_ray(
    address: str, jobs: Sequence[Job], advance: Callable[[float], None]
) -> Generator[tuple[Job, Result], None, None]:
    """As `run_here`. Ray starts a dead worker's job again and passes over the results that it already gave."""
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
            local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == LOCAL else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise CurateError(
            f"There is no Ray cluster at {address} ({error}).", remedy="Check the address, or use --ray local."
        ) from error
    try:
        remote = ray.remote(num_cpus=1, max_retries=RETRIES)(_remote_results)
        running = {remote.remote(job): job for job in sorted(jobs, key=lambda job: -job.length_s)}
        while running:
            (stream,), _ = ray.wait(list(running), num_returns=1)
            job = running[stream]
            try:
                result = ray.get(next(stream))
            except StopIteration:
                advance(running.pop(stream).length_s)
                continue
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except ray.exceptions.RayError:
                del running[stream]
                result = CurateError(f"Workers kept dying on {job.video.path}.", "Ingest again to go on with it.")
            yield job, result
    finally:
        if ours:
            ray.shutdown()
