"""A process that answers questions, so that a model's imports and arithmetic never delay a keystroke.

Each question and each answer is a line of JSON. The process ends when its input does, however the review dies.
"""

import json
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from curate_schemas.errors import CurateError


class Worker:
    """Runs `python -m MODULE ARGUMENTS` from the first question on, and again if it dies. Any thread may ask."""

    def __init__(self, module: str, arguments: Sequence[Path], log: Path) -> None:
        self._command, self._log = [sys.executable, "-P", "-m", module, *map(str, arguments)], log
        self._process: subprocess.Popen[str] | None = None
        self._waiting: dict[int, Future[dict[str, Any]]] = {}
        self._tickets = count()
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._closed = False

    def ask(self, question: str, *details: object) -> Any:
        reply: Future[dict[str, Any]] = Future()
        with self._lock:
            if self._closed:
                raise CurateError("The review is ending.")
            process = self._process = self._process or self._start()
            self._waiting[ticket := next(self._tickets)] = reply
        # If the process has just died, the reader answers for it.
        with suppress(OSError), self._writing:
            print(json.dumps([ticket, question, details]), file=process.stdin, flush=True)
        match reply.result():
            case {"answer": answer}:
                return answer
            case {"refusal": [cause, remedy]}:
                raise CurateError(cause, remedy)
        raise CurateError("The model could not be run.", remedy=f"{self._log} says why.")

    def _start(self) -> subprocess.Popen[str]:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("w") as log:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            process = subprocess.Popen(self._command, text=True, **pipes)
        threading.Thread(target=self._read, args=[process], daemon=True).start()
        return process

    def _read(self, process: subprocess.Popen[str]) -> None:
        for line in process.stdout or ():
            if line.endswith("\n"):
                ticket, reply = json.loads(line)
                self._waiting.pop(ticket).set_result(reply)
        process.wait()
        with self._lock:
            self._process = None
            while self._waiting:
                self._waiting.popitem()[1].set_result({})

    def close(self) -> None:
        with self._lock:
            self._closed, process = True, self._process
        if process:
            process.kill()
            process.wait()


def answer_questions(start: Callable[[], Mapping[str, Callable[..., object]]]) -> None:
    """The worker's own side. `start` gives a function for each question, and each call has its own thread."""
    # Whatever a library prints goes to the log, and not among the answers.
    answers, writing = os.fdopen(os.dup(sys.stdout.fileno()), "w"), threading.Lock()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.nice(10)
    functions = start()

    def answer(ticket: int, question: str, details: list[object]) -> None:
        try:
            line = json.dumps([ticket, {"answer": functions[question](*details)}])
        except CurateError as error:
            line = json.dumps([ticket, {"refusal": [error.cause, error.remedy]}])
        except Exception:
            traceback.print_exc()
            line = json.dumps([ticket, {}])
        with writing:
            print(line, file=answers, flush=True)

    for asked in sys.stdin:
        threading.Thread(target=answer, args=json.loads(asked), daemon=True).start()
    os._exit(0)
