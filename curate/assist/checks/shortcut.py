"""Classes that can be told from the rest without seeing the action: by kind, background or picture quality."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from curate.assist.evidence import Evidence, Results
from curate.assist.findings import Finding
from curate.assist.ridge import Ridge, dealt, fair_weights
from curate.assist.space import Floats, Indices, numbered
from curate.catalog.samples import Sample
from curate.catalog.videos import Video
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted, listed, progress
from curate_schemas.words import KINDS

# How much of a class must lie in kinds where the other classes are not.
KIND_GAP = 0.75
# The chance that a cue ranks a sample of the class above one of another, and by how many standard errors it beats luck.
TELLING, ERRORS = 0.9, 3.0
# Where a class shares most of its groups with others, a weaker cue is only its pose showing in the crop.
TELLING_IF_SHARED = 0.99
FEWEST_GROUPS, FOLDS = 4, 20
TRACKS_PER_CLASS, SHOWN = 300, 48
MARGIN = 14
_KINDS = {"recorded": "recorded footage, as from a surveillance camera", "game": "game footage", "film": "film footage"}


def _background(frames: NDArray[np.uint8]) -> list[float]:
    """The colours at a crop's top corners and sides, which the person seldom covers."""
    frame = cv2.cvtColor(frames[len(frames) // 2], cv2.COLOR_RGB2LAB)
    sides = np.concatenate([frame[:, :MARGIN], frame[:, -MARGIN:]], axis=1)
    bands = [band.reshape(-1, 3) for band in np.array_split(sides, 3)]
    return np.ravel([(np.median(band, axis=0), np.log1p(band.std(axis=0))) for band in bands]).tolist()


def _quality(frames: NDArray[np.uint8], video: Video) -> list[float]:
    """The source's size, shape and rate, and the crop's sharpness and colourfulness."""
    frame = frames[len(frames) // 2]
    gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    fine, coarse = (cv2.Laplacian(each, cv2.CV_32F).std() + 0.1 for each in (gray, cv2.pyrDown(gray)))
    rate = (video.frames + 1) / (video.duration_s + 0.04)
    source = [video.height, video.width / video.height, rate]
    return np.log([*source, fine / coarse, 1 + np.ptp(frame, axis=2).mean()]).tolist()


def telling(cues: Floats, inside: NDArray[np.bool_], groups: Indices) -> float:
    """The area under the ROC curve of a classifier that sees only the cues, on groups that it has not seen."""
    from sklearn.metrics import roc_auc_score

    evened = (cues - cues.mean(axis=0)) / (cues.std(axis=0) + 0.05)
    # The squares let a class stand out by lying in the middle, or at both ends.
    vectors = np.hstack([evened, np.abs(evened)]) / np.sqrt(2 * cues.shape[1], dtype=np.float32)
    weights = fair_weights(inside.astype(np.intp), groups)
    outputs = Ridge(vectors, inside[:, None] - np.float32(0.5), weights, dealt(groups, FOLDS)).held_out()
    return float(roc_auc_score(inside, outputs[:, 0], sample_weight=weights))


def _spread(samples: Sequence[Sample], count: int) -> Sequence[Sample]:
    return samples[:: (len(samples) - 1) // count + 1]


def check(evidence: Evidence) -> Results:
    by_class: dict[str, list[Sample]] = defaultdict(list)
    for sample in {(each.track_id, each.label): each for each in evidence.labelled}.values():
        by_class[sample.label].append(sample)
    if len(by_class) < 2:
        yield "needs two classes with labelled samples."
        return
    yield from _by_kind(by_class)
    yield from _by_picture(evidence, {name: _spread(each, TRACKS_PER_CLASS) for name, each in by_class.items()})


def _by_kind(by_class: dict[str, list[Sample]]) -> Results:
    counts = np.array([[Counter(each.kind for each in found)[kind] for kind in KINDS] for found in by_class.values()])
    shares = counts / counts.sum(axis=1, keepdims=True)
    for row, (name, samples) in enumerate(by_class.items()):
        others = np.delete(shares, row, axis=0).mean(axis=0)
        excess = shares[row] - others
        if (gap := excess.clip(0).sum()) >= KIND_GAP:
            own, wanted = int(excess.argmax()), KINDS[excess.argmin()]
            how_many = "Every" if shares[row, own] == 1 else f"In {shares[row, own]:.0%} of tracks, a"
            yield Finding(
                "shortcut",
                0.95 * gap,
                [each.sample_id for each in _spread(samples, SHOWN)],
                f"{how_many} {name} sample is {_KINDS[KINDS[own]]}, against {others[own]:.0%} in the other classes,"
                f" so a model can tell {name} by kind alone. Add {name} of the kind {wanted},"
                f" or the other classes of the kind {KINDS[own]}.",
            )


def _by_picture(evidence: Evidence, by_class: dict[str, Sequence[Sample]]) -> Results:
    samples, cues = [], defaultdict(list)
    chosen = [sample for found in by_class.values() for sample in found]
    with progress("Looking for shortcuts", len(chosen)) as advance:
        for sample in chosen:
            advance(1)
            try:
                frames = evidence.read_frames(sample)
            except CurateError:
                continue
            samples.append(sample)
            cues["background"].append(_background(frames))
            cues["picture quality"].append(_quality(frames, evidence.videos[sample.video_id]))
    if unread := len(chosen) - len(samples):
        yield f"could not read {counted(unread, 'filmstrip')}. `curate verify` names them."
    groups, thin = numbered(each.group for each in samples), []
    for name, found in by_class.items():
        inside = np.array([each.label == name for each in samples], bool)
        own, others = len(set(groups[inside])), len(set(groups[~inside]))
        if min(own, others) < FEWEST_GROUPS:
            thin.append(name)
            continue
        # The standard error of Mann and Whitney's statistic, with a group as one observation.
        luck = 0.5 + ERRORS * np.sqrt((own + others + 1) / (12 * own * others))
        shared = len(set(groups[inside]) & set(groups[~inside])) > own / 2
        least = max(TELLING_IF_SHARED if shared else TELLING, luck)
        for cue, values in cues.items():
            if (area := telling(np.array(values, np.float32), inside, groups)) >= least:
                yield Finding(
                    "shortcut",
                    area - 0.15,
                    [each.sample_id for each in _spread(found, SHOWN)],
                    f"The {cue} alone tells {name} from the other classes {area:.0%} of the time."
                    f" Add {name} from the places and cameras of the others, or the others from those of {name}.",
                )
    if thin:
        yield f"needs {FEWEST_GROUPS} groups with and without a class to judge its pictures: {listed(thin, 8)}."
