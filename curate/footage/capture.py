"""A camera or a stream as pictures that arrive in real time, and are dropped when nobody takes them in time."""

import queue
import re
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

import av
import cv2

from curate.footage.glances import Glance, sampled_glances
from curate.footage.picture import Geometry, Picture, geometry_of
from curate_schemas.errors import CurateError

TIMEOUT_S = 10
# A taker who is further behind than this loses the oldest instants.
BUFFER_S = 0.6
# A stream's clock that strays further than this from ours has jumped, or the stream has stalled.
STRAY_S = 2.0


def is_live(source: str) -> bool:
    return bool(re.fullmatch(r"\d{1,2}|[a-zA-Z][a-zA-Z0-9+]+://.+", source))


def source_name(source: str) -> str:
    """Without the password or key that a stream's address may hold, since this goes into files and messages."""
    if source.isdecimal():
        return f"camera {source}"
    address = urlsplit(source)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"


def _camera(index: int) -> Iterator[tuple[av.VideoFrame, float, Geometry]]:
    camera = cv2.VideoCapture(index)
    try:
        while (pixels := camera.read()[1]) is not None:
            frame = av.VideoFrame.from_ndarray(pixels, format="bgr24")
            yield frame, time.monotonic(), Geometry(frame.width, frame.height)
    finally:
        camera.release()


def _stream(address: str) -> Iterator[tuple[av.VideoFrame, float, Geometry]]:
    with av.open(address, timeout=TIMEOUT_S) as container:
        for stream in container.streams.video[:1]:
            for packet in container.demux(stream):
                # Lost packets are part of a stream's life.
                with suppress(av.InvalidDataError):
                    for frame in stream.decode(packet):
                        yield frame, frame.time or 0.0, geometry_of(frame, float(stream.sample_aspect_ratio or 1))


class Capture:
    """Iterating gives the sampled instants until the source ends or `stop` is set. Times count from `started`."""

    def __init__(self, source: str, frames_per_s: float, seconds: float, stop: threading.Event) -> None:
        self._source, self._frames_per_s, self._seconds, self._stop = source, frames_per_s, seconds, stop
        self._waiting: queue.Queue[Glance] = queue.Queue(max(2, round(BUFFER_S * frames_per_s)))
        self._failure: Exception | None = None
        # On the clock of `time.monotonic`.
        self.started = 0.0
        self.instants = 0

    def __iter__(self) -> Iterator[Glance]:
        receiver = threading.Thread(target=self._receive, daemon=True)
        receiver.start()
        while not self._stop.is_set() and (receiver.is_alive() or not self._waiting.empty()):
            with suppress(queue.Empty):
                yield self._waiting.get(timeout=0.05)
        if self.instants == 0 and not self._stop.is_set():
            reason = f" ({getattr(self._failure, 'strerror', self._failure)})" if self._failure else ""
            raise CurateError(
                f"No picture comes from {source_name(self._source)}{reason}.",
                remedy="Check that it is on, and that no other program is holding it. For a file, write ./NAME.",
            )

    @property
    def broke_off(self) -> bool:
        return self._failure is not None

    def _receive(self) -> None:
        try:
            for glance in sampled_glances(self._pictures(), self._frames_per_s):
                self.instants += 1
                if self._waiting.full():
                    with suppress(queue.Empty):
                        self._waiting.get_nowait()
                self._waiting.put(glance)
        except (av.FFmpegError, cv2.error) as error:
            self._failure = error

    def _pictures(self) -> Iterator[Picture]:
        frames: Any = _camera(int(self._source)) if self._source.isdecimal() else _stream(self._source)
        shift_s, last_s = 0.0, -1.0
        with closing(frames):
            for frame, stamp_s, geometry in frames:
                if last_s < 0:
                    self.started, shift_s = time.monotonic(), -stamp_s
                now_s = time.monotonic() - self.started
                if stamp_s + shift_s <= last_s or abs(stamp_s + shift_s - now_s) > STRAY_S:
                    shift_s = max(now_s, last_s + 1e-3) - stamp_s
                last_s = round(stamp_s + shift_s, 6)
                # A server that sends faster than real time is played at real time, so that nothing is dropped.
                if last_s > self._seconds or self._stop.wait(max(0, last_s - now_s)):
                    return
                yield Picture(frame, last_s, geometry)
