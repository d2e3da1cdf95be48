"""What the networks run on."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The driver's device on Linux, and the one that WSL passes through.
NVIDIA_DEVICES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def native_messages_hidden() -> Iterator[None]:
    """Hide what C++ libraries print to standard error as they start, unless the block fails."""
    sys.stderr.flush()
    kept = os.dup(2)
    with tempfile.TemporaryFile() as hidden:
        os.dup2(hidden.fileno(), 2)
        try:
            yield
        except Exception:
            hidden.seek(0)
            os.write(kept, hidden.read())
            raise
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def has_gpu() -> bool:
    """Whether Keras can use a GPU. A machine with no NVIDIA device answers without importing it."""
    if not any(map(Path.exists, NVIDIA_DEVICES)):
        return False
    from curate_train.backend import DEVICES

    return DEVICES[0].startswith("gpu")


def device_name() -> str:
    """The device in words, for the user and for a run's record."""
    return "GPU" if has_gpu() else f"CPU ({cores()} core{'s' * (cores() > 1)})"
