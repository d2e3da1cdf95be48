"""Running jobs on a Ray cluster whose machines see the project and the footage under the same paths."""

from collections.abc import Callable, Generator, Iterator, Sequence

from curate.cluster import RETRIES, ray_cluster, unseen_project
from curate.ingest.jobs import Job, Machine
from curate.ingest.running import Result, results
from curate_schemas.errors import CurateError
from curate_train.device import cores


def _remote_results(job: Job) -> Iterator[Result]:
    if unseen := unseen_project(job.root):
        yield unseen
        return
    # A stream for each core gives each stream one thread, so the numbers are those of an ingest on one machine.
    yield from results(job, Machine(detector_streams=cores(), decoder_threads=1, reached=lambda _: None))


def run_on_ray(
    address: str, jobs: Sequence[Job], advance: Callable[[float], None]
) -> Generator[tuple[Job, Result], None, None]:
    """As `run_here`. Ray starts a dead worker's job again and passes over the results that it already gave."""
    with ray_cluster(address) as ray:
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
