"""How a frozen network runs: through OpenVINO on a processor, and as the Keras model itself on a GPU."""

import platform
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from curate_schemas.errors import CurateError
from curate_schemas.files import whole_folder
from curate_schemas.progress import log
from curate_train.device import CPU_INFO, cores, has_gpu, native_messages_hidden
from curate_train.pretrained.weights import Weights

# One array for each input of the network in, one for each output out.
Forward = Callable[..., list[NDArray[np.float32]]]


@dataclass(frozen=True)
class Network:
    """Weights, and the function that makes a Keras model of their file."""

    weights: Weights
    build: Callable[[Path], Any]
    # Names what `build` makes. A change to the layers needs a new name, or an old export would be used.
    graph: str
    # Changes its OpenVINO graph to run in 8-bit integers, with weights of so many bits. Used on x86 processors.
    quantise: Callable[[Any, int], None] | None = None

    @property
    def key(self) -> str:
        return f"{self.weights.name}-{self.weights.revision[:8]}-{self.graph}"

    def keras_model(self) -> Any:
        return self.build(self.weights.file())


def load_frozen(network: Network, streams: int = 1) -> Forward:
    """The network on the fastest path that this machine has. `streams` threads can call it at once."""
    exported = None if has_gpu() else _exported(network)
    return through_openvino(exported, streams) if exported else through_keras(network.keras_model())


def through_keras(model: Any) -> Forward:
    from curate_train.backend import keras

    # XLA would compile, and keep, a program for every size of picture.
    model.jit_compile = keras.backend.backend() == "jax"
    # One call fills the device, and Keras's JAX trainer keeps state between the steps of a call.
    turn = threading.Lock()

    def forward(*inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        with turn:
            return keras.tree.flatten(model.predict_on_batch(list(inputs) if inputs[1:] else inputs[0]))

    return forward


def through_openvino(exported: Path, streams: int) -> Forward:
    import openvino

    settings = {
        "NUM_STREAMS": streams,
        "INFERENCE_NUM_THREADS": max(streams, cores()),
        # Other processes share the cores, and pinned threads cannot move away from them.
        "ENABLE_CPU_PINNING": False,
        # Each size of picture leaves compiled kernels behind. This keeps those of the last dozen or so.
        "CPU_RUNTIME_CACHE_CAPACITY": 1000,
        # The compiled form loads in a third of the time.
        "CACHE_DIR": str(exported.parent / "compiled"),
    }
    # OpenVINO writes its cache in place, where another process could read half of it.
    with _lock(exported.parent):
        try:
            compiled = openvino.Core().compile_model(exported, "CPU", settings)
        except RuntimeError as error:
            cause = f"OpenVINO cannot load {exported}: {str(error).strip().splitlines()[-1]}"
            raise CurateError(cause, remedy=f"Delete {exported.parent}, which is then prepared again.") from error
    # OpenVINO sets up its link to numpy at the first use, and two threads that get there together deadlock.
    _ = openvino.Tensor(np.zeros(1, np.uint8)).data
    idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for _ in range(streams):
        idle.put(compiled.create_infer_request())

    def forward(*inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        request = idle.get()
        try:
            return list(request.infer(list(inputs)).to_tuple())
        finally:
            idle.put(request)

    return forward


def _lock(folder: Path) -> FileLock:
    return FileLock(f"{folder}.lock")


def _exported(network: Network) -> Path | None:
    """The network's OpenVINO file, written at first use. None where Keras's back end cannot write it."""
    bits = _weight_bits() if network.quantise else None
    name = f"{network.key}-{bits}-bit" if bits else network.key
    folder = user_cache_path("curate", ensure_exists=True) / "networks" / name
    path = folder / "network.xml"
    if path.exists():
        return path
    # Missing weights are reported before the seconds that Keras takes to start.
    network.weights.file()
    from curate_train.backend import keras

    # From the other back ends, Keras's export goes through TensorFlow, which they exist to do without.
    if keras.backend.backend() != "tensorflow":
        return None
    with _lock(folder):
        if not path.exists():
            log.info("Preparing %s for this processor, once.", network.weights.name)
            with whole_folder(folder) as partial, native_messages_hidden():
                _export(network, bits, partial / path.name)
    return path


def _weight_bits() -> int | None:
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return None
    # Without the VNNI instructions, two products are added in 16 bits, which whole bytes overflow.
    return 8 if CPU_INFO.exists() and "vnni" in CPU_INFO.read_text() else 7


def _export(network: Network, weight_bits: int | None, path: Path) -> None:
    import openvino

    graph = openvino_graph(network.keras_model())
    if network.quantise and weight_bits:
        network.quantise(graph, weight_bits)
    openvino.save_model(graph, path, compress_to_fp16=False)


def openvino_graph(model: Any) -> Any:
    import openvino

    with TemporaryDirectory() as scratch:
        model.export(f"{scratch}/network.xml", format="openvino", verbose=False)
        core = openvino.Core()
        core.set_property({"ENABLE_MMAP": False})
        graph = core.read_model(f"{scratch}/network.xml")
    # Every node that nothing reads comes out as one more output, after the model's own.
    return openvino.Model(graph.get_results()[: len(model.outputs)], graph.get_parameters())
