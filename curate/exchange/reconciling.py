"""How a file's people and labels meet what a video already has. Nothing that a person decided is touched."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.catalog.derivation import TOLERANCE_S
from curate.catalog.labels import LabelledSpan
from curate.catalog.samples import Sample
from curate.exchange.placing import Placed
from curate.ingest.labelling import SAME_PERSON_OVERLAP
from curate.ingest.statements import Claim
from curate.people.boxes import overlap
from curate.people.given import GivenBoxes
from curate_schemas.track import Track

# Boxes this alike differ only by a format's rounding.
SAME_BOX_OVERLAP = 0.9
# A track's instants may miss the ends of what it was made from by about one instant.
END_TOLERANCE_S = 0.15
# A label contradicts a reviewed sample if it covers this much of it. Neighbouring samples share a half.
CONTRADICTING_SHARE = 0.75


class Newcomer(NamedTuple):
    """A stretch of a file's person that becomes a track."""

    boxes: GivenBoxes
    claims: list[Claim]


class Meeting(NamedTuple):
    newcomers: list[Newcomer]
    # Labels for tracks that stay, each with how far its ends may be off.
    spans: list[tuple[LabelledSpan, float]]
    replaced: list[Track]


def spans_on(track: Track, claims: Iterable[Claim]) -> list[LabelledSpan]:
    spans = (
        LabelledSpan(track.id, max(start_s, track.start_s), min(end_s, track.end_s), class_id)
        for class_id, start_s, end_s in claims
    )
    return [span for span in spans if span.start_s < span.end_s]


def meet(people: Sequence[Placed], tracks: Sequence[Track], decided: Collection[str]) -> Meeting:
    """A file's boxes replace a video's tracks, except those that are the file's own or that a person has `decided` on.

    Where such a track shows one of the file's people, it takes their labels, so that nobody is there twice.
    """
    newcomers, spans, staying, redrawn = [], [], set(decided), set()
    ends_s = np.array([(track.start_s, track.end_s) for track in tracks]).reshape(-1, 2)
    returning = False
    for person in people:
        near = np.flatnonzero((ends_s[:, 0] < person.end_s) & (person.start_s < ends_s[:, 1])).tolist()
        fits = {tracks[index]: _fits(person, tracks[index]) for index in near}
        alike = [track for track, fit in fits.items() if fit.mean() >= SAME_PERSON_OVERLAP]
        same = [track for track in alike if fits[track].min() >= SAME_BOX_OVERLAP and _covers(track, person)]
        if same:
            returning = True
            hosts = [max(same, key=lambda track: (fits[track].mean(), track.start_s - track.end_s))]
        else:
            hosts = [track for track in alike if track.id in decided]
            redrawn.update(alike)
            newcomers += [_newcomer(person, *stretch) for stretch in _around(person, hosts)]
        staying.update(track.id for track in hosts)
        spans += [(span, 2 * person.reach_s) for track in hosts for span in spans_on(track, person.claims)]
    # A file that was made from these tracks holds only some of them, and says nothing against the others.
    challenged = [track for track in tracks if track in redrawn or not returning] if newcomers else []
    return Meeting(newcomers, spans, [track for track in challenged if track.id not in staying])


def _fits(person: Placed, track: Track) -> NDArray[np.floating]:
    """The overlap wherever both have a box that was not interpolated from afar."""
    shared = track.times_s[(person.start_s <= track.times_s) & (track.times_s <= person.end_s)]
    reach_s = person.reach_s + END_TOLERANCE_S
    keyframes = person.times_s[(track.start_s - reach_s <= person.times_s) & (person.times_s <= track.end_s + reach_s)]
    times_s = keyframes if person.reach_s else shared
    return overlap(person.boxes_at(times_s), track.boxes_at(times_s)) if len(times_s) else np.zeros(1)


def _covers(track: Track, person: Placed) -> bool:
    room_s = person.reach_s + END_TOLERANCE_S
    return bool(track.start_s - room_s <= person.times_s[0] and person.times_s[-1] <= track.end_s + room_s)


def _around(person: Placed, hosts: Iterable[Track]) -> list[tuple[float, float]]:
    """The stretches of a person that none of these tracks shows."""
    stretches, from_s = [], person.start_s
    for track in sorted(hosts, key=lambda track: track.start_s):
        stretches.append((from_s, track.start_s - TOLERANCE_S))
        from_s = max(from_s, track.end_s + TOLERANCE_S)
    return [(start_s, end_s) for start_s, end_s in (*stretches, (from_s, person.end_s)) if start_s < end_s]


def _newcomer(person: Placed, start_s: float, end_s: float) -> Newcomer:
    inner_s = person.times_s[(start_s < person.times_s) & (person.times_s < end_s)]
    times_s = np.concatenate([[start_s], inner_s, [end_s]])
    return Newcomer(GivenBoxes(times_s, person.boxes_at(times_s), in_seconds=True), person.claims)


def weigh(span: LabelledSpan, label: str, slack_s: float, samples: Sequence[Sample]) -> tuple[bool, list[Sample]]:
    """Whether a label says anything new of its track's samples, and the reviewed ones that it contradicts.

    One that says nothing new must stay out of the log: samples overlap, so it would unsettle its neighbours.
    """
    touched = [sample for sample in samples if sample.start_s < span.end_s and span.start_s < sample.end_s]
    agreeing = [sample for sample in touched if sample.label == label and sample.state in ("imported", "reviewed")]
    slack_s = slack_s if agreeing else 0.0

    def covered(sample: Sample) -> float:
        shared_s = min(sample.end_s, span.end_s - slack_s) - max(sample.start_s, span.start_s + slack_s)
        return (shared_s + 2 * TOLERANCE_S) / (sample.end_s - sample.start_s)

    inside = [sample for sample in touched if covered(sample) >= 1]
    settled = {sample.sample_id for sample in agreeing}
    changing = any(each.state not in ("reviewed", "rejected") and each.sample_id not in settled for each in inside)
    reviewed = [sample for sample in touched if sample.state == "reviewed" and sample.label != label]
    return changing or not (inside or agreeing), [each for each in reviewed if covered(each) >= CONTRADICTING_SHARE]
