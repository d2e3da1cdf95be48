"""Progress and time left on standard error: a bar in a terminal, an occasional line in a log."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

LOG_EVERY_S = 10.0

log = logging.getLogger("curate")


def spoken_duration(seconds: float) -> str:
    """A duration as a person would say it: '40 s', '3 min', '1.5 h'."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class _Work:
    def __init__(self, doing: str, total: float) -> None:
        self._doing, self._total = doing, total
        self._started = self._spoken = time.monotonic()
        self._done = 0.0
        self._lock = threading.Lock()

    def advance(self, amount: float) -> bool:
        """Returns whether a line in the log is due."""
        with self._lock:
            self._done += amount
            due = time.monotonic() - self._spoken >= LOG_EVERY_S and 0 < self._done < self._total
            self._spoken = time.monotonic() if due else self._spoken
            return due

    def __str__(self) -> str:
        if not 0 < (share := self._done / (self._total or 1)) < 1:
            return self._doing
        left = spoken_duration((time.monotonic() - self._started) * (1 - share) / share)
        return f"{self._doing}: {share:.0%}, about {left} left"


_under_way: list[_Work] = []


def work_under_way() -> list[str]:
    """A line for each piece of long work in this process, for a page to show."""
    return [str(work) for work in _under_way.copy()]


@contextmanager
def _shown(doing: str, total: float) -> Iterator[Callable[[float], None] | None]:
    """In a terminal, the function that moves a bar."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task(escape(doing), total=total))


@contextmanager
def progress(doing: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function, safe to call from any thread, that takes the amount of work just done."""

    def advance(amount: float) -> None:
        due = work.advance(amount)
        if move_bar:
            move_bar(amount)
        elif due:
            log.info("%s", str(work))

    _under_way.append(work := _Work(doing, total))
    try:
        with _shown(doing, total) as move_bar:
            yield advance
    finally:
        _under_way.remove(work)


def counted(number: int, noun: str) -> str:
    """'1 sample', '1,200 samples', '2 classes'."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('s', 'ch', 'x')) else 's'}"


def listed(names: Iterable[str], shown: int = 3) -> str:
    """'a, b, c and 4 more'."""
    every = list(names)
    return ", ".join(every[:shown]) + (f" and {len(every) - shown:,} more" if len(every) > shown else "")
