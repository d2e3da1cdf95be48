"""The one reader of footage: video files, GIFs and folders of frames, as pictures with true times."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import av
import cv2
import numpy as np
from av.stream import Disposition
from PIL import Image

from curate.footage.picture import Geometry, Picture, geometry_of
from curate.footage.sources import frame_files, frame_places
from curate_schemas.errors import CurateError

MAX_PIXELS = 8192 * 8192
DEFAULT_FOLDER_FPS = 25.0
# In formats whose clock may restart, such as joined camcorder files, a longer step is a restart and not a pause.
CLOCK_JUMP_S = 10.0
# Containers with an index and one clock, in which a seek finds the frames and times that reading through would.
SEEKABLE_FORMATS = frozenset({"mov", "matroska", "avi"})
_CONVERT = "Check that it plays. If it does, convert it to MP4; if not, copy it again from its source."


class Reader:
    """Reads forward. Times are seconds from the first shown frame, to the microsecond."""

    geometry: Geometry
    # From the header, which may lie: good for estimates only.
    claimed_duration_s: float
    # Known once the last picture has been read.
    cut_short_s = 0.0
    # Frames were lost since the last picture that was marked as damaged.
    unmarked_loss = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self._cursor: Iterator[Picture] = iter(())
        self._last: Picture | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cursor, self._last = iter(()), None

    def pictures(self, from_s: float = 0.0) -> Iterator[Picture]:
        """Every picture from a time on."""
        raise NotImplementedError

    def _is_far(self, from_s: float, to_s: float) -> bool:
        """Whether starting afresh at `to_s` is quicker than reading on from `from_s`."""
        raise NotImplementedError

    def pictures_at(self, times_s: Iterable[float]) -> Iterator[Picture]:
        """The pictures with these rising times, which an earlier reading gave."""
        for time_s in times_s:
            last = self._last
            if last is None or time_s < last.time_s or self._is_far(last.time_s, time_s):
                self._cursor, last = self.pictures(time_s), None
            if last is None or last.time_s < time_s:
                last = next((picture for picture in self._cursor if picture.time_s >= time_s), None)
            if last is None or last.time_s != time_s:
                raise CurateError(
                    f"{self.path} no longer has the frame at {time_s:.2f} s.",
                    remedy="If the file has changed, ingest it again.",
                )
            self._last = last
            yield last


class _FileReader(Reader):
    def __init__(self, path: Path, threads: int) -> None:
        super().__init__(path)
        self._threads = threads
        self._open()
        try:
            self._first = next(self._unread, None)
            if self._first is None:
                raise CurateError(f"No frame of {path} can be decoded.", remedy=_CONVERT)
        except BaseException:
            self.close()
            raise
        self._origin = self._stamp(self._first[0]) or 0
        self._seekable = self._container.format.name.split(",")[0] in SEEKABLE_FORMATS
        self.geometry = geometry_of(self._first[0], float(self._stream.sample_aspect_ratio or 1))
        self.claimed_duration_s = (self._container.duration or 0) / av.time_base

    def _open(self) -> None:
        try:
            # A playlist that is named like a video must not reach the network. `sortdts` reads an AVI by its index,
            # without which every frame lost to damage would make all later times early.
            options = {"protocol_whitelist": "file", "fflags": "+sortdts"}
            self._container = av.open(self.path, container_options=options)
        except OSError as error:
            raise CurateError(f"Cannot open {self.path}: {error.strerror}.", "Check the path.") from error
        except av.FFmpegError as error:
            raise CurateError(f"{self.path} is not a video that can be read.", remedy=_CONVERT) from error
        streams = [each for each in self._container.streams.video if Disposition.attached_pic not in each.disposition]
        if not streams or self._container.format.name == "tty":
            self._container.close()
            raise CurateError(f"{self.path} has no video.", remedy="Leave it out, or check that it is the right file.")
        best: Any = self._container.streams.best("video")
        self._stream: Any = best if best in streams else streams[0]
        codec = self._stream.cctx
        if codec is None:
            self._container.close()
            raise CurateError(f"{self.path} has a codec that cannot be decoded.", remedy=_CONVERT)
        if codec.width * codec.height > MAX_PIXELS:
            self._container.close()
            raise CurateError(f"{self.path} is larger than 8192 x 8192 pixels.", remedy="Scale it down.")
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        codec.thread_type, codec.thread_count = "AUTO", self._threads
        self._unread = self._frames()

    def close(self) -> None:
        super().close()
        self._first = None
        self._unread.close()
        self._container.close()

    def _packets(self) -> Iterator[Any]:
        """The picture's packets. The other streams show whether the file ends where its header says."""
        end_s = 0.0
        with suppress(av.FFmpegError):
            for packet in self._container.demux():
                if packet.size and (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    end_s = max(end_s, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.size and packet.stream is self._stream:
                    yield packet
        promised_s = (self._container.duration or 0) / av.time_base
        if self._container.format.name == "avi" and self._stream.frames:
            promised_s = float(self._stream.frames * self._stream.time_base)
        self.cut_short_s = promised_s - end_s if end_s and promised_s - end_s > 0.5 else 0.0
        yield None

    def _frames(self) -> Any:
        """Each frame, and whether it is damaged."""
        started = damaged = False
        # Frames leave the decoder late, so only a keyframe that went in after the error repairs the picture.
        repairable = True
        for packet in self._packets():
            try:
                frames = self._stream.cctx.decode(packet)
            except av.FFmpegError:
                # A recording that begins between two keyframes has lost nothing that a player would show.
                damaged = self.unmarked_loss = started
                repairable = False
                continue
            repairable |= packet is not None and packet.is_keyframe
            for frame in frames:
                started = True
                damaged = frame.is_corrupt or (damaged and not (frame.key_frame and repairable))
                self.unmarked_loss &= not damaged
                yield frame, damaged

    def _stamp(self, frame: av.VideoFrame) -> int | None:
        # AVI stores no presentation times, and those that FFmpeg makes up are out of order with B-frames.
        return frame.dts if self._container.format.name == "avi" else frame.best_effort_timestamp

    def _keyframe_s(self, time_s: float) -> float:
        """When the last keyframe before a time is, or 0 where there is no telling."""
        entries, unit = self._stream.index_entries, self._stream.time_base
        index = entries.search_timestamp(self._origin + int(time_s / unit)) if self._seekable else -1
        return float((entries[index].timestamp - self._origin) * unit) if index > 0 else 0.0

    def _is_far(self, from_s: float, to_s: float) -> bool:
        return to_s - from_s > 1.5 and self._keyframe_s(to_s - 0.5) > from_s + 0.5

    def pictures(self, from_s: float = 0.0) -> Iterator[Picture]:
        first, self._first = self._first, None
        if self._seekable and from_s > 1:
            with suppress(av.FFmpegError):
                # An index holds decoding times, and frames just after a keyframe may refer to those before it.
                self._container.seek(self._origin + int((from_s - 0.5) / self._stream.time_base), stream=self._stream)
                pictures = self._timed(self._frames())
                if (landed := next(pictures, None)) and landed.time_s < from_s:
                    return (picture for picture in pictures if picture.time_s >= from_s)
            first = None
        if first is None:
            self._unread.close()
            self._container.close()
            self._open()
        frames = self._unread if first is None else (frame for part in ([first], self._unread) for frame in part)
        return (picture for picture in self._timed(frames) if picture.time_s >= from_s)

    def _timed(self, frames: Iterator[tuple[Any, bool]]) -> Iterator[Picture]:
        unit = float(self._stream.time_base)
        step_s = 1 / float(self._stream.guessed_rate or DEFAULT_FOLDER_FPS)
        last_s, shift_s = None, 0.0
        for frame, damaged in frames:
            stamp = self._stamp(frame)
            if stamp is None:
                time_s = 0.0 if last_s is None else last_s + step_s
            else:
                time_s = (stamp - self._origin) * unit + shift_s
            if last_s is not None:
                if not self._seekable and not -0.5 < time_s - last_s < CLOCK_JUMP_S:
                    shift_s += last_s + step_s - time_s
                    time_s = last_s + step_s
                time_s = max(time_s, last_s + 1e-4)
            last_s = time_s
            yield Picture(frame, round(time_s, 6), self.geometry, damaged)


def _stated_pixels(file: Path) -> float:
    """From a picture's header, since a small file can decode to gigabytes. 0 where there is no telling."""
    try:
        with Image.open(file) as image:
            return image.width * image.height
    except Image.DecompressionBombError:
        return np.inf
    except (OSError, ValueError):
        return 0


class _FolderReader(Reader):
    def __init__(self, path: Path, fps: float) -> None:
        super().__init__(path)
        self._files = frame_files(path)
        places = frame_places(self._files)
        self._times_s = [round(place / fps, 6) for place in places]
        first = next(filter(None, map(self._load, self._files)), None)
        if first is None:
            raise CurateError(f"No picture in {path} can be read.", remedy="Save the frames as JPEG or PNG.")
        self.geometry = Geometry(first.width, first.height)
        self.claimed_duration_s = (places[-1] + 1) / fps
        self.unmarked_loss = places[-1] >= len(places)

    def _load(self, file: Path) -> av.VideoFrame | None:
        if _stated_pixels(file) > MAX_PIXELS:
            raise CurateError(f"The frame {file} is larger than 8192 x 8192 pixels.", remedy="Scale the frames down.")
        with suppress(OSError, cv2.error, av.FFmpegError):
            if (pixels := cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR_RGB)) is not None:
                return av.VideoFrame.from_ndarray(pixels, format="rgb24")
        return None

    def _is_far(self, from_s: float, to_s: float) -> bool:
        return to_s > from_s

    def pictures(self, from_s: float = 0.0) -> Iterator[Picture]:
        for index in range(bisect_left(self._times_s, from_s), len(self._files)):
            frame, time_s = self._load(self._files[index]), self._times_s[index]
            yield Picture(frame or av.VideoFrame(16, 16, "rgb24"), time_s, self.geometry, damaged=frame is None)


def open_reader(path: Path, fps: float | None = None, *, threads: int = 0) -> Reader:
    """`fps` is the rate of a folder of frames. `threads` decode a file; 0 is one for each core."""
    if not path.exists():
        raise CurateError(f"{path} is missing.", remedy="If it has moved, ingest it from its new place.")
    return _FolderReader(path, fps or DEFAULT_FOLDER_FPS) if path.is_dir() else _FileReader(path, threads)
