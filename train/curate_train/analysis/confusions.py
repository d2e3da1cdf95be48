"""A plain account of one confusion, drawn from the samples behind it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean, median, pvariance
from typing import NamedTuple

from curate_schemas.confusion import parse_confusion
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, listed
from curate_schemas.run import Prediction, Run, Scores
from curate_schemas.settings import class_key
from curate_schemas.version import ManifestRow
from curate_schemas.words import Split

FEW_GROUPS = 8
SURE = 0.9
# A trait is named when the two sides lie this many deviations apart, and their medians differ by this share.
CLEAR_GAP, CLEAR_SHARE = 0.8, 0.15
LEAST_COMPARED = 3


class Trait(NamedTuple):
    less: str
    more: str
    measure: str
    shown: str


TRAITS = {
    "motion": Trait("little movement", "much movement", "motion", "{:.3f}"),
    "box_height": Trait("a small figure", "a large figure", "share of the picture's height", "{:.0%}"),
    "people": Trait("few people in view", "many people in view", "people", "{:g}"),
    "quality": Trait("poor crops", "clean crops", "crop quality", "{:.2f}"),
}


class Confusion(NamedTuple):
    samples: int
    label: str
    predicted: str


def commonest_confusions(scores: Scores) -> list[Confusion]:
    """Every confusion that happened, the commonest first."""
    cells = (
        Confusion(count, label, predicted)
        for label, row in zip(scores.per_class, scores.confusion, strict=True)
        for predicted, count in zip(scores.per_class, row, strict=True)
        if count and label != predicted
    )
    return sorted(cells, key=lambda cell: -cell.samples)


def mistakes(predictions: Iterable[Prediction], split: Split, label: str, predicted: str) -> list[Prediction]:
    """One cell of a split's confusion matrix, the most confident first."""
    cell = (row for row in predictions if (row["split"], row["label"], row["predicted"]) == (split, label, predicted))
    return sorted(cell, key=lambda row: -row["confidence"])


def named_confusion(classes: Sequence[str], text: str) -> tuple[str, str]:
    """The two of a run's classes that LABEL:PREDICTION names."""
    spellings = {class_key(name): name for name in classes}
    refusal = CurateError(f"'{text}' does not name two classes.", f"Write LABEL:PREDICTION, from {', '.join(classes)}.")

    def named(name: str) -> str:
        if class_key(name) not in spellings:
            raise refusal
        return spellings[class_key(name)]

    label, predicted = parse_confusion(text, named)
    if label == predicted:
        raise refusal
    return label, predicted


def account(run: Run, split: Split, label: str, predicted: str) -> list[str]:
    """Sentences on the samples of `label` that the run took for `predicted`."""
    return account_of([each for each in run.predictions if each["split"] == split], run.samples, run, label, predicted)


def account_of(
    predictions: Sequence[Prediction], samples: Mapping[str, ManifestRow], run: Run, label: str, predicted: str
) -> list[str]:
    """The same for one split's predictions, which may be of another version than the run's."""
    of_label = [each for each in predictions if each["label"] == label]
    taken = [each for each in of_label if each["predicted"] == predicted]
    if label == predicted or not taken:
        return [f"No '{label}' sample was mistaken for '{predicted}'."]
    every, wrong = ([samples[each["sample_id"]] for each in part] for part in (of_label, taken))
    right = [samples[each["sample_id"]] for each in of_label if each["predicted"] == label]
    model = run.folds[0] if run.folds else run
    taught = [model.samples[each["sample_id"]] for each in model.predictions if each["split"] == "train"]
    traits = dict(_differences(wrong, right))
    sure = sum(each["confidence"] >= SURE for each in taken)

    sentences = [
        f"{len(wrong):,} of {counted(len(every), f'{label!r} sample')} ({len(wrong) / len(every):.0%}) "
        f"{'was' if len(wrong) == 1 else 'were'} taken for '{predicted}'"
        + (f", {sure:,} with a confidence of {SURE:.0%} or more." if sure else "."),
        f"They come from {len(_tally(wrong, 'group')):,} of {counted(len(_tally(every, 'group')), 'group')}: "
        f"{_shares(wrong, every, 'group')}.",
        f"By kind: {_shares(wrong, every, 'kind')}.",
    ]
    if traits:
        sentences.append(f"Beside the '{label}' samples that it got right, they show {'; '.join(traits.values())}.")
    elif min(len(wrong), len(right)) < LEAST_COMPARED:
        sentences.append(f"With {len(right):,} right and {len(wrong):,} wrong, there are too few to compare.")
    else:
        sentences.append("They are much like the right ones in motion, size, people in view and crop quality.")
    return [*sentences, *_advice(wrong, every, taught, list(traits), label, predicted)]


def _tally(rows: Iterable[Mapping[str, object]], column: str) -> Counter[str]:
    return Counter(str(row[column]) for row in rows)


def _shares(wrong: Sequence[ManifestRow], every: Sequence[ManifestRow], column: str) -> str:
    counts, totals = _tally(wrong, column), _tally(every, column)
    return listed(f"{name} ({count:,} of {totals[name]:,})" for name, count in counts.most_common())


def _differences(wrong: Sequence[ManifestRow], right: Sequence[ManifestRow]) -> Iterator[tuple[str, str]]:
    """Each trait that clearly differs, in a few words and with its figures."""
    if min(len(wrong), len(right)) < LEAST_COMPARED:
        return
    for column, trait in TRAITS.items():
        ours, theirs = ([float(str(row.get(column))) for row in rows] for rows in (wrong, right))
        spread = math.sqrt((pvariance(ours) + pvariance(theirs)) / 2)
        typical = median(ours), median(theirs)
        if abs(mean(ours) - mean(theirs)) > CLEAR_GAP * spread and min(typical) < (1 - CLEAR_SHARE) * max(typical):
            words = trait.less if typical[0] < typical[1] else trait.more
            yield words, f"{words} (median {trait.measure} {' against '.join(map(trait.shown.format, typical))})"


def _advice(
    wrong: Sequence[ManifestRow],
    every: Sequence[ManifestRow],
    taught: Sequence[ManifestRow],
    traits: Sequence[str],
    label: str,
    predicted: str,
) -> Iterator[str]:
    by_class = defaultdict(list)
    for row in taught:
        by_class[row["label"]].append(row)
    group, count = _tally(wrong, "group").most_common(1)[0]
    if count >= LEAST_COMPARED and count > 0.8 * _tally(every, "group")[group]:
        yield f"Nearly all the '{label}' of {group} went this way, so check its label first."
    elif unchecked := sum(row["state"] != "reviewed" for row in wrong):
        yield f"Check the labels first: {counted(unchecked, 'sample')} here went unreviewed."
    kind = _tally(wrong, "kind").most_common(1)[0][0]
    ours, theirs = (_tally(by_class[name], "kind")[kind] for name in (label, predicted))
    if 4 * ours < theirs:
        yield (
            f"Add '{label}' footage of the kind {kind}. Train has {counted(ours, 'such sample')} beside "
            f"{theirs:,} of '{predicted}', so the kind itself points to '{predicted}'."
        )
    groups = len(_tally(by_class[label], "group"))
    like = f" with {' and '.join(traits)}" if traits else f" that resembles '{predicted}'"
    few = f": train has it from only {counted(groups, 'group')}" if groups < FEW_GROUPS else ""
    yield f"Label or record more '{label}'{like}, from new groups{few}."
