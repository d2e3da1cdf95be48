"""Telling new footage from what the project already has, before any of it is read."""

import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.catalog.videos import Video, read_videos
from curate.footage.reader import DEFAULT_FOLDER_FPS, open_reader
from curate.footage.sources import content_hash, frame_files, stamp
from curate.ingest.options import IngestOptions
from curate.ingest.report import IngestReport
from curate.ingest.statements import Statement
from curate.people.detectors import DEFAULT_DETECTOR
from curate_schemas.errors import CurateError, explained
from curate_schemas.progress import counted, log, progress, spoken_duration
from curate_schemas.words import SAMPLE_FRAMES
from curate_train.device import cores

# Seconds of one core: for each video, for a second of footage, and more for each megapixel of its picture.
WORK_PER_VIDEO_S, WORK_S, WORK_PER_MEGAPIXEL_S = 0.4, 0.12, 0.25
# What a second of footage takes on disk, with one or two people in short tracks.
BYTES_PER_S = 150_000


@dataclass
class Arrival:
    """One video's content, as it is on disk now, with all that is said about it."""

    video: Video
    statement: Statement
    # What the catalog had.
    stored: Video | None
    # Groups that were stated for the same content under other names.
    other_groups: list[str]


def take_in(
    folder: ProjectFolder, statements: Sequence[Statement], options: IngestOptions, report: IngestReport
) -> list[Arrival]:
    stored = {video.id: video for video in read_videos(folder, removed=True)}
    unchanged = {(video.path, video.size, video.modified_ns): video for video in stored.values()}

    def identify(video: Video | CurateError) -> Video | CurateError:
        if isinstance(video, CurateError) or video.id:
            return video
        try:
            return video._replace(id=content_hash(Path(video.path)))
        except OSError as error:
            return _unreadable(Path(video.path), error)
        finally:
            advance(video.size)

    with ThreadPoolExecutor(cores()) as pool:
        videos = list(pool.map(lambda each: examined(folder, each.path, options, unchanged), statements))
        unknown = [video for video in videos if isinstance(video, Video) and not video.id]
        sizes = {video.size for video in stored.values()}
        _announce(folder, [video for video in unknown if video.size not in sizes], options)
        with progress("Reading files", sum(video.size for video in unknown)) as advance:
            identified = list(pool.map(identify, videos))

    arrivals: dict[str, Arrival] = {}
    # Where content lies in two places, the one that the catalog knows stays its path.
    known_paths = {video.path for video in stored.values()}
    pairs = zip(statements, identified, strict=True)
    for statement, video in sorted(pairs, key=lambda pair: str(pair[0].path) not in known_paths):
        if isinstance(video, CurateError):
            report.fail(video)
        elif video.id in stored and stored[video.id].status == "removed" and not statement.named:
            report.notes.append(f"{video.path} was removed, and stays out. To bring it back, ingest it by its name.")
        elif first := arrivals.get(video.id):
            clash = first.statement.claims and statement.claims and set(first.statement.claims) != set(statement.claims)
            report.notes.append(
                f"{video.path} is the same video as {first.video.path}, and counts once."
                + " Their labels differ, and `curate review` queues the conflicts." * bool(clash)
            )
            _add_statement(first, statement)
        else:
            arrivals[video.id] = Arrival(video, statement, stored.get(video.id), [])
    return sorted(arrivals.values(), key=lambda arrival: arrival.video.path)


def examined(
    folder: ProjectFolder, path: Path, options: IngestOptions, known: Mapping[tuple[str, int, int], Video] | None = None
) -> Video | CurateError:
    """What a video's header says, without its id, unless it is `known` by its path, size and time of change."""
    try:
        # The catalog keeps paths as UTF-8.
        folder.stored_path(path).encode()
        size, modified_ns = stamp(path)
        if unchanged := (known or {}).get((str(path), size, modified_ns)):
            return unchanged
        fps = _folder_fps(folder, path, options)
        with open_reader(path, fps, threads=1) as reader:
            width, height = reader.geometry[:2]
            video = Video("", str(path), size, modified_ns, fps, "recorded", width, height, DEFAULT_DETECTOR, "")
            return video._replace(duration_s=reader.claimed_duration_s)
    except OSError as error:
        return _unreadable(path, error)
    except (CurateError, UnicodeEncodeError) as error:
        return explained(error)


def _unreadable(path: Path, error: OSError) -> CurateError:
    return CurateError(f"Cannot read {path}: {error.strerror}.", remedy="Check the file and its permissions.")


def _folder_fps(folder: ProjectFolder, path: Path, options: IngestOptions) -> float | None:
    if not path.is_dir():
        return None
    # Ten frames are a sample that someone has already cut.
    is_sample = len(frame_files(path)) == SAMPLE_FRAMES
    return options.get("fps") or (folder.settings.sampling.frames_per_s if is_sample else DEFAULT_FOLDER_FPS)


def _add_statement(arrival: Arrival, other: Statement) -> None:
    """Two labels for one content become a conflict, and two groups become one."""
    first = arrival.statement
    if other.claims is not None:
        first.via = other.via if first.claims is None else first.via
        first.claims, first.rows = (first.claims or []) + other.claims, other.rows | first.rows
    if group := other.columns.get("stated_group"):
        arrival.other_groups.append(str(group))
    first.columns, first.faulty = other.columns | first.columns, first.faulty or other.faulty


def _announce(folder: ProjectFolder, videos: Sequence[Video], options: IngestOptions) -> None:
    if not videos:
        return
    footage_s = sum(video.duration_s for video in videos)
    work_s = WORK_PER_VIDEO_S * len(videos) + sum(
        video.duration_s * (WORK_S + WORK_PER_MEGAPIXEL_S * video.width * video.height / 1e6) for video in videos
    )
    most = options.get("max_per_hour")
    needed = footage_s * (BYTES_PER_S if most is None else min(BYTES_PER_S, most / 3600 * 60_000 + 6_000))
    free = shutil.disk_usage(folder.root).free
    log.info(
        "%s with %s of footage: about %s on this machine, and up to about %s MB of disk%s.",
        *(counted(len(videos), "new video"), spoken_duration(footage_s), spoken_duration(2 + work_s / min(cores(), 6))),
        f"{needed / 1e6 + 1:,.0f}",
        f", of which only {free / 1e6:,.0f} MB is free (--max-per-hour takes less)" if free < needed else "",
    )
    if not options.get("fps") and any(video.fps == DEFAULT_FOLDER_FPS for video in videos):
        log.info("Folders of frames are taken at %g frames a second. --fps gives their true rate.", DEFAULT_FOLDER_FPS)
