"""The rule that turns one track's label events into the labels of its samples."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from curate_schemas.words import SAMPLE_FRAMES, State

# Spans come from tables written to the millisecond.
TOLERANCE_S = 1e-3


class Event(NamedTuple):
    """A standing event of the log. `state` is imported, reviewed, rejected or unsure."""

    batch: int
    start_s: float
    end_s: float
    class_id: int | None
    state: str
    sample_id: str | None = None

    @property
    def rank(self) -> tuple[bool, int]:
        """A person beats an import, and then the later event wins."""
        return self.state != "imported", self.batch


class Span(NamedTuple):
    sample_id: str
    start_s: float
    end_s: float


class Label(NamedTuple):
    class_id: int | None = None
    state: State = "unlabelled"
    # Why an unlabelled sample needs a person: "conflict" or "unsure".
    flag: str = ""


def derive_labels(samples: Sequence[Span], events: Sequence[Event]) -> list[Label]:
    """The label of each live sample of one track.

    Samples overlap, so a decision about one sample speaks of that sample alone, and of any that replaces it
    over the same times. Once no sample has those times, it passes to the samples that it mostly covers.
    """
    live_times = {(sample.start_s, sample.end_s) for sample in samples}
    own: dict[tuple[float, float], list[Event]] = defaultdict(list)
    stretches, orphans = [], []
    for event in events:
        if event.sample_id is None:
            stretches.append(event)
        elif (event.start_s, event.end_s) in live_times:
            own[event.start_s, event.end_s].append(event)
        elif event.state != "rejected":
            orphans.append(event)

    labels = []
    for sample in samples:
        decisions = [
            event
            for event in own[sample.start_s, sample.end_s]
            if event.state != "rejected" or event.sample_id == sample.sample_id
        ]
        last = max(decisions, key=lambda event: event.batch, default=None)
        if last and last.state == "rejected":
            labels.append(Label(state="rejected"))
        else:
            labels.append(_label(sample, stretches + ([last] if last else _carried(sample, orphans))))
    return labels


def _winners(sample: Span, events: Sequence[Event]) -> list[list[Event]]:
    """For each of the sample's instants, the events of the highest rank that cover it."""
    near = [e for e in events if e.start_s - TOLERANCE_S <= sample.end_s and sample.start_s <= e.end_s + TOLERANCE_S]
    # Spans that meet share a boundary, which belongs to neither: the end instants look just inside the sample.
    first_s, last_s = sample.start_s + 2 * TOLERANCE_S, sample.end_s - 2 * TOLERANCE_S
    winners = []
    for step in range(SAMPLE_FRAMES):
        time_s = first_s + (last_s - first_s) * step / (SAMPLE_FRAMES - 1)
        covering = [event for event in near if event.start_s <= time_s <= event.end_s]
        top = max((event.rank for event in covering), default=None)
        winners.append([event for event in covering if event.rank == top])
    return winners


def _carried(sample: Span, orphans: Sequence[Event]) -> list[Event]:
    """The decisions about replaced samples that pass to this one."""
    if not orphans:
        return []
    covered = [instant for instant in _winners(sample, orphans) if instant]
    if 2 * len(covered) < SAMPLE_FRAMES:
        return []
    decisions = [event for instant in covered for event in instant]
    if len({event.class_id for event in decisions}) > 1:
        return decisions
    return [max(decisions, key=lambda event: event.batch)._replace(start_s=sample.start_s, end_s=sample.end_s)]


def _label(sample: Span, events: Sequence[Event]) -> Label:
    if not events:
        return Label()
    winners = _winners(sample, events)
    deciding = [event for instant in winners for event in instant]
    classes = {event.class_id for event in deciding}
    if None in classes:
        return Label(flag="unsure")
    if len(classes) > 1:
        return Label(flag="conflict")
    if not all(winners):
        return Label()
    by_people = all(event.state == "reviewed" for event in deciding)
    return Label(classes.pop(), "reviewed" if by_people else "imported")
