"""What an import does to each video: worked out and cut first, then committed as one step of undo."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from curate.catalog.classes import Classes
from curate.catalog.database import Database
from curate.catalog.folder import ProjectFolder
from curate.catalog.imports import Labelled
from curate.catalog.labels import Author, LabelledSpan, append_spans, open_batch, refresh_labels
from curate.catalog.samples import NewSample, Sample, add_samples, read_cuts, read_samples
from curate.catalog.tracks import add_tracks, read_tracks
from curate.catalog.videos import Video, read_frame_times, update_video
from curate.exchange.placing import Placed
from curate.exchange.reconciling import Newcomer, meet, spans_on, weigh
from curate.ingest.jobs import Found, Job, Recut, RecutJob, ScanJob
from curate.ingest.labelling import assign_claims, carry_to_new_tracks
from curate.ingest.report import IngestReport
from curate.ingest.running import run_here
from curate.ingest.scanning import Position
from curate.ingest.statements import Claim
from curate_schemas.errors import CurateError
from curate_schemas.progress import progress
from curate_schemas.track import Track


class Conflict(NamedTuple):
    """The reviewed label stands."""

    sample_id: str
    video: str
    start_s: float
    reviewed: str
    imported: str


@dataclass
class Change:
    video: Video
    people: list[Placed] = field(default_factory=list)
    # Labels that came with no box.
    claims: list[Claim] = field(default_factory=list)
    # The rest is worked out. `tracks` are the video's live ones once the change is made.
    tracks: dict[str, Track] = field(default_factory=dict)
    added: list[Track] = field(default_factory=list)
    replaced: list[Track] = field(default_factory=list)
    samples: list[NewSample] = field(default_factory=list)
    # What the file says of tracks, each with how many seconds its ends may be off, and what of that is news.
    said: list[tuple[LabelledSpan, float]] = field(default_factory=list)
    spans: list[LabelledSpan] = field(default_factory=list)
    # Each with its confidence.
    proposed: list[tuple[LabelledSpan, float]] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)


def work_out(
    folder: ProjectFolder, changes: Mapping[str, Change], classes: Classes, report: IngestReport
) -> list[Change]:
    """Fill in each change, by video id, and write its filmstrips. Returns those whose video could be read."""
    db, settings, pending = folder.db, (folder.settings.sampling, folder.settings.crop), dict(changes)

    def results(doing: str, jobs: Sequence[Job]) -> Iterator[tuple[Change, Found | Recut]]:
        with progress(doing, sum(job.length_s for job in jobs)) as advance, closing(run_here(jobs, advance)) as done:
            for job, result in done:
                if isinstance(result, CurateError):
                    report.fail(result)
                    del pending[job.video.id]
                else:
                    yield pending[job.video.id], result

    newcomers = {video_id: _meet(db, change) for video_id, change in changes.items()}
    scans = [
        ScanJob(folder.root, each.video, *settings, [], each.video.duration_s, Position(), boxes)
        for each in changes.values()
        if (boxes := {name: person.boxes for name, person in newcomers[each.video.id].items()})
    ]
    for change, found in results("Following the boxes", scans) if scans else ():
        assert isinstance(found, Found)
        _take(change, found, newcomers[change.video.id])

    for change in pending.values():
        _settle_labels(folder, change, classes)
    recuts = [_recut_job(folder, change) for change in pending.values() if change.spans or change.proposed]
    for change, recut in results("Cutting samples", recuts) if recuts else ():
        change.samples += recut.samples
    return list(pending.values())


def _recut_job(folder: ProjectFolder, change: Change) -> RecutJob:
    """A long track keeps only some of its windows, and a short action needs its own."""
    labelled: dict[str, Labelled] = defaultdict(lambda: Labelled([], []))
    for span in [*change.spans, *(span for span, _ in change.proposed)]:
        labelled[span.track_id].stretches.append((span.start_s, span.end_s))
    video, settings = change.video, folder.settings
    cuts = [*read_cuts(folder.db, video.id), *(sample.cut for sample in change.samples)]
    return RecutJob(
        *(folder.root, video, settings.sampling, settings.crop, [], video.duration_s),
        tracks=list(change.tracks.values()),
        parts_s=[np.frombuffer(times) for times in read_frame_times(folder.db, video.id)],
        cuts=[cut for cut in cuts if cut.track_id in change.tracks],
        decided=labelled,
        replace=False,
    )


def _meet(db: Database, change: Change) -> dict[str, Newcomer]:
    tracks = list(read_tracks(db, change.video.id).values())
    decided = db.rows(
        "SELECT track_id FROM standing_events WHERE video_id = ?1 AND state != 'imported'"
        " UNION SELECT track_id FROM samples WHERE video_id = ?1 AND drawn AND NOT retired",
        change.video.id,
    )
    newcomers, change.said, change.replaced = meet(change.people, tracks, {track_id for (track_id,) in decided})
    change.tracks = {track.id: track for track in tracks if track not in change.replaced}
    return {str(number): newcomer for number, newcomer in enumerate(newcomers)}


def _take(change: Change, found: Found, newcomers: Mapping[str, Newcomer]) -> None:
    """A track that turns out to be one that is already there stays as it is."""
    live = change.tracks.keys() | {track.id for track in change.replaced}
    for track in found.tracks:
        change.tracks[track.id] = track
        change.said += [(span, 0.0) for span in spans_on(track, newcomers[found.names[track.id]].claims)]
    change.added += [track for track in found.tracks if track.id not in live]
    change.samples += [sample for sample in found.samples if sample.cut.track_id not in live]
    change.replaced = [track for track in change.replaced if track.id not in change.tracks]


def _settle_labels(folder: ProjectFolder, change: Change, classes: Classes) -> None:
    """Give boxless labels to their subjects, note the conflicts, and keep only the labels that say something new."""
    imported, proposed = assign_claims(change.claims, list(change.tracks.values()), classes)
    samples: dict[str, list[Sample]] = defaultdict(list)
    for sample in read_samples(folder, video_id=change.video.id):
        samples[sample.track_id].append(sample)
    conflicts = set()
    for span, slack_s in dict.fromkeys([*change.said, *((span, 0.0) for span in imported)]):
        label = classes.with_id(span.class_id).name
        new, contradicted = weigh(span, label, slack_s, samples[span.track_id])
        if new:
            change.spans.append(span)
        conflicts |= {Conflict(each.sample_id, each.video, each.start_s, each.label, label) for each in contradicted}
    sql = "SELECT track_id, start_s, end_s, class_id FROM proposals WHERE track_id = ?"
    change.proposed = [each for each in proposed if each[0] not in folder.db.rows(sql, each[0].track_id)]
    change.conflicts = sorted(conflicts, key=lambda conflict: (conflict.start_s, conflict))


def commit(db: Database, changes: Sequence[Change], author: Author) -> int | None:
    """Returns the batch, or None if there was nothing new."""
    changes = [change for change in changes if change.spans or change.proposed or change.added]
    if not changes:
        return None
    with db.transaction():
        batch = open_batch(db, author)
        for change in changes:
            add_tracks(db, change.added)
            add_samples(db, change.samples)
            if change.added:
                _swap_tracks(db, batch, change)
            append_spans(db, batch, change.spans, "imported")
            db.write_many(
                "INSERT INTO proposals (source, track_id, start_s, end_s, class_id, confidence)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                [(f"batch {batch}", *span, confidence) for span, confidence in change.proposed],
            )
            refresh_labels(db, change.tracks)
    return batch


def _swap_tracks(db: Database, batch: int, change: Change) -> None:
    for added, tracks in ((True, change.added), (False, change.replaced)):
        for track in tracks:
            live = [each for (each,) in db.rows("SELECT id FROM samples WHERE track_id = ? AND NOT retired", track.id)]
            db.write("INSERT INTO track_swaps VALUES (?, ?, ?, ?)", batch, track.id, json.dumps(live), added)
            if not added:
                db.write("UPDATE tracks SET retired = 1 WHERE id = ?", track.id)
                add_samples(db, [], replacing=live)
    if change.replaced:
        carry_to_new_tracks(db, change.video.id)
    if change.video.outcome == "nobody":
        update_video(db, change.video.id, outcome="ok", status="ok")
