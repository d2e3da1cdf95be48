"""Reading the arrays that a run keeps."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from curate_schemas.run import damaged_run


def read_arrays(path: Path, **shapes: tuple[int, ...]) -> list[NDArray[Any]]:
    """The named arrays of an .npz file, which must have these shapes."""
    try:
        with np.load(path, allow_pickle=False) as file:
            return [file[name].reshape(shape) for name, shape in shapes.items()]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise damaged_run(path) from error
