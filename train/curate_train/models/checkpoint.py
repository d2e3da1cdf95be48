"""The state of a fitting, from which it can go on exactly."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from curate_schemas.files import write_whole
from curate_schemas.progress import log
from curate_schemas.run import Epoch


class Standing(BaseModel):
    """How far a fitting has come."""

    batch: int
    precision: str
    history: list[Epoch] = []
    best_epoch: int = 0
    # Of the epoch under way: the samples done, and their weighted losses and hits.
    position: int = 0
    loss_sum: float = 0.0
    hit_sum: float = 0.0
    timed_samples: int = 0
    timed_s: float = 0.0
    # Pretraining keeps only this: the mean loss of each epoch that is done.
    losses: list[float] = []


@dataclass
class Checkpoint:
    standing: Standing
    # Weights, the optimiser's state and that of the layers' random generators. Empty before the first step.
    variables: list[NDArray[Any]] = field(default_factory=list)
    best_weights: list[NDArray[Any]] = field(default_factory=list)

    def write(self, path: Path) -> None:
        file = io.BytesIO()
        notes: dict[str, Any] = {"standing": self.standing.model_dump_json(), "variables": len(self.variables)}
        np.savez(file, *self.variables, *self.best_weights, **notes)
        write_whole(path, file.getvalue())


def read_checkpoint(path: Path) -> Checkpoint | None:
    if not path.exists():
        return None
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = [file[name] for name in file if name.startswith("arr_")]
            standing, count = Standing.model_validate_json(str(file["standing"])), int(file["variables"])
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        log.warning("The checkpoint %s is damaged, so fitting starts again.", path)
        return None
    return Checkpoint(standing, arrays[:count], arrays[count:])
