"""Running jobs on this machine's cores."""

import errno
import queue
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from curate.ingest.jobs import Found, Job, Machine, Recut
from curate_schemas.errors import CurateError
from curate_train.device import cores

Result = Found | Recut | CurateError
# Each holds up to a few hundred megabytes of frames, and past this the interpreter's lock is the limit.
MOST_VIDEOS_AT_ONCE = 6


class _Stopped(Exception):
    pass


def results(job: Job, machine: Machine) -> Iterator[Result]:
    """A job's results, ending with an error if its video fails. What would fail every video is raised."""
    try:
        yield from job.run(machine)
    except CurateError as error:
        yield error
    except Exception as error:
        ours = isinstance(error, OSError) and (
            error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or str(job.root / "samples") in str(error)
        )
        if ours or isinstance(error, _Stopped):
            raise
        yield CurateError(
            f"{job.video.path} could not be read ({type(error).__name__}: {error}).",
            remedy="Convert it to MP4 and ingest that. If it plays well elsewhere, please report this.",
        )


def run_here(jobs: Sequence[Job], advance: Callable[[float], None]) -> Generator[tuple[Job, Result], None, None]:
    """Each job's results in order. `advance` hears of seconds of footage done."""
    finished: queue.SimpleQueue[tuple[Job, Result | BaseException | None]] = queue.SimpleQueue()
    stop = threading.Event()

    def work(job: Job) -> None:
        first_s, done_s = None, 0.0

        def reached(time_s: float) -> None:
            nonlocal first_s, done_s
            if stop.is_set():
                raise _Stopped
            first_s = time_s if first_s is None else first_s
            if done_s < (now_s := min(time_s - first_s, job.length_s)):
                advance(now_s - done_s)
                done_s = now_s

        try:
            for result in results(job, Machine(cores(), 1 if len(jobs) > 2 * cores() else 0, reached)):
                finished.put((job, result))
            advance(job.length_s - done_s)
            finished.put((job, None))
        except BaseException as error:
            finished.put((job, error))

    pool = ThreadPoolExecutor(min(cores(), MOST_VIDEOS_AT_ONCE))
    try:
        # The longest go first, so that none is left to run alone at the end.
        for job in sorted(jobs, key=lambda job: -job.length_s):
            pool.submit(work, job)
        left = len(jobs)
        while left:
            job, result = finished.get()
            if result is None:
                left -= 1
            elif isinstance(result, Result):
                yield job, result
            else:
                raise result
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
