"""What `curate review` can be asked for."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypedDict


class ReviewOptions(TypedDict, total=False):
    # Show this run's predictions, starting with its mistakes.
    run: str | None
    # "fight:run": only the samples labelled fight that the run calls run.
    confused: str | None
    # Another run: open what only one of the two gets right.
    against: str | None
    split: str | None
    version: str | None
    # Open only these videos and groups.
    video: str | Path | Sequence[str | Path] | None
    group: str | Sequence[str] | None
    # MoveNet's .tflite file, for the skeleton in the closer look. Default: $CURATE_MOVENET.
    movenet: str | Path | None
    host: str | None
    # 0 takes any free port.
    port: int | None
    # False prints the address without opening it.
    browser: bool
    # The name in the log, until a reviewer gives their own in the browser.
    who: str | None
    # Given the URL once the review is ready. By default it is printed.
    announce: Callable[[str], None]
