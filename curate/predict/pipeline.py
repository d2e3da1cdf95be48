"""Prediction from start to end."""

import math
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.catalog.folder import ProjectFolder
from curate.footage.capture import Capture, is_live, source_name
from curate.footage.encoding import write_mp4
from curate.ingest.report import Failure, IngestReport
from curate.people.detectors import DEFAULT_DETECTOR, NO_DETECTOR, detector_name, load_detector
from curate.predict.following import follow_and_keep, follow_in_passing
from curate.predict.judging import Judge
from curate.predict.live import Watcher
from curate.predict.mining import Find, best_finds, project_class_ids, store_finds
from curate.predict.options import DEFAULT_THRESHOLD, UNSURE, PredictOptions, PredictReport, Segment
from curate.predict.recordings import judge_recording, write_annotated
from curate.predict.verdicts import segments
from curate_schemas.errors import CurateError
from curate_schemas.files import unused_name
from curate_schemas.progress import log
from curate_schemas.run import Run, open_run, read_run
from curate_schemas.settings import class_key
from curate_schemas.tables import write_table
from curate_schemas.words import OTHER
from curate_train.device import cores

# Opens a page, and gives the function that shows a JPEG and a line of status on it.
View = Callable[[], AbstractContextManager[Callable[[bytes, str], None]]]


def predict(
    folder: ProjectFolder,
    named: Sequence[str | Path | int],
    run_name: str | Path,
    options: PredictOptions,
    view: View | None,
) -> PredictReport:
    """`run_name` is a run of the project, or the path of a run's folder."""
    is_path = isinstance(run_name, Path) or "/" in run_name
    run = open_run(Path(run_name)) if is_path else read_run(folder.root, str(run_name))
    sources = list(map(str, named))
    live = any(is_live(str(source)) for source in named if not isinstance(source, Path))
    wanted = _checked(folder, sources, run, options, live=live)
    report = PredictReport(_out_folder(folder, run, options.get("out")))
    if OTHER not in run.record.classes:
        log.warning(
            "Run %s has no class `other`, so it calls everyone one of %s, even someone who only walks by. "
            "Label such people `other`, then split and train again.",
            *(run.name, ", ".join(run.record.classes)),
        )
    threshold = options.get("threshold")
    judge = Judge(run, DEFAULT_THRESHOLD if threshold is None else threshold)
    if live:
        _watch(sources[0], judge, options, view, report)
    else:
        _read(folder, [Path(source) for source in sources], judge, wanted, options, report)
    if report.timeline or not report.failures:
        report.out.mkdir(parents=True, exist_ok=True)
        with (report.out / "timeline.csv").open("w", encoding="utf-8", newline="") as file:
            write_table(file, Segment._fields, report.timeline)
    return report


def _checked(
    folder: ProjectFolder, sources: Sequence[str], run: Run, options: PredictOptions, *, live: bool
) -> str | None:
    """Refuses what cannot work, before any work. Returns the label to add, as the run spells it."""
    add, top, threshold = options.get("add"), options.get("top"), options.get("threshold")
    if not sources or (live and len(sources) > 1):
        raise CurateError("Predict takes files and folders, or one camera or stream.", "Run one command for each.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise CurateError(f"The threshold is {threshold}.", remedy="Give a confidence from 0 to 1.")
    if top is not None and (add is None or top < 1):
        raise CurateError("--top is how many samples --add stores.", remedy="Write it like --add fight --top 200.")
    if add is None:
        return None
    if live:
        raise CurateError("--add needs a file, which a sample can be cut from again.", "Record the source first.")
    labels = {class_key(name): name for name in (*run.record.classes, UNSURE)}
    if class_key(add) not in labels:
        raise CurateError(f"Run {run.name} never says '{add}'.", remedy=f"Choose from {', '.join(labels.values())}.")
    if (rate := run.record.sampling.frames_per_s) != folder.settings.sampling.frames_per_s:
        raise CurateError(
            f"Run {run.name} takes {rate:g} frames a second, and this project's samples another rate.",
            remedy="Train on a new version, or set frames_per_s in curate.toml to that of the run.",
        )
    return labels[class_key(add)]


def _out_folder(folder: ProjectFolder, run: Run, named: str | Path | None) -> Path:
    if named is None:
        predictions = folder.root / "predictions"
        return predictions / unused_name(predictions, run.name)
    out = Path(named).absolute()
    if (out / "timeline.csv").exists():
        raise CurateError(f"{out} already holds a prediction.", remedy="Name another folder, or delete that one.")
    return out


def _new_video(report: PredictReport, stem: str) -> Path:
    report.out.mkdir(parents=True, exist_ok=True)
    report.annotated.append(report.out / f"{unused_name(report.out, stem, '.mp4')}.mp4")
    return report.annotated[-1]


def _read(
    folder: ProjectFolder,
    paths: Sequence[Path],
    judge: Judge,
    wanted: str | None,
    options: PredictOptions,
    report: PredictReport,
) -> None:
    ingested, finds = IngestReport(notes=report.notes, failures=report.failures), []
    if wanted:
        videos = follow_and_keep(folder, paths, options.get("detector"), ingested)
    else:
        if (detector := detector_name(options.get("detector") or DEFAULT_DETECTOR)) != NO_DETECTOR:
            load_detector(detector, cores())
        videos = follow_in_passing(folder, paths, detector, judge, ingested)
    for followed in videos:
        try:
            judged = judge_recording(followed, judge)
            timeline = [
                segment
                for number, pairs in judged.items()
                for segment in segments(followed.video.path, number, [verdict for _, verdict in pairs])
            ]
            report.timeline += timeline
            finds += [Find(followed, *pair) for pairs in judged.values() for pair in pairs if pair[1].label == wanted]
            if options.get("video", True):
                write_annotated(_new_video(report, Path(followed.name).stem), followed, timeline, judge)
        except CurateError as error:
            report.failures.append(Failure(error.cause, error.remedy))
    if wanted:
        best = best_finds(folder, finds, options.get("top"))
        report.added = store_finds(folder, best, project_class_ids(folder, judge.classes))


def _watch(source: str, judge: Judge, options: PredictOptions, view: View | None, report: PredictReport) -> None:
    name = detector_name(options.get("detector") or DEFAULT_DETECTOR)
    if name == NO_DETECTOR:
        raise CurateError("A camera or a stream needs a detector.", remedy="Leave out --detector none.")
    # One keyframe at a time is detected, so it gets every core.
    detector, stop, rate = load_detector(name, 1), threading.Event(), judge.sampling.frames_per_s
    judge.warm_up()
    capture = Capture(source, rate, options.get("seconds") or math.inf, stop)
    with ThreadPoolExecutor(1) as pool, (view or _no_view)() as show, _interrupt_sets(stop):
        watcher = Watcher(capture, detector, judge, pool)

        def frames() -> Iterator[NDArray[np.uint8]]:
            written = 0
            for time_s, pixels in watcher:
                if view:
                    jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])
                    show(jpeg[1].tobytes(), f"{source_name(source)}, {time_s:.0f} s")
                # A picture also stands for the instants dropped before it, so the video keeps the timeline's times.
                yield from [pixels] * (due := max(0, round(time_s * rate) + 1 - written))
                written += due

        log.info("Watching %s. Ctrl-C ends it and writes the timeline.", source_name(source))
        drawn = frames()
        if options.get("video", True) and (first := next(drawn, None)) is not None:
            write_mp4(_new_video(report, "live"), chain([first], drawn), rate, preset="ultrafast")
        for _ in drawn:
            pass
    report.timeline, report.live = watcher.timeline(source_name(source)), watcher.figures()
    if capture.broke_off:
        report.failures.append(Failure(f"{source_name(source)} broke off.", "What came before is written."))


@contextmanager
def _no_view() -> Iterator[Callable[[bytes, str], None]]:
    yield lambda *_: None


@contextmanager
def _interrupt_sets(stop: threading.Event) -> Iterator[None]:
    """Ctrl-C is the usual end of a live source, and must leave a whole video and timeline."""
    in_main = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGINT, lambda *_: stop.set()) if in_main else None
    try:
        yield
    finally:
        stop.set()
        if in_main:
            signal.signal(signal.SIGINT, before)
