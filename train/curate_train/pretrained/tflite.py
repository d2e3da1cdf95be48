"""A network in a .tflite file that the user names."""

import threading
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_train.device import native_messages_hidden

MAX_MEGABYTES = 200


class LiteNetwork:
    """Any number of threads can call it at once, on a core each. `remedy` says which file to name instead."""

    def __init__(self, path: Path, what: str, remedy: str) -> None:
        try:
            with path.open("rb") as file:
                self.content = file.read(MAX_MEGABYTES * 1_000_000 + 1)
        except OSError as error:
            raise CurateError(f"Cannot read {what} {path}: {error.strerror}.", remedy) from error
        if len(self.content) > MAX_MEGABYTES * 1_000_000:
            raise CurateError(f"{path} is over {MAX_MEGABYTES} MB, too large for {what}.", remedy)
        self._local = threading.local()
        try:
            with native_messages_hidden():
                interpreter = self._interpreter()
        except (ValueError, RuntimeError) as error:
            raise CurateError(f"{path} is not a .tflite model.", remedy) from error
        self.inputs = [(tuple(each["shape"]), each["dtype"]) for each in interpreter.get_input_details()]
        self.output_shapes = [tuple(each["shape"]) for each in interpreter.get_output_details()]

    def _interpreter(self) -> Any:
        from ai_edge_litert.interpreter import Interpreter

        if not hasattr(self._local, "interpreter"):
            self._local.interpreter = Interpreter(model_content=self.content, num_threads=1)
            self._local.interpreter.allocate_tensors()
        return self._local.interpreter

    def __call__(self, picture: NDArray[Any]) -> list[NDArray[Any]]:
        interpreter = self._interpreter()
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], picture[None])
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"])[0] for each in interpreter.get_output_details()]
