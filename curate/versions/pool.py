"""The samples that may enter a version, and why the others may not."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import attrgetter

from curate.catalog.classes import Classes
from curate.catalog.samples import Sample
from curate.catalog.videos import Video
from curate.versions.options import Request
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted
from curate_schemas.slicing import Crop, Sampling, slicing_of
from curate_schemas.words import OTHER

# Balancing trims every class towards the rarest, so a handful of `other` would shrink the whole version.
OTHER_MIN_SHARE = 0.25
NOT_A_CLASS = "of a class that is not in this version"


@dataclass(frozen=True)
class Pool:
    classes: list[str]
    # By group, video, time and track: an order that does not depend on where the footage lies.
    samples: list[Sample]
    unlabelled: list[Sample]
    left_out: Counter[str]
    notes: list[str]

    def without_other(self, why: str) -> "Pool":
        samples = [sample for sample in self.samples if sample.label != OTHER]
        return Pool(
            [name for name in self.classes if name != OTHER],
            samples,
            self.unlabelled,
            self.left_out + Counter({NOT_A_CLASS: len(self.samples) - len(samples)}),
            [*self.notes, f"'other' is not a class yet: {why}"],
        )


def gather_pool(samples: Sequence[Sample], classes: Classes, request: Request) -> Pool:
    asked = {each.name for each in (classes if request.classes is None else map(classes.named, request.classes))}
    entering, unlabelled = [], []
    left_out: Counter[str] = Counter()
    for sample in sorted(samples, key=attrgetter("group", "video_id", "start_s", "track", "sample_id")):
        if reason := _reason_left_out(sample, asked, request.only_reviewed):
            left_out[reason] += 1
            # A proposal is no label, so making one must not change what a version holds.
            if sample.state in ("unlabelled", "proposed") and not sample.in_gap:
                unlabelled.append(sample._replace(label="", state="unlabelled"))
        else:
            entering.append(sample)

    counts = Counter(sample.label for sample in entering)
    empty = [each.name for each in classes if each.name in asked and not counts[each.name]]
    labelled = "reviewed" if request.only_reviewed else "labelled"
    if request.classes is not None and empty:
        raise CurateError(
            f"Class '{empty[0]}' has no {labelled} sample.",
            remedy="Ingest and label footage of it, or take it out of --classes.",
        )
    notes = [f"Class '{name}' has no {labelled} sample, and is left out." for name in empty if name != OTHER]
    pool = Pool([each.name for each in classes if counts[each.name]], entering, unlabelled, left_out, notes)
    if len(pool.classes) < 2:
        found = f"only '{pool.classes[0]}' has" if pool.classes else "none has"
        raise CurateError(
            f"A version needs two classes, and {found} {labelled} samples.",
            remedy="Ingest footage from folders named after the classes, or label samples with `curate review`.",
        )
    enough = OTHER_MIN_SHARE * min(count for name, count in counts.items() if name != OTHER)
    if other_is_optional(pool, request) and request.split.balance != "none" and counts[OTHER] < enough:
        return pool.without_other(
            f"balancing would trim every class towards its {counted(counts[OTHER], 'sample')}."
            " Label more, or name it in --classes."
        )
    return pool


def other_is_optional(pool: Pool, request: Request) -> bool:
    return request.classes is None and OTHER in pool.classes and len(pool.classes) > 2


def _reason_left_out(sample: Sample, classes: Collection[str], only_reviewed: bool) -> str | None:
    if sample.state not in ("imported", "reviewed"):
        return sample.state
    if sample.label not in classes:
        return NOT_A_CLASS
    if only_reviewed and sample.state != "reviewed":
        return "not reviewed"
    return "in the gap between two blocks of time" if sample.in_gap else None


def refuse_unfinished_ingest(videos: Sequence[Video]) -> None:
    """Until an ingest ends, copies of a video may still be in groups of their own."""
    if partial := [video for video in videos if video.status == "partial"]:
        raise CurateError(
            f"The ingest of {counted(len(partial), 'video')} has not finished, such as {partial[0].path}.",
            remedy="Let it end, or run `curate ingest` to finish it, or drop the video with `curate videos remove`.",
        )


def cut_with(pool: Pool, videos: Sequence[Video]) -> tuple[Sampling, Crop]:
    """The settings that the samples were really cut with, which curate.toml may no longer state."""
    used = {sample.video_id for sample in pool.samples}
    examples = {video.sliced_with: video.path for video in videos if video.id in used}
    if len(examples) > 1 or "" in examples:
        raise CurateError(
            f"The videos were not all cut with the same sampling and crop settings: {' and '.join(examples.values())}.",
            remedy="Run `curate ingest`, which cuts them all as curate.toml now says.",
        )
    [key] = examples
    return slicing_of(key)
