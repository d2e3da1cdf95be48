"""Who is reviewing now, and which samples each has on screen."""

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

# A page reports every second. One that has been silent this long is closed or asleep, and its samples are free.
SILENCE_S = 15


class Seat(NamedTuple):
    who: str
    sample_ids: Sequence[str]
    seen: float


class Presence:
    def __init__(self) -> None:
        self._seats: dict[str, Seat] = {}
        # Held from choosing a page to claiming it, so that two browsers which ask together get different ones.
        self.lock = threading.RLock()

    def sit(self, browser: str, who: str, sample_ids: Sequence[str]) -> None:
        with self.lock:
            self._seats[browser] = Seat(who, sample_ids, time.monotonic())

    def stay(self, browser: str, who: str, sample_ids: Sequence[str]) -> None:
        """A report can be older than the page that its browser was last given, so that page stands."""
        with self.lock:
            self.sit(browser, who, self._seats[browser].sample_ids if browser in self._seats else sample_ids)

    def leave(self, browser: str) -> None:
        with self.lock:
            self._seats.pop(browser, None)

    def shown(self) -> list[str]:
        """The samples on anyone's screen."""
        return [sample_id for seat in self.others("") for sample_id in seat.sample_ids]

    def others(self, browser: str) -> list[Seat]:
        with self.lock:
            self._seats = {key: seat for key, seat in self._seats.items() if time.monotonic() - seat.seen < SILENCE_S}
            return [seat for key, seat in self._seats.items() if key != browser]
