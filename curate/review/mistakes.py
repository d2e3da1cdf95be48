"""A run's error analysis: its confusion matrix as labels are corrected, its results, and one mistake explained."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from statistics import mean

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from curate.review.closer_look import SampleRequest
from curate.review.corrections import Nothing
from curate.review.focus import Verdict
from curate.review.subject import Pick
from curate.review.wall import Json, Wall
from curate_schemas.errors import CurateError
from curate_schemas.run import Run


def _run(wall: Wall) -> Run:
    if wall.focus.run is None:
        raise CurateError("This review is of no run.", remedy="Start it with --run.")
    return wall.focus.run


def _confusion(verdicts: Iterable[Verdict], classes: list[str]) -> Json:
    """A row for each label and a column for each prediction. A correction can add a class that the run lacks."""
    cells = Counter((each.label, each.predicted) for each in verdicts)
    labels = dict.fromkeys([*classes, *(label for label, _ in cells)])
    rows = [(label, [cells[label, predicted] for predicted in classes]) for label in labels]
    # The run could never predict such a class, and one sample of it would outweigh dozens.
    recalls = [cells[label, label] / sum(counts) for label, counts in rows[: len(classes)] if any(counts)]
    return {"rows": rows, "balanced_accuracy": mean(recalls) if recalls else None}


def matrix(wall: Wall, asked: Pick) -> Json:
    """One split by the version's labels and by today's, an account of the cell, and the other run if there is one."""
    from curate_train.analysis.confusions import account

    focus, run, split = wall.focus, _run(wall), asked.split or "val"
    frozen, today = (
        {sample_id: each for sample_id, each in verdicts.items() if each.split == split}
        for verdicts in (focus.verdicts, wall.corrected_verdicts())
    )
    classes = list(dict.fromkeys(focus.run_classes.values()))
    in_run = {name: was for was, name in focus.run_classes.items()}
    cell = [in_run[name] for name in asked.cell or () if name in in_run]
    pairing = focus.pairing(split) if focus.rival else None
    return {
        "split": split,
        "cell": asked.cell,
        "classes": classes,
        "frozen": _confusion(frozen.values(), classes),
        "corrected": _confusion(today.values(), classes),
        "relabelled": sum(each != frozen[sample_id] for sample_id, each in today.items()),
        "left_out": len(frozen) - len(today),
        "account": account(run, split, *cell) if len(set(cell)) == 2 else [],
        "pairing": pairing and asdict(pairing) | {"gained": len(pairing.gained), "lost": len(pairing.lost)},
    }


def results(wall: Wall, _: Nothing) -> Json:
    from curate_train.analysis import wording

    run = _run(wall)
    return {
        "record": run.record.model_dump(include={"model", "recipe", "version", "best_epoch", "history"}),
        "metrics": run.metrics.model_dump(),
        "cautions": list(wording.cautions(run)),
        "gaps": [*wording.gaps(run), *wording.over_folds(run)],
    }


def report(wall: Wall) -> Response:
    """A run may come from elsewhere, so its page is given no right to run scripts or to call this server."""
    if not (path := _run(wall).report).is_file() or path.is_symlink():
        raise HTTPException(404, "The run has no report.html.")
    return FileResponse(path, headers={"content-security-policy": "sandbox"})


def _by_class(wall: Wall, values: Mapping[str, object]) -> list[Json]:
    return [{"name": wall.focus.run_classes[name], "value": value} for name, value in values.items()]


def probabilities(wall: Wall, asked: SampleRequest) -> Json:
    rows = [row for row in _run(wall).predictions if row["sample_id"] == asked.sample_id]
    if not rows:
        raise CurateError("This sample is not in the run's version, so the run has no answer for it.")
    return {"probabilities": _by_class(wall, rows[-1]["probabilities"])}


def explanation(wall: Wall, asked: SampleRequest) -> Json:
    _run(wall)
    found = wall.explainer.ask("explain", asked.sample_id)
    return found | {name: _by_class(wall, found[name]) for name in ("belief", "nearest")}
