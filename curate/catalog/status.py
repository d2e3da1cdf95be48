"""A project at a glance."""

import shlex
from collections import Counter
from dataclasses import dataclass

from curate.catalog.classes import read_classes
from curate.catalog.folder import ProjectFolder
from curate_schemas.run import RunRecord, read_runs, run_names
from curate_schemas.slicing import slicing_key
from curate_schemas.version import read_versions, version_names
from curate_schemas.words import KINDS, STATES


@dataclass(frozen=True)
class ClassCount:
    """`samples`, `groups` and `kinds` count the imported and the reviewed, which can enter a version."""

    name: str
    samples: int
    groups: int
    target: int | None
    states: dict[str, int]
    kinds: dict[str, int]


@dataclass(frozen=True)
class Status:
    videos: int
    samples: int
    groups: int
    assumed_groups: int
    conflicts: int
    states: dict[str, int]
    kinds: dict[str, int]
    classes: list[ClassCount]
    versions: list[str]
    runs: list[str]
    # Those of both whose train and val were split by sample.
    leaky_versions: list[str]
    leaky_runs: list[str]
    next_command: str
    next_reason: str


def read_status(folder: ProjectFolder) -> Status:
    db = folder.db
    rows = db.rows(
        "SELECT class_id, state, flag, kind, group_name || coalesce(' #' || CAST(start_s / block_s AS INTEGER), ''),"
        " group_stated, count(*) FROM samples JOIN videos ON videos.id = video_id WHERE NOT retired"
        " GROUP BY 1, 2, 3, 4, 5"
    )
    states, kinds = dict.fromkeys(STATES, 0), dict.fromkeys(KINDS, 0)
    by_state: Counter[tuple[int, str]] = Counter()
    by_kind: Counter[tuple[int, str]] = Counter()
    class_groups = set()
    for class_id, state, _, kind, group, _, count in rows:
        states[state] += count
        kinds[kind] += count
        by_state[class_id, state] += count
        if state in ("imported", "reviewed"):
            by_kind[class_id, kind] += count
            class_groups.add((class_id, group))
    group_counts = Counter(class_id for class_id, _ in class_groups)
    classes = [
        ClassCount(
            name=each.name,
            samples=sum(by_kind[each.id, kind] for kind in KINDS),
            groups=group_counts[each.id],
            target=each.target,
            states={state: by_state[each.id, state] for state in ("proposed", "imported", "reviewed")},
            kinds={kind: by_kind[each.id, kind] for kind in KINDS},
        )
        for each in read_classes(folder)
    ]
    groups = {row[4]: row[5] for row in rows}
    versions, runs = version_names(folder.root), run_names(folder.root)
    frozen, trained = read_versions(folder.root), {name: run.record for name, run in read_runs(folder.root).items()}
    command, reason = _next_step(folder, classes, sum(states.values()), list(frozen), trained)
    return Status(
        videos=db.value("SELECT count(*) FROM videos WHERE status != 'removed'"),
        samples=sum(states.values()),
        groups=len(groups),
        assumed_groups=sum(not stated for stated in groups.values()),
        conflicts=sum(row[6] for row in rows if row[2] == "conflict"),
        states={str(state): count for state, count in states.items()},
        kinds={str(kind): count for kind, count in kinds.items()},
        classes=classes,
        versions=versions,
        runs=runs,
        leaky_versions=[name for name, version in frozen.items() if version.record.leaky],
        leaky_runs=[name for name, record in trained.items() if record.leaky],
        next_command=command,
        next_reason=reason,
    )


def _next_step(
    folder: ProjectFolder, classes: list[ClassCount], samples: int, versions: list[str], runs: dict[str, RunRecord]
) -> tuple[str, str]:
    key = slicing_key(folder.settings.sampling, folder.settings.crop)
    if folder.db.value("SELECT count(*) FROM videos WHERE status = 'partial'"):
        return "curate ingest", "an ingest was interrupted, and running the same command again finishes it"
    if folder.db.value("SELECT count(*) FROM videos WHERE status != 'removed' AND sliced_with != ?", key):
        return "curate ingest", "the sampling or crop settings have changed, and this slices again"
    if not samples:
        return "curate ingest FOLDER", "there are no samples yet"
    if sum(each.samples > 0 for each in classes) < 2:
        return "curate review", "fewer than two classes have labelled samples"
    if not versions:
        return "curate split", "there is no version yet; check the labels first with `curate review`"
    latest = [name for name, record in runs.items() if record.version == versions[-1]]
    if not latest:
        return "curate train xclip", f"nothing has been trained on {versions[-1]}"
    newest = max(latest, key=lambda name: runs[name].finished)
    return f"curate review --run {shlex.quote(newest)}", "look at the clips behind its mistakes"
