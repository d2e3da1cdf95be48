"""How well predictions match labels."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from curate_schemas.run import ClassScores, Prediction, Scores, Slice
from curate_schemas.version import ManifestRow
from curate_train.analysis.resampling import balanced, interval, redrawn_shares

# Each band of crop quality, by its upper end.
QUALITY_BANDS = {"poor": 0.5, "fair": 0.8, "good": float("inf")}
CONFIDENCE_BANDS = 10


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def score(classes: Sequence[str], labels: Sequence[str], predicted: Sequence[str]) -> Scores:
    """A class that is never predicted has precision 0, and one with no samples is left out of the balance."""
    confusion = np.zeros((len(classes), len(classes)), int)
    for label, guess in zip(labels, predicted, strict=True):
        confusion[classes.index(label), classes.index(guess)] += 1
    per_class = {
        name: ClassScores(
            precision=_share(right, called),
            recall=_share(right, samples),
            f1=_share(2 * right, samples + called),
            samples=samples,
        )
        for name, right, samples, called in zip(
            classes, confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0), strict=True
        )
    }
    return Scores(
        samples=len(labels),
        accuracy=confusion.trace() / len(labels),
        balanced_accuracy=float(np.mean([each.recall for each in per_class.values() if each.samples])),
        per_class=per_class,
        confusion=confusion.tolist(),
    )


def score_groups(
    classes: Sequence[str], labels: Sequence[str], predicted: Sequence[str], groups: Sequence[str]
) -> Scores:
    """The scores with their intervals. A class that rests on one group has none of its own."""
    scores = score(classes, labels, predicted)
    recalls = redrawn_shares(groups, np.array([classes.index(label) for label in labels]), np.equal(labels, predicted))
    units = set(zip(labels, groups, strict=True))
    scores.groups, scores.interval = len(set(groups)), interval(balanced(recalls), scores.balanced_accuracy, len(units))
    for label, _ in units:
        scores.per_class[label].groups += 1
    for index, each in enumerate(scores.per_class.values()):
        if each.samples:
            each.recall_interval = interval(recalls[:, index], each.recall, each.groups)
    return scores


def score_split(
    classes: Sequence[str],
    predictions: Sequence[Prediction],
    samples: Mapping[str, ManifestRow],
    influenced: Collection[str] = (),
) -> Scores:
    """Everything that a report says of one split. `influenced` are the ids whose labels a model had a hand in."""
    rows = [samples[each["sample_id"]] for each in predictions]
    labels, predicted = [each["label"] for each in predictions], [each["predicted"] for each in predictions]

    def sliced(part: Callable[[ManifestRow], str]) -> dict[str, Slice]:
        parts = defaultdict(list)
        for index, row in enumerate(rows):
            parts[part(row)].append(index)
        return {
            name: Slice.model_validate(
                score(classes, [labels[i] for i in members], [predicted[i] for i in members]), from_attributes=True
            )
            for name, members in sorted(parts.items())
        }

    scores = score_groups(classes, labels, predicted, [row["group"] for row in rows])
    scores.per_video = _per_video(classes, predictions, rows)
    scores.by_kind, scores.by_group = sliced(lambda row: row["kind"]), sliced(lambda row: row["group"])
    by_quality = sliced(lambda row: next(name for name, top in QUALITY_BANDS.items() if row["quality"] < top))
    scores.by_quality = {name: by_quality[name] for name in QUALITY_BANDS if name in by_quality}
    scores.calibration_error = _calibration_error(predictions)
    scores.influenced = sum(row["sample_id"] in influenced for row in rows) / len(rows)
    return scores


def _per_video(classes: Sequence[str], predictions: Sequence[Prediction], rows: Sequence[ManifestRow]) -> Scores:
    sums: dict[tuple[str, str, str], np.ndarray] = defaultdict(lambda: np.zeros(len(classes)))
    for each, row in zip(predictions, rows, strict=True):
        sums[row["video_hash"], each["label"], row["group"]] += [each["probabilities"][name] for name in classes]
    _, labels, groups = zip(*sums, strict=True)
    return score_groups(classes, labels, [classes[int(total.argmax())] for total in sums.values()], groups)


def _calibration_error(predictions: Sequence[Prediction]) -> float:
    confidence = np.array([each["confidence"] for each in predictions])
    right = np.array([each["label"] == each["predicted"] for each in predictions])
    bands = np.minimum(confidence * CONFIDENCE_BANDS, CONFIDENCE_BANDS - 1).astype(int)
    return float(np.abs(np.bincount(bands, confidence - right)).sum() / len(predictions))
