"""Progress and time left on standard error: a bar in a terminal, an occasional line in a log."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

LOG_EVERY_S = 10.0

log = logging.getLogger("curate")


def spoken_duration(seconds: float) -> str:
    """A duration as a person would say it: '40 s', '3 min', '1.5 h'."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def progress(doing: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function, safe to call from any thread, that takes the amount of work just done."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(doing), total=total)
            yield lambda amount: bar.advance(task, amount)
        return

    started = spoken = time.monotonic()
    done = 0.0
    lock = threading.Lock()

    def advance(amount: float) -> None:
        nonlocal done, spoken
        with lock:
            done += amount
            now = time.monotonic()
            if now - spoken >= LOG_EVERY_S and 0 < done < total:
                spoken = now
                left = spoken_duration((now - started) * (total - done) / done)
                log.info("%s: %.0f%%, about %s left", doing, 100 * done / total, left)

    yield advance


def counted(number: int, noun: str) -> str:
    """'1 sample', '1,200 samples', '2 classes'."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('s', 'ch', 'x')) else 's'}"


def listed(names: Iterable[str], shown: int = 3) -> str:
    """'a, b, c and 4 more'."""
    every = list(names)
    return ", ".join(every[:shown]) + (f" and {len(every) - shown:,} more" if len(every) > shown else "")
