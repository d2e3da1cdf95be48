"""Labels that a classifier which never saw their group disagrees with, or most of the project's runs."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from curate.assist.evidence import Evidence, Results, whereabouts
from curate.assist.findings import Finding
from curate.assist.learning import Corrected, guesses_of
from curate.assist.ridge import dealt, fitting_sharpness, softmax, tempered
from curate.assist.sentences import class_sentences
from curate.assist.space import Floats, Indices, Space, is_labelled, means, members
from curate.catalog.samples import Sample
from curate_schemas.progress import counted, listed
from curate_train.analysis.comparing import HardSample

FOLDS = 30
ROUNDS = 2
GAP_S = 2.0
# Of cleanlab's normalised margin, where 0.5 is a tie between the label and the best other class.
DOUBTED_BELOW = 0.6
SUSPECT_WEIGHT = 0.1
# Someone has looked at these already.
REVIEWED_URGENCY = 0.8
# Of samples that every run gives the same wrong answer.
RUNS_URGENCY = 0.6


def stretches_of(samples: Sequence[Sample]) -> Indices:
    """Numbers the samples that stand or fall together: one label and state, in one video, without a gap in time."""
    numbers, number, last, reached_s = np.empty(len(samples), np.intp), -1, None, 0.0
    keys = [(each.video_id, each.label, each.state, each.start_s) for each in samples]
    for row in sorted(range(len(samples)), key=keys.__getitem__):
        if keys[row][:3] != last or samples[row].start_s > reached_s + GAP_S:
            number, last = number + 1, keys[row][:3]
        numbers[row], reached_s = number, samples[row].end_s
    return numbers


def out_of_group(space: Space, guesses: Floats, labels: Indices, stretches: Indices) -> Floats:
    """Each stretch's probabilities. Later rounds learn less from the stretches that cleanlab doubted before."""
    from cleanlab.filter import find_label_issues

    folds = dealt(space.groups, FOLDS)
    given = labels[[rows[0] for rows in members(stretches)]]
    trust = np.ones(len(given), np.float32)
    for _ in range(ROUNDS):
        # Classes keep their sizes: the slips of a large class are much of what a small one is labelled with.
        weights = tempered(stretches) * trust[stretches]
        outputs = means(Corrected(space.vectors.action, guesses, labels, weights, folds).held_out, stretches)
        probabilities = softmax(fitting_sharpness(outputs, given, np.ones_like(trust)) * outputs)
        doubted = find_label_issues(given, probabilities, filter_by="confident_learning", n_jobs=1)
        trust = np.where(doubted, SUSPECT_WEIGHT, 1).astype(np.float32)
    return probabilities


def check(evidence: Evidence) -> Results:
    """A doubt that a person has answered is not raised again."""
    return (each for each in _findings(evidence) if isinstance(each, str) or set(each.sample_ids) - evidence.settled)


def _findings(evidence: Evidence) -> Results:
    """The runs' mistakes add to the classifier's doubt of a stretch, or are a finding of their own."""
    samples, hard = {each.sample_id: each for each in evidence.labelled}, dict(evidence.hard)
    for result in _doubted(evidence):
        if isinstance(result, str):
            yield result
            continue
        if missed := [hard.pop(each) for each in result.sample_ids if each in hard]:
            urgency = _urgency(missed) * len(missed) / len(result.sample_ids)
            message = f"{result.message} Most runs get {len(missed):,} wrong too."
            result = result._replace(score=1 - (1 - result.score) * (1 - urgency), message=message)
        yield result._replace(score=result.score * _weight(samples[result.sample_ids[0]]))
    rest = [each for each in evidence.labelled if each.sample_id in hard]
    for rows in members(stretches_of(rest)):
        stretch = [rest[row] for row in rows]
        missed = [hard[each.sample_id] for each in stretch]
        [(rival, _)] = Counter(each.predicted for each in missed).most_common(1)
        yield Finding(
            "label",
            _urgency(missed) * _weight(stretch[0]),
            [each.sample_id for each in stretch],
            f"{whereabouts(stretch)}: {counted(len(stretch), 'sample')} labelled {stretch[0].label} may be {rival}."
            " Most runs disagree with that label.",
            # A run can know a class that the project no longer has.
            suggestion=rival if any(each.name == rival for each in evidence.classes) else "",
        )


def _urgency(missed: Sequence[HardSample]) -> float:
    # The one more makes two runs count for less than ten.
    return RUNS_URGENCY * float(np.mean([each.agreeing / (each.runs + 1) for each in missed]))


def _weight(sample: Sample) -> float:
    return REVIEWED_URGENCY if sample.state == "reviewed" else 1


def _doubted(evidence: Evidence) -> Results:
    groups = defaultdict(set)
    for sample in filter(is_labelled, evidence.space.samples if evidence.space else ()):
        groups[sample.label].add(sample.group)
    # A class of one group is unknown to every classifier that may judge it, and all of it would be doubted.
    if lone := [name for name, found in groups.items() if len(found) < 2]:
        yield f"leaves out {listed(lone, 8)}: it needs a class in two groups or more."
    names = sorted(groups.keys() - set(lone))
    if evidence.space is None or len(names) < 2:
        yield "needs two classes with labelled, embedded samples in two groups each."
        return
    from cleanlab.rank import get_label_quality_scores

    judged = [is_labelled(sample) and sample.label in names for sample in evidence.space.samples]
    space = evidence.space.take(np.flatnonzero(judged))
    labels, stretches = np.array([names.index(each.label) for each in space.samples]), stretches_of(space.samples)
    classes = {each.name: each for each in evidence.classes}
    sentences = class_sentences([classes[name] for name in names], evidence.describe)
    probabilities = out_of_group(space, guesses_of(space, sentences, np.ones(len(names), bool)), labels, stretches)
    together = members(stretches)
    given = labels[[rows[0] for rows in together]]
    qualities = get_label_quality_scores(given, probabilities, method="normalized_margin")
    for stretch in np.flatnonzero(qualities < DOUBTED_BELOW):
        samples = [space.samples[row] for row in together[stretch]]
        shares, own = probabilities[stretch], given[stretch]
        rival = int(np.where(np.arange(len(names)) == own, -1, shares).argmax())
        yield Finding(
            "label",
            1 - qualities[stretch] / DOUBTED_BELOW,
            space.ids(together[stretch]),
            f"{whereabouts(samples)}: {counted(len(samples), 'sample')} labelled {names[own]} ({shares[own]:.0%})"
            f" may be {names[rival]} ({shares[rival]:.0%}).",
            suggestion=names[rival],
        )
