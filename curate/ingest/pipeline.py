"""Ingest from start to end. This is the one writer of the catalog; jobs only read footage and write filmstrips."""

import math
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.imports import ingested_via, labelled_times, replace_ingested_labels
from curate.catalog.labels import Author, login_name
from curate.catalog.samples import add_samples, lacks_filmstrips, read_cuts
from curate.catalog.tracks import add_tracks, read_tracks, retire_tracks
from curate.catalog.videos import (
    NO_SAMPLES,
    Video,
    add_part,
    add_video,
    newly_stated,
    read_frame_times,
    read_videos,
    update_video,
)
from curate.ingest.intake import Arrival, take_in
from curate.ingest.jobs import Found, Job, Recut, RecutJob, ScanJob
from curate.ingest.labelling import assign_claims, carry_to_new_tracks
from curate.ingest.merging import group_new_videos
from curate.ingest.options import IngestOptions
from curate.ingest.report import IngestReport
from curate.ingest.running import Result, run_here
from curate.ingest.scanning import Position
from curate.ingest.statements import Statement, gather_statements
from curate.people.detectors import DEFAULT_DETECTOR, NO_DETECTOR, detector_name, load_detector
from curate.people.given import GivenBoxes
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress
from curate_schemas.slicing import slicing_key
from curate_train.device import cores

# The `detector` of a video whose boxes came from a file.
IMPORTED = "imported"


def ingest(folder: ProjectFolder, paths: Sequence[Path], options: IngestOptions) -> IngestReport:
    """Ingest paths or a table. With neither, finish what was interrupted and slice again what settings outdate."""
    for name, value in (("fps", options.get("fps")), ("max_per_hour", options.get("max_per_hour"))):
        if value is not None and not 0 < value < math.inf:
            raise CurateError(f"{name} is {value}.", remedy="Give a number above 0.")
    with folder.exclusively("ingest"):
        run = _Ingest(folder, options, IngestReport())
        statements = gather_statements(paths, options, run.classes, run.report)
        if not paths and not options.get("table"):
            videos = read_videos(folder)
            if not videos:
                raise CurateError("There is nothing to ingest.", remedy="Name a file or a folder, or give --table.")
            statements = [Statement(Path(video.path)) for video in videos if video.status == "partial"]
        run.complete(statements)
        return run.report


def ingest_statements(
    folder: ProjectFolder,
    statements: Sequence[Statement],
    options: IngestOptions,
    report: IngestReport,
    *,
    boxed: Collection[Path],
) -> list[str]:
    """Ingest for a caller who holds the lock, and return the videos' ids. The `boxed` ones get no tracks here."""
    run = _Ingest(folder, options, report, boxed)
    run.complete(statements)
    return list(run.arrivals)


class _Ingest:
    def __init__(
        self, folder: ProjectFolder, options: IngestOptions, report: IngestReport, boxed: Collection[Path] = ()
    ) -> None:
        self.folder, self.db, self.options, self.report, self.boxed = folder, folder.db, options, report, boxed
        self.settings, self.classes = folder.settings, read_classes(folder)
        self.slicing = slicing_key(self.settings.sampling, self.settings.crop)
        self.detector = detector_name(typed) if (typed := options.get("detector")) else None
        self.arrivals: dict[str, Arrival] = {}

    def complete(self, statements: Sequence[Statement]) -> None:
        arrivals = take_in(self.folder, statements, self.options, self.report)
        self.arrivals = {arrival.video.id: arrival for arrival in arrivals}
        try:
            with self.db.transaction():
                scans = [job for arrival in arrivals if (job := self._admit(arrival))]
            self._load_detectors(scans)
            self._run("Finding people", scans)
            scanned = {job.video.id for job in scans}
            recuts = [recut for video in read_videos(self.folder) if (recut := self._recut(video, scanned))]
            self._run("Slicing again", recuts)
        finally:
            # Also after Ctrl-C, so that the videos that were finished can be used.
            self.report.merges += group_new_videos(self.folder, arrivals)
        self._report_unlabelled()

    def _admit(self, arrival: Arrival) -> ScanJob | None:
        """Store what is said about a known video. Returns the job of one that is still to be read."""
        found, statement, stored = arrival.video, arrival.statement, arrival.stored
        detector = IMPORTED if statement.path in self.boxed else self.detector
        most = self.options.get("max_per_hour")
        fps = self.options.get("fps") if found.fps else None
        if stored is None:
            video = found._replace(max_per_hour=most, **statement.columns)  # type: ignore[arg-type]
            video = video._replace(group_name=video.stated_group or Path(video.path).stem)
        else:
            video = self._update(arrival, stored)
            as_before = detector in (None, stored.detector) and fps in (None, stored.fps)
            if as_before and stored.outcome:
                self.report.known += 1
                self.report.relabelled += self._label(arrival)
                return None
            if as_before and stored.detector != IMPORTED:
                last_s = float(np.frombuffer(read_frame_times(self.db, video.id)[-1])[-1])
                return self._scan(video, found.duration_s - last_s, Position(video.frames, last_s, video.shots))
            detector = detector or (None if stored.detector == IMPORTED else stored.detector)
        video = video._replace(detector=detector or DEFAULT_DETECTOR, fps=fps or video.fps)
        return self._scan(video, found.duration_s, Position())

    def _update(self, arrival: Arrival, stored: Video) -> Video:
        found, columns = arrival.video, newly_stated(self.db, stored.id, arrival.statement.columns)
        self.report.corrected += any(getattr(stored, name) != value for name, value in columns.items())
        if found.path == stored.path or not Path(stored.path).exists():
            self.report.moved += found.path != stored.path
            columns |= {"size": found.size, "modified_ns": found.modified_ns, "path": found.path}
        if stored.status == "removed":
            columns["status"] = "partial"
            self.report.notes.append(f"{found.path} was removed, and is now back with its labels.")
        most = self.options.get("max_per_hour")
        # Mining takes no samples from a video that has them, and an ingest gives a mined video its full share.
        if most not in (NO_SAMPLES, stored.max_per_hour) and (most or stored.max_per_hour == NO_SAMPLES):
            columns |= {"max_per_hour": most, "sliced_with": ""}
        if changes := {name: value for name, value in columns.items() if getattr(stored, name) != value}:
            stored_path = {"path": self.folder.stored_path(Path(found.path))} if "path" in changes else {}
            update_video(self.db, stored.id, **changes | stored_path)
        return stored._replace(**changes)  # type: ignore[arg-type]

    def _spans(self, video_id: str) -> list[tuple[float, float]]:
        claims = self.arrivals[video_id].statement.claims if video_id in self.arrivals else None
        return [(claim.start_s, claim.end_s) for claim in claims or () if claim[1:] != (0, math.inf)]

    def _scan(self, video: Video, length_s: float, start: Position) -> ScanJob:
        settings, spans = self.settings, self._spans(video.id)
        given: dict[str, GivenBoxes] | None = {} if video.detector == IMPORTED else None
        return ScanJob(self.folder.root, video, settings.sampling, settings.crop, spans, max(length_s, 1), start, given)

    def _recut(self, video: Video, scanned: set[str]) -> RecutJob | None:
        outdated = video.sliced_with != self.slicing
        asked = video.id not in scanned and (video.id in self.arrivals or not self.arrivals)
        if not video.outcome or not (outdated or asked):
            return None
        spans = self._spans(video.id)
        if not (outdated or spans or lacks_filmstrips(self.folder, video.id)):
            return None
        cuts, tracks = read_cuts(self.db, video.id), list(read_tracks(self.db, video.id).values())
        parts_s = [np.frombuffer(times) for times in read_frame_times(self.db, video.id)]
        decided = labelled_times(self.db, video.id) if outdated else {}
        settings = self.settings.sampling, self.settings.crop
        return RecutJob(
            self.folder.root, video, *settings, spans, video.duration_s, tracks, parts_s, cuts, decided, outdated
        )

    def _load_detectors(self, jobs: Sequence[ScanJob]) -> None:
        """Before any job, so that missing weights are one error and not one for each video."""
        for name in {job.video.detector for job in jobs} - {NO_DETECTOR, IMPORTED}:
            load_detector(name, cores())

    def _run(self, doing: str, jobs: Sequence[Job]) -> None:
        if not jobs:
            return
        with (
            progress(doing, sum(job.length_s for job in jobs)) as advance,
            closing(self._results(jobs, advance)) as results,
        ):
            for job, result in results:
                if isinstance(result, CurateError):
                    self.report.fail(result)
                    continue
                with self.db.transaction():
                    if isinstance(result, Found):
                        self._commit_part(job.video, result)
                    else:
                        self._commit_recut(job.video, result)
                self.report.samples_added += len(result.samples)

    def _results(
        self, jobs: Sequence[Job], advance: Callable[[float], None]
    ) -> Generator[tuple[Job, Result], None, None]:
        if address := self.options.get("ray"):
            from curate.ingest.cluster import run_on_ray

            return run_on_ray(address, jobs, advance)
        return run_here(jobs, advance)

    def _commit_part(self, video: Video, found: Found) -> None:
        db = self.db
        if found.part.start_s == 0:
            if self.arrivals[video.id].stored:
                retire_tracks(db, video.id)
            else:
                add_video(self.folder, video)
                newly_stated(db, video.id, self.arrivals[video.id].statement.columns)
            fresh = {"status": "partial", "outcome": "", "note": "", "sliced_with": self.slicing}
            update_video(db, video.id, detector=video.detector, fps=video.fps, **fresh)
        add_part(db, video.id, found.part)
        add_tracks(db, found.tracks)
        add_samples(db, found.samples)
        note = "; ".join(filter(None, [db.value("SELECT note FROM videos WHERE id = ?", video.id), *found.losses]))
        update_video(db, video.id, frames=found.end.frames, shots=found.end.shots, note=note)
        if found.duration_s is None:
            return
        anyone = db.value("SELECT EXISTS (SELECT 1 FROM tracks WHERE video_id = ? AND NOT retired)", video.id)
        update_video(
            db, video.id, duration_s=found.duration_s, outcome="damaged" if note else "ok" if anyone else "nobody"
        )
        carry_to_new_tracks(db, video.id)
        self._label(self.arrivals[video.id])
        self.report.added += 1
        self.report.unlabelled += not self.arrivals[video.id].statement.claims
        if note:
            self.report.notes.append(f"{video.path}: {note}. The rest is used.")
        elif video.detector == IMPORTED:
            return
        elif not anyone:
            self.report.notes.append(f"Nobody was found in {video.path}, so it gave no samples.")
        elif not read_cuts(db, video.id) and video.max_per_hour != NO_SAMPLES:
            self.report.notes.append(f"{video.path} gave no samples: it is frozen, or nobody stays for ten frames.")

    def _commit_recut(self, video: Video, recut: Recut) -> None:
        add_samples(self.db, recut.samples, replacing=recut.retired)
        update_video(self.db, video.id, sliced_with=self.slicing)
        self.report.resliced += bool(recut.samples or recut.retired)
        self.report.samples_retired += len(recut.retired)

    def _label(self, arrival: Arrival) -> bool:
        """Apply a video's claims. Returns whether that changed its labels."""
        statement, video_id = arrival.statement, arrival.video.id
        earlier = ingested_via(self.db, video_id)
        # Neither a mistyped row nor the folder that a video happens to lie in undoes what a table said.
        weaker = statement.faulty or (statement.via == "folder" and earlier != "folder")
        if statement.claims is None or (earlier and weaker):
            return False
        end_s = self.db.value("SELECT duration_s FROM videos WHERE id = ?", video_id)
        for claim in statement.claims:
            if claim.start_s >= end_s:
                cause = f"A span of {statement.path} starts at {claim.start_s:g} s, and the video ends at {end_s:g} s."
                remedy = "Correct its times, which are seconds and not frames."
                self.report.fail(CurateError(statement.rows.get(claim, "") + cause, remedy))
        imported, proposed = assign_claims(
            statement.claims, list(read_tracks(self.db, video_id).values()), self.classes
        )
        return bool(replace_ingested_labels(self.db, video_id, imported, proposed, Author(login_name(), statement.via)))

    def _report_unlabelled(self) -> None:
        labelled = self.db.rows(
            "SELECT id FROM videos WHERE outcome != '' AND NOT EXISTS (SELECT 1 FROM samples"
            " WHERE video_id = videos.id AND NOT retired AND state IN ('imported', 'reviewed', 'rejected'))"
        )
        lacking = {video_id for (video_id,) in labelled}
        self.report.without_labelled_sample = [
            each.video.path for each in self.arrivals.values() if each.statement.claims and each.video.id in lacking
        ]
