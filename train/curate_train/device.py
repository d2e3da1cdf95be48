"""What the networks run on."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curate_schemas.progress import counted

# The driver's device on Linux, and the one that WSL passes through.
NVIDIA_DEVICES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))
CPU_INFO = Path("/proc/cpuinfo")
MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")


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


def has_bfloat16() -> bool:
    """Whether the processor computes in bfloat16. Without the instructions it is far slower than float32."""
    # oneDNN holds TensorFlow's only fast kernels for it, and these switches take them away.
    capped = os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0" or "ONEDNN_MAX_CPU_ISA" in os.environ
    return not capped and CPU_INFO.exists() and "avx512_bf16" in CPU_INFO.read_text()


def free_megabytes() -> float:
    """The memory that this process can still take, within its container's limit if it has one."""
    import psutil

    free = psutil.virtual_memory().available
    if MEMORY_LIMIT.exists() and (limit := MEMORY_LIMIT.read_text().strip()) != "max":
        free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return free / 1e6


def device_name() -> str:
    """The device in words, for the user and for a run's record."""
    if not has_gpu():
        return f"CPU ({counted(cores(), 'core')})"
    from curate_train.backend import DEVICES

    return "GPU" if len(DEVICES) == 1 else f"{len(DEVICES)} GPUs"
