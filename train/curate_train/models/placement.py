"""Where and in what precision a network is fitted. None of it needs an option."""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_train.backend import DEVICES, keras
from curate_train.device import has_bfloat16, has_gpu


def fastest_precision() -> str:
    # Every GPU has float16, and Keras scales the loss for it. Only TensorFlow uses a processor's bfloat16.
    if has_gpu():
        return "mixed_float16"
    return "mixed_bfloat16" if has_bfloat16() and keras.backend.backend() == "tensorflow" else "float32"


@contextmanager
def building(precision: str, seed: int = 0) -> Iterator[None]:
    """Layers made in the block compute in this precision, and repeat with the seed."""
    # Keras takes both from global state, so the caller's is put back.
    policy, python_state, numpy_state = keras.config.dtype_policy(), random.getstate(), np.random.get_state()
    keras.config.set_dtype_policy(precision)
    keras.utils.set_random_seed(seed)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(policy)
        random.setstate(python_state)
        np.random.set_state(numpy_state)


class Devices:
    """All the GPUs, or the processor. A network is made and fitted inside `scope`, on `shared_out` batches."""

    def __init__(self) -> None:
        self.count = len(DEVICES)
        self.scope: Callable[[], AbstractContextManager[Any]] = nullcontext
        self.shared_out: Callable[[NDArray[Any]], Any] = np.asarray
        if self.count > 1 and keras.backend.backend() == "tensorflow":
            from curate_train.mirrored import Mirrored

            mirrored = Mirrored(DEVICES)
            self.scope, self.shared_out = mirrored.scope, mirrored.shared_out
        elif self.count > 1:
            self.scope = keras.distribution.DataParallel(devices=DEVICES).scope


def is_out_of_memory(error: Exception) -> bool:
    """Each back end has an exception of its own for this."""
    said = f"{type(error).__name__} {error}"
    return isinstance(error, MemoryError) or "ResourceExhausted" in said or "RESOURCE_EXHAUSTED" in said
