"""The Python API: a method for each command. Each imports what it needs when called, so the rest start at once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from curate.catalog import listings, video_edits
from curate.catalog.classes import ActionClass, read_classes
from curate.catalog.folder import ProjectFolder, find_root
from curate.catalog.history import LabelEvent, read_label_events
from curate.catalog.influence import model_influenced
from curate.catalog.labels import Author, Edit, label_samples, login_name
from curate.catalog.samples import Sample, read_samples
from curate.catalog.status import Status, read_status
from curate.catalog.undo import Reversal, redo, undo
from curate.catalog.videos import read_videos
from curate_schemas.run import read_run, read_runs
from curate_schemas.version import read_version

if TYPE_CHECKING:
    from curate.assist.commands import Found, SuggestReport
    from curate.assist.findings import Audit
    from curate.doctor import Check
    from curate.exchange.exporting import ExportReport
    from curate.exchange.importing import ImportReport
    from curate.exchange.options import ExportOptions, ImportOptions
    from curate.ingest.options import IngestOptions
    from curate.ingest.report import IngestReport
    from curate.predict.options import PredictOptions, PredictReport
    from curate.review.options import ReviewOptions
    from curate.versions.cleaning import CleanReport
    from curate.versions.differences import Differences
    from curate.versions.making import SplitReport
    from curate.versions.options import SplitOptions
    from curate.versions.verifying import VerifyReport
    from curate_schemas.run import Run
    from curate_train.analysis.comparing import Comparison
    from curate_train.runs.evaluating import Evaluated
    from curate_train.runs.order import TrainOptions


class Project:
    """The project in `path` or above it. Failures that a user can mend raise `CurateError`."""

    def __init__(self, path: str | Path = ".") -> None:
        self._folder = ProjectFolder(find_root(Path(path)))

    @classmethod
    def init(cls, path: str | Path = ".", *, classes: Sequence[str] | None = None, like: str | None = None) -> Project:
        """A new project, with its own classes or the ready settings of a known data set."""
        from curate.catalog.creation import create_project

        create_project(Path(path), classes, like)
        return cls(path)

    @staticmethod
    def doctor(*, fetch: bool = False) -> list[Check]:
        """What this machine has of what curate needs. With `fetch`, the weights and mongod are downloaded now."""
        from curate.doctor import check_machine

        return check_machine(fetch=fetch)

    @property
    def root(self) -> Path:
        return self._folder.root

    def ingest(self, *paths: str | Path, **options: Unpack[IngestOptions]) -> IngestReport:
        """Turn footage into samples. A bad file does not raise: it is in the report's `failures`."""
        from curate.ingest.pipeline import ingest

        return ingest(self._folder, [Path(path) for path in paths], options)

    def status(self) -> Status:
        return read_status(self._folder)

    def videos(self) -> list[listings.VideoRow]:
        return [listings.video_row(video) for video in read_videos(self._folder)]

    def boxes(self) -> Iterator[listings.BoxRow]:
        return listings.box_rows(self._folder)

    def samples(self) -> list[Sample]:
        return read_samples(self._folder)

    def labels(self) -> list[LabelEvent]:
        """The label log, oldest first."""
        return read_label_events(self._folder)

    def classes(self) -> list[ActionClass]:
        return list(read_classes(self._folder))

    def versions(self) -> list[listings.VersionRow]:
        return list(listings.version_rows(self._folder))

    def runs(self) -> list[listings.RunRow]:
        return list(listings.run_rows(self._folder))

    @staticmethod
    def models() -> list[listings.ModelRow]:
        from curate_train.models import MODELS

        return [
            listings.ModelRow(name, model.summary, model.needs, model.training_minutes, model.predicting_ms)
            for name, model in MODELS.items()
        ]

    def review(self, **options: Unpack[ReviewOptions]) -> None:
        """Serve the project to a browser until interrupted."""
        from curate.review.launch import review

        review(self._folder, options)

    def label(self, label: str, sample_ids: str | Iterable[str], *, who: str | None = None) -> Edit:
        """Give samples a class, or mark them `rejected` or `unsure`, as one step of undo."""
        decision = read_classes(self._folder).decision(label)
        ids = [sample_ids] if isinstance(sample_ids, str) else sample_ids
        author = Author(who or login_name(), "command")
        return label_samples(self._folder.db, [(sample_id, decision) for sample_id in ids], author)

    def undo(self, *, who: str | None = None, by: str | None = None, since: datetime | None = None) -> Reversal:
        """Take back one's own last edit, or that of `by`; with `since`, all of them from that time on."""
        return undo(self._folder.db, who or login_name(), by=by, since=since)

    def redo(self, *, who: str | None = None) -> Reversal:
        return redo(self._folder.db, who or login_name())

    def add_class(self, name: str, *, key: str | None = None, description: str = "", people: int = 1) -> ActionClass:
        from curate.catalog.class_edits import add_class

        return add_class(self._folder, name, key=key, description=description, people=people)

    def rename_class(self, name: str, new_name: str) -> ActionClass:
        from curate.catalog.class_edits import rename_class

        return rename_class(self._folder, name, new_name)

    def merge_classes(self, name: str, into: str) -> ActionClass:
        from curate.catalog.class_edits import merge_classes

        return merge_classes(self._folder, name, into)

    def set_videos(self, *videos: str | Path, **changes: Unpack[video_edits.VideoChanges]) -> list[listings.VideoRow]:
        return [listings.video_row(video) for video in video_edits.set_videos(self._folder, videos, **changes)]

    def remove_videos(self, *videos: str | Path) -> list[listings.VideoRow]:
        """Take videos out of the project. Old versions keep their samples, and ingesting one by name brings it back."""
        return [listings.video_row(video) for video in video_edits.remove_videos(self._folder, videos)]

    def merge_groups(self, *groups: str) -> list[listings.VideoRow]:
        """Make these groups one, so that no split parts them."""
        return [listings.video_row(video) for video in video_edits.merge_groups(self._folder, groups)]

    def suggest(self, *, ray: str | None = None) -> SuggestReport:
        """Propose a class for each unlabelled sample."""
        from curate.assist.commands import suggest

        return suggest(self._folder, ray)

    def audit(self, *, version: str | None = None, ray: str | None = None) -> Audit:
        """What most needs a person's eye, the most urgent first."""
        from curate.assist.commands import audit

        return audit(self._folder, version, ray)

    def search(
        self, text: str | None = None, *, like: str | Sequence[str] = (), top: int = 20, ray: str | None = None
    ) -> list[Found]:
        """The samples that best match a sentence, or are most like other samples."""
        from curate.assist.commands import search

        return search(self._folder, text, [like] if isinstance(like, str) else like, top, ray)

    def split(self, **options: Unpack[SplitOptions]) -> SplitReport:
        """Freeze the next version."""
        from curate.versions.making import make_version

        return make_version(self._folder, options)

    def diff(self, old: str, new: str) -> Differences:
        from curate.versions.differences import diff_versions

        return diff_versions(self._folder, old, new)

    def verify(self) -> VerifyReport:
        from curate.versions.verifying import verify

        return verify(self._folder)

    def clean(self, *, dry_run: bool = False) -> CleanReport:
        from curate.versions.cleaning import clean

        return clean(self._folder, dry_run=dry_run)

    def export(self, version: str, out: str | Path, **options: Unpack[ExportOptions]) -> ExportReport:
        from curate.exchange.exporting import export_version

        return export_version(self._folder, version, Path(out), options)

    def import_labels(self, file: str | Path, **options: Unpack[ImportOptions]) -> ImportReport:
        """Take labels and boxes from another tool's file, as one step of undo."""
        from curate.exchange.importing import import_labels

        return import_labels(self._folder, Path(file), options)

    def train(
        self,
        *models: str,
        version: str | None = None,
        joints: str | Path | None = None,
        **options: Unpack[TrainOptions],
    ) -> list[Run]:
        """Train each model on a version (the latest by default), as a run each. `joints` is a table of extra ones."""
        from curate.exchange.joints import read_joints
        from curate_train.runs import train

        if joints is not None:
            options["extra_joints"] = read_joints(Path(joints))
        frozen = read_version(self.root, version)
        return train(frozen, models, model_influenced(self._folder, frozen), **options)

    def evaluate(self, run: str, *, version: str | None = None) -> Evaluated:
        """A run's scores on its own version, or on the groups of another that it has not seen."""
        from curate_train.runs.evaluating import evaluate

        found, frozen = read_run(self.root, run), read_version(self.root, version) if version else None
        return evaluate(self.root, found, frozen, model_influenced(self._folder, frozen) if frozen else ())

    def compare(self, *runs: str, split: str | None = None, confused: str | None = None) -> Comparison:
        """These runs, or all from the oldest on, and how each differs from the first on the samples they share."""
        from curate_train.analysis.comparing import compare

        named = [read_run(self.root, name) for name in dict.fromkeys(runs)]
        found = named or sorted(read_runs(self.root).values(), key=lambda run: run.record.finished)
        return compare(found, split, confused)

    def predict(self, *sources: str | Path | int, run: str | Path, **options: Unpack[PredictOptions]) -> PredictReport:
        """Who does what when, in videos and folders, or from a camera's number or a stream's URL."""
        from curate.predict.pipeline import predict
        from curate.review.live import live_view

        host, port, browser = options.get("host"), options.get("port"), options.get("browser", True)
        view = partial(live_view, host=host, port=port, browser=browser) if options.get("view", True) else None
        return predict(self._folder, sources, run, options, view)
