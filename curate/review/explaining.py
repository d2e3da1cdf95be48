"""The worker that says why a run gave a sample its class. Its arguments are the project's folder and the run's."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from curate.review.worker import answer_questions
from curate_schemas.run import open_run


def _start() -> dict[str, Callable[..., object]]:
    from curate_train.analysis.explaining import Explainer
    from curate_train.analysis.pictures import inline_filmstrip

    root, run = Path(sys.argv[1]), open_run(Path(sys.argv[2]))
    explainer, one_at_a_time = Explainer(root, run), threading.Lock()

    def explain(sample_id: str) -> dict[str, Any]:
        with one_at_a_time:
            found = explainer.explain(sample_id)
        path = root / run.samples[sample_id]["path"]
        return {
            "heat": None if found.heat is None else inline_filmstrip(path, found.heat),
            "belief": dict(zip(run.record.classes, found.belief.T.tolist(), strict=True)),
            "nearest": {
                name: [{"id": each.sample_id, "similarity": each.similarity} for each in neighbours]
                for name, neighbours in found.nearest.items()
            },
        }

    return {"explain": explain}


answer_questions(_start)
