"""Learning curves for TensorBoard, written as they grow."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from curate_schemas.run import Epoch


@contextmanager
def board(folder: Path, history: Sequence[Epoch] = ()) -> Iterator[Callable[[int, Epoch], None]]:
    """Starts the curves afresh from `history`, and yields a function that adds an epoch by its number."""
    from tensorboard.summary import Writer

    shutil.rmtree(folder, ignore_errors=True)
    with closing(Writer(str(folder))) as writer:

        def add(number: int, epoch: Epoch) -> None:
            for name, figure in epoch:
                writer.add_scalar(name, figure, number)
            writer.flush()

        for number, epoch in enumerate(history, start=1):
            add(number, epoch)
        yield add
