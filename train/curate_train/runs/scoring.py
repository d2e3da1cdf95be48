"""How well predictions match labels."""

from collections.abc import Sequence

import numpy as np

from curate_schemas.run import ClassScores, Scores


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
