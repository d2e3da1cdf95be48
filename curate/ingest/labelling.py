"""Giving what is said about a video to the right people in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from curate.catalog.classes import OTHER_ID, Classes
from curate.catalog.database import Database
from curate.catalog.labels import LabelledSpan, refresh_labels
from curate.catalog.tracks import read_tracks
from curate.ingest.statements import Claim
from curate.people.boxes import overlap
from curate.people.subject import Subject, choose_subjects
from curate_schemas.track import Track

# One label over this much footage, in this many shots, cannot be meant for every one of them.
LONG_S, MANY_SHOTS = 20.0, 4
GUESS_CONFIDENCE = 0.5
SAME_PERSON_OVERLAP = 0.4


def assign_claims(
    claims: Iterable[Claim], tracks: Sequence[Track], classes: Classes
) -> tuple[list[LabelledSpan], list[tuple[LabelledSpan, float]]]:
    """The spans to import, and those only to propose, with their confidence."""
    imported, proposed = [], []
    for class_id, start_s, end_s in dict.fromkeys(claims):
        shots = defaultdict(list)
        for track in tracks:
            if track.start_s < end_s and start_s < track.end_s:
                shots[track.shot].append(track)
        ends_s = [time_s for shot in shots.values() for track in shot for time_s in (track.start_s, track.end_s)]
        vague = bool(shots) and max(shots) - min(shots) + 1 >= MANY_SHOTS
        vague = vague and np.ptp(np.clip(ends_s, start_s, end_s)) > LONG_S
        for shot in shots.values():
            if class_id == OTHER_ID and start_s == 0 and end_s == np.inf:
                # A clip in which none of the actions happens says so of everyone in it.
                subjects = [Subject(track, True) for track in shot]
            else:
                subjects = choose_subjects(shot, start_s, end_s, classes.with_id(class_id).people)
            for track, clear in subjects:
                span = LabelledSpan(track.id, max(start_s, track.start_s), min(end_s, track.end_s), class_id)
                if clear and not vague:
                    imported.append(span)
                else:
                    proposed.append((span, GUESS_CONFIDENCE))
    return imported, proposed


def carry_to_new_tracks(db: Database, video_id: str) -> None:
    """Repeat the labels of replaced tracks on the tracks that now show the same people.

    Each repeat joins its original's batch, so it keeps its author, its rank and its undo.
    """
    old = {track.id: track for track in read_tracks(db, video_id, retired=True).values()}
    if not old:
        return
    new = list(read_tracks(db, video_id).values())
    columns = "batch, start_s, end_s, class_id, state, sample_id, track_id"
    events = db.rows(f"SELECT {columns} FROM standing_events WHERE video_id = ? AND state != 'rejected'", video_id)
    repeats = set()
    for *event, track_id in events:
        if track_id in old:
            fits = {track.id: _fit(old[track_id], track, *event[1:3]) for track in new}
            if fits and fits[best := max(fits, key=fits.__getitem__)] >= SAME_PERSON_OVERLAP:
                repeats.add((*event, best))
    db.write_many(
        f"INSERT INTO label_events ({columns}, video_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(*event, video_id) for event in sorted(repeats - set(events), key=str)],
    )
    refresh_labels(db, [track.id for track in new])


def _fit(old: Track, new: Track, start_s: float, end_s: float) -> float:
    times_s = np.linspace(start_s, end_s, 20)
    shown = (new.start_s <= times_s) & (times_s <= new.end_s)
    return float((overlap(old.boxes_at(times_s), new.boxes_at(times_s)) * shown).mean()) if shown.any() else 0.0
