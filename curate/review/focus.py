"""The part of a project that a review is about: some videos, a version, a run and its mistakes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate.catalog.queues import read_sample_ids
from curate.catalog.samples import Sample
from curate.review.subject import Pick, Subject
from curate_schemas.errors import CurateError, undamaged
from curate_schemas.run import Run, read_run
from curate_schemas.version import ManifestRow, Version, read_version, read_versions, version_names
from curate_schemas.words import Split

if TYPE_CHECKING:
    from curate_train.analysis.comparing import Pairing


class Verdict(NamedTuple):
    """What a run made of a sample, in today's class names."""

    split: Split
    label: str
    predicted: str
    confidence: float


def _stages(query: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"_cls": "fiftyone.core.stages.Match", "kwargs": [["filter", query]], "_uuid": "curate-pick"}]


def listing_stages(sample_ids: Sequence[str]) -> list[dict[str, Any]]:
    """A FiftyOne view of these samples."""
    return _stages({"sample_id": {"$in": sample_ids}})


def _splits_in(version: Version) -> dict[str, Split]:
    """A copy stands for its parent, which balancing may have left out."""
    return {row["parent_id"] or row["sample_id"]: row["split"] for row in version.manifest + version.reserve}


class Focus:
    """Reads the run's and the version's files when they are first needed."""

    def __init__(self, folder: ProjectFolder, subject: Subject) -> None:
        self.folder, self.subject = folder, subject
        self.run: Run | None = read_run(folder.root, subject.run) if subject.run else None
        self.rival: Run | None = read_run(folder.root, subject.against) if subject.against else None
        # By run: the class names that they were made with, and the verdicts.
        self._verdicts: dict[str, tuple[dict[str, str], dict[str, Verdict]]] = {}
        self._pairings: dict[Split, Pairing] = {}

    @cached_property
    def version(self) -> Version | None:
        return read_version(self.folder.root, self.subject.version) if self.subject.version else None

    @cached_property
    def leaky(self) -> bool:
        """Whether the splits that this review shows come from a leaky version."""
        frozen = self.run or self.version or next(reversed(read_versions(self.folder.root).values()), None)
        return any(each.record.leaky for each in (frozen, self.rival) if each)

    @property
    def run_classes(self) -> dict[str, str]:
        return self._names_today(self.run)

    def _names_today(self, run: Run | None) -> dict[str, str]:
        """Today's name for each class of a run."""
        return read_classes(self.folder).names_today(run.record.class_ids) if run else {}

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return self._verdicts_of(self.run)

    @property
    def rival_verdicts(self) -> dict[str, Verdict]:
        return self._verdicts_of(self.rival)

    def _verdicts_of(self, run: Run | None) -> dict[str, Verdict]:
        """Augmented copies are left out, since only their parents can be relabelled."""
        if run is None:
            return {}
        names = self._names_today(run)
        if self._verdicts.get(run.name, ({}, {}))[0] != names:
            known = set(read_sample_ids(self.folder.db, self.subject.video_ids, retired=True))
            rows = (row for row in run.predictions if row["sample_id"] in known)
            self._verdicts[run.name] = (
                names,
                {
                    row["sample_id"]: Verdict(
                        row["split"], names[row["label"]], names[row["predicted"]], row["confidence"]
                    )
                    for row in rows
                },
            )
        return self._verdicts[run.name][1]

    def pairing(self, split: Split) -> "Pairing":
        from curate_train.analysis.comparing import pair

        if not (self.run and self.rival):
            raise CurateError("This review compares no runs.", remedy="Start it with --run and --against.")
        if split not in self._pairings:
            self._pairings[split] = pair(self.rival, self.run, split)
        return self._pairings[split]

    @cached_property
    def copies(self) -> dict[str, list[ManifestRow]]:
        """The version's augmented copies of each sample."""
        copies = defaultdict(list)
        for row in self.version.manifest if self.version else []:
            if row["parent_id"]:
                copies[row["parent_id"]].append(row)
        return dict(copies)

    @cached_property
    def frozen_ids(self) -> dict[str, Split]:
        """The samples of the run or version in focus."""
        return self.splits() if self.subject.pick else {}

    def shows(self, sample: Sample) -> bool:
        """A run or version still shows a sample that has been replaced since."""
        videos = self.subject.video_ids
        in_videos = videos is None or sample.video_id in videos
        return in_videos and (not sample.retired or sample.sample_id in self.frozen_ids)

    def splits(self) -> dict[str, Split]:
        """Each sample's split in the run or version in focus, or else in the latest version."""
        if self.run:
            return {sample_id: verdict.split for sample_id, verdict in self.verdicts.items()}
        if self.version:
            return _splits_in(self.version)
        root = self.folder.root
        # Labelling needs no version, so a damaged one must not stop it.
        latest = undamaged(lambda name: _splits_in(read_version(root, name)), version_names(root)[-1:])
        return next(iter(latest.values()), {})

    def opening_pick(self) -> Pick | None:
        """Beside another run that gets nothing more right, there is only the other side to see."""
        pick = self.subject.pick
        if pick and pick.only and not self.pairing(pick.split or "val").lost:
            return pick.model_copy(update={"only": "gained"})
        return pick

    def why_empty(self) -> str:
        """What to do if the review opens on nothing."""
        pick = self.subject.pick
        if pick and pick.cell and not self.picked(pick, self.verdicts):
            label, predicted = pick.cell
            return f"No {pick.split} sample of {label} was taken for {predicted}. Click another cell of the matrix."
        if not self.folder.db.value("SELECT EXISTS (SELECT 1 FROM samples)"):
            return "The project has no samples yet. Those that `curate ingest` adds will appear on the wall."
        return ""

    def picked(self, pick: Pick, verdicts: Mapping[str, Verdict]) -> list[str]:
        """A run's samples come most confident first."""
        if not self.run:
            return [sample_id for sample_id, split in self.frozen_ids.items() if pick.split in (None, split)]
        if pick.only:
            ids = [each for each in getattr(self.pairing(pick.split or "val"), pick.only) if each in verdicts]
        else:
            ids = [
                sample_id
                for sample_id, (split, label, predicted, _) in verdicts.items()
                if pick.split in (None, split)
                and ((label, predicted) == pick.cell if pick.cell else label != predicted)
            ]
        return sorted(ids, key=lambda sample_id: -verdicts[sample_id].confidence)

    def stages(self, pick: Pick, picked: Sequence[str]) -> list[dict[str, Any]]:
        """The picked samples as a FiftyOne view. The wall knows the stage by its id."""
        if pick.only or pick.corrected:
            return listing_stages(picked)
        query: dict[str, Any] = {"split": pick.split or {"$ne": None}}
        if pick.cell:
            query |= {"version_label.label": pick.cell[0], "prediction.label": pick.cell[1]}
        elif self.run:
            query["mistaken"] = True
        return _stages(query)
