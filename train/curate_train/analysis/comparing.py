"""Runs side by side, and the difference between two of them on the samples that both were scored on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from curate_schemas.errors import CurateError, undamaged
from curate_schemas.run import Interval, Run
from curate_schemas.words import Split
from curate_train.analysis.confusions import named_confusion
from curate_train.analysis.resampling import balanced, interval, redrawn_shares
from curate_train.analysis.scoring import score
from curate_train.analysis.wording import first_look

SHOWN_CHANGES = 3


@dataclass(frozen=True)
class Change:
    """One confusion under two runs. The interval is of the change in the share of the label's samples."""

    label: str
    predicted: str
    samples: int
    before: int
    after: int
    interval: Interval | None


@dataclass(frozen=True)
class Pairing:
    """`run` against `baseline`. With no shared samples, there are no figures."""

    baseline: str
    run: str
    split: Split
    samples: int = 0
    groups: int = 0
    # Shared samples whose label differs between the versions. Both runs are scored by the later version's.
    relabelled: int = 0
    baseline_balanced_accuracy: float | None = None
    balanced_accuracy: float | None = None
    # Of the second less the first.
    interval: Interval | None = None
    # The ids that only `run` gets right, and those that only `baseline` does.
    gained: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True)
class HardSample:
    """A sample that most runs get wrong, which often means that its label is."""

    sample_id: str
    split: Split
    video: str
    start_s: float
    end_s: float
    label: str
    # The commonest wrong answer, and how many runs gave it.
    predicted: str
    agreeing: int
    wrong: int
    # Those that held it out and know its class.
    runs: int


@dataclass(frozen=True)
class Comparison:
    runs: list[Run]
    # Each later run against the first.
    pairings: list[Pairing]
    hard: list[HardSample]


def compare(runs: Sequence[Run], split: str | None = None, confused: str | None = None) -> Comparison:
    """With no split named, runs are paired on test, and their mistakes are looked at as `first_look` says."""
    if not runs:
        raise CurateError("The project has no run yet.", remedy="Make one with `curate train`.")
    held_out: dict[str | None, Split | None] = {"val": "val", "test": "test", None: None}
    if split not in held_out:
        raise CurateError(f"Runs cannot be compared on '{split}'.", remedy="Choose val or test.")
    classes = list(dict.fromkeys(name for run in runs for name in run.record.classes))
    cell = named_confusion(classes, confused) if confused else None
    judged = _with_predictions(runs)
    pairings = [pair(judged[0], run, held_out[split] or "test", cell) for run in judged[1:]]
    latest = max(runs, key=_age).record.class_ids
    hard = hard_samples(runs, lambda run: matching_classes(run.record.class_ids, latest), held_out[split])
    return Comparison(list(runs), pairings, hard)


def _with_predictions(runs: Sequence[Run]) -> list[Run]:
    """A warning names each run whose predictions are damaged. Those of a lone run are of no use, and are not read."""
    named = {run.name: run for run in runs if runs[1:]}
    whole = undamaged(lambda name: named[name].samples, named)
    return [run for run in runs if run.name in whole]


def _age(run: Run) -> tuple[int, str]:
    # Versions are v1, v2, ..., so the longer name is the later one.
    return len(run.record.version), run.record.version


def hard_samples(
    runs: Sequence[Run],
    names_of: Callable[[Run], Mapping[str, str]],
    split: Split | None = None,
    labels: Mapping[str, str] | None = None,
) -> list[HardSample]:
    """What at least two runs, and most of those that held it out, get wrong. The plainest cases come first.

    `names_of` gives a run's classes their common names. `labels` default to those of the latest versions.
    """
    answers: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)
    frozen, shown = {}, {}
    for run in sorted(_with_predictions(runs), key=_age):
        names, looked_at = names_of(run), split or first_look(run)
        known = set(names.values())
        for row in run.predictions:
            frozen[row["sample_id"]] = names[row["label"]]
            if row["split"] == looked_at:
                answers[row["sample_id"]].append((names[row["predicted"]], known))
                shown[row["sample_id"]] = looked_at, run.samples[row["sample_id"]]
    found = []
    for sample_id, given in answers.items():
        label = (frozen if labels is None else labels).get(sample_id, "")
        said = [answer for answer, known in given if label in known]
        wrong = Counter(answer for answer in said if answer != label)
        if wrong.total() > max(1, len(said) / 2):
            looked_at, sample = shown[sample_id]
            place = looked_at, sample["video"], sample["start_s"], sample["end_s"]
            found.append(HardSample(sample_id, *place, label, *wrong.most_common(1)[0], wrong.total(), len(said)))
    return sorted(found, key=lambda each: (-each.agreeing / each.runs, -each.wrong, each.video, each.start_s))


def matching_classes(old: dict[str, int], new: dict[str, int]) -> dict[str, str]:
    """The new name of each old class: its own, or where that is gone, the new name that has its id."""
    renamed = {class_id: name for name, class_id in new.items() if name not in old}
    return {name: name if name in new else renamed.get(class_id, name) for name, class_id in old.items()}


def pair(baseline: Run, run: Run, split: Split, cell: tuple[str, str] | None = None) -> Pairing:
    later = max(baseline, run, key=_age)

    def verdicts(of: Run) -> dict[str, tuple[str, str]]:
        names = matching_classes(of.record.class_ids, later.record.class_ids)
        rows = (row for row in of.predictions if row["split"] == split)
        return {row["sample_id"]: (names[row["label"]], names[row["predicted"]]) for row in rows}

    first, second = verdicts(baseline), verdicts(run)
    ids = [sample_id for sample_id in first if sample_id in second]
    if not ids:
        return Pairing(baseline.name, run.name, split)
    labels = [(second if later is run else first)[sample_id][0] for sample_id in ids]
    before, after = ([each[sample_id][1] for sample_id in ids] for each in (first, second))
    groups = [later.samples[sample_id]["group"] for sample_id in ids]
    classes = sorted({*labels, *before, *after, *(cell or ())})
    numbers = np.array([classes.index(label) for label in labels])
    was_right, is_right = np.equal(labels, before), np.equal(labels, after)

    def change(label: str, predicted: str) -> Change:
        among = np.equal(labels, label)
        was, now = among & np.equal(before, predicted), among & np.equal(after, predicted)
        shifts = redrawn_shares(groups, among.astype(np.intp), now) - redrawn_shares(groups, among.astype(np.intp), was)
        shift = float((now.sum() - was.sum()) / max(1, among.sum()))
        bounds = interval(shifts[:, -1], shift, len(set(np.array(groups)[among])), lowest=-1)
        return Change(label, predicted, int(among.sum()), int(was.sum()), int(now.sum()), bounds)

    worth = [score(classes, labels, each).balanced_accuracy for each in (before, after)]
    gains = balanced(redrawn_shares(groups, numbers, is_right) - redrawn_shares(groups, numbers, was_right))
    moved = Counter(zip(labels, after, strict=True))
    moved.subtract(zip(labels, before, strict=True))
    most_moved = sorted((each for each in moved if moved[each] and each[0] != each[1]), key=lambda c: -abs(moved[c]))
    return Pairing(
        baseline.name,
        run.name,
        split,
        samples=len(ids),
        groups=len(set(groups)),
        relabelled=sum(first[sample_id][0] != second[sample_id][0] for sample_id in ids),
        baseline_balanced_accuracy=worth[0],
        balanced_accuracy=worth[1],
        interval=interval(gains, worth[1] - worth[0], len(set(zip(labels, groups, strict=True))), lowest=-1),
        gained=np.array(ids)[is_right & ~was_right].tolist(),
        lost=np.array(ids)[was_right & ~is_right].tolist(),
        changes=[change(*each) for each in ([cell] if cell else most_moved[:SHOWN_CHANGES])],
    )
