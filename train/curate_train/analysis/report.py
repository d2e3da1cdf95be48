"""Reports: each is one HTML file with no scripts and nothing to fetch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from curate_schemas.files import write_whole
from curate_schemas.run import Evaluation, Prediction, Run, Scores, damaged_run
from curate_schemas.version import ManifestRow
from curate_schemas.words import SPLITS, Split
from curate_train.analysis import wording
from curate_train.analysis.confusions import account_of, commonest_confusions, mistakes
from curate_train.analysis.pictures import inline_filmstrip

if TYPE_CHECKING:
    from curate_train.analysis.explaining import Explanation

# These keep a report to a few megabytes. The wall has the rest.
SHOWN_CONFUSIONS = 12
SHOWN_CLIPS = 6


@dataclass(frozen=True)
class _Scored:
    """Predictions of a run, on its own version or another."""

    project: Path
    run: Run
    predictions: Sequence[Prediction]
    samples: Mapping[str, ManifestRow]

    def confusions(self, split: Split, scores: Scores) -> dict[tuple[str, str], dict[str, Any]]:
        rows = [row for row in self.predictions if row["split"] == split]
        return {
            (label, predicted): {
                "anchor": f"{split}-{rank}",
                "account": account_of(rows, self.samples, self.run, label, predicted),
                "clips": [
                    self.samples[row["sample_id"]] | row
                    for row in mistakes(rows, split, label, predicted)[:SHOWN_CLIPS]
                ],
            }
            for rank, (_, label, predicted) in enumerate(commonest_confusions(scores)[:SHOWN_CONFUSIONS])
        }

    def write(self, path: Path, template: str, scores: Mapping[Split, Scores | None], **more: object) -> None:
        templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"percent": "{:.1%}".format, "span": wording.span, "file": lambda name: Path(name).name}
        templates.globals |= {
            "picture": lambda path, heat=None: inline_filmstrip(self.project / path, heat),
            "wording": wording,
        }
        found = {split: each for split, each in scores.items() if each}
        confusions = {split: self.confusions(split, each) for split, each in found.items() if split != "train"}
        page = templates.get_template(template).render(run=self.run, scores=found, confusions=confusions, **more)
        write_whole(path, page.encode())


def write_report(project: Path, run: Run, name: str, explained: "Mapping[str, Explanation] | None" = None) -> None:
    """`name` is the run's, which its folder may not have yet."""
    scores = {split: getattr(run.metrics, split) for split in SPLITS}
    if any(None in (each.per_video, each.calibration_error) for each in scores.values()):
        raise damaged_run(run.folder / "metrics.json")
    scored = _Scored(project, run, run.predictions, run.samples)
    scored.write(run.report, "run.html.j2", scores, name=name, explained=explained or {}, on_wall=True)


def write_evaluation_report(
    project: Path,
    folder: Path,
    run: Run,
    evaluation: Evaluation,
    predictions: Sequence[Prediction],
    samples: Mapping[str, ManifestRow],
) -> None:
    scores: dict[Split, Scores | None] = {"val": evaluation.val, "test": evaluation.test}
    scored, path = _Scored(project, run, predictions, samples), folder / run.report.name
    scored.write(path, "evaluation.html.j2", scores, name=run.name, evaluation=evaluation, on_wall=False)
