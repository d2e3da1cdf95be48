"""Learning curves for TensorBoard, written as they grow."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from curate_schemas.run import Epoch


@contextmanager
def board(folder: Path, history: Sequence[Epoch] = ()) -> Iterator[Callable[[int, Epoch], None]]:
    """Starts the curves afresh from `history`, and yields a function that adds an epoch by its number."""
    # TensorBoard's own Writer imports TensorFlow only to open the file.
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time():.0f}").open("wb", buffering=0) as file:

        def add(number: int, epoch: Epoch) -> None:
            figures = [{"tag": name, "simple_value": figure} for name, figure in epoch]
            event = Event(wall_time=time.time(), step=number, summary={"value": figures})
            RecordWriter(file).write(event.SerializeToString())

        for number, epoch in enumerate(history, start=1):
            add(number, epoch)
        yield add
