"""Why a run gave a sample its class. The model lives in a process of its own, so that it never delays a keystroke."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from curate_schemas.errors import CurateError
from curate_schemas.run import Run, open_run


class ExplainingProcess:
    """Starts at the first question. A line of JSON goes each way, and the process ends when its input does."""

    def __init__(self, root: Path, log: Path) -> None:
        self._root, self._log = root, log
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    def explain(self, run: Run, sample_id: str) -> dict[str, Any]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = self._start(run)
            assert self._process.stdin and self._process.stdout
            print(json.dumps(sample_id), file=self._process.stdin, flush=True)
            line = self._process.stdout.readline()
        if not line:
            raise CurateError(f"The model of run '{run.name}' could not be run.", remedy=f"{self._log} says why.")
        if "error" in (answer := json.loads(line)):
            raise CurateError(*answer["error"])
        return answer

    def _start(self, run: Run) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", "-m", __name__, str(self._root), str(run.folder)]
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("w") as log:
            return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def _answer_questions(root: Path, run: Run) -> None:
    # Whatever a library prints goes to the log, and not among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.nice(10)
    from curate_train.analysis.explaining import Explainer
    from curate_train.analysis.pictures import inline_filmstrip

    explainer = Explainer(root, run)
    for sample_id in map(json.loads, sys.stdin):
        try:
            found = explainer.explain(sample_id)
            path = root / run.samples[sample_id]["path"]
            answer: dict[str, Any] = {
                "heat": None if found.heat is None else inline_filmstrip(path, found.heat),
                "belief": dict(zip(run.record.classes, found.belief.T.tolist(), strict=True)),
                "nearest": {
                    name: [{"id": each.sample_id, "similarity": each.similarity} for each in neighbours]
                    for name, neighbours in found.nearest.items()
                },
            }
        except CurateError as error:
            answer = {"error": [error.cause, error.remedy]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _answer_questions(Path(sys.argv[1]), open_run(Path(sys.argv[2])))
