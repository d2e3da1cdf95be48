"""A table of joints that MoveNet does not find, such as the ends of a stick."""

from pathlib import Path

from curate.exchange.readers.text import number, read_rows
from curate_schemas.errors import CurateError
from curate_schemas.words import SAMPLE_FRAMES
from curate_train.models import ExtraJoints

REMEDY = (
    f"Give rows of sample_id,frame,x,y,joint in that order, with frames from 0 to {SAMPLE_FRAMES - 1} "
    "and x and y as fractions of the crop."
)
# In crops from the crop's middle. A stick may reach outside it, but more than this is pixels.
MAX_REACH = 1.5


def read_joints(path: Path) -> ExtraJoints:
    try:
        rows = list(read_rows(path))
    except OSError as error:
        raise CurateError(f"Cannot read the joints {path}: {error.strerror}.", remedy="Check the path.") from error
    joints: dict[tuple[str, str, int], tuple[float, float]] = {}
    for line, cells in rows:
        try:
            sample_id, *numbers, name = cells
            frame, x, y = map(number, numbers)
        except ValueError as error:
            raise CurateError(f"{path}, line {line} is not a joint.", REMEDY) from error
        if frame not in range(SAMPLE_FRAMES) or max(abs(x - 0.5), abs(y - 0.5)) > MAX_REACH:
            raise CurateError(f"{path}, line {line} has frame {frame:g} at {x:g}, {y:g}, outside a sample.", REMEDY)
        if joints.setdefault((sample_id.lower(), name, int(frame)), (x, y)) != (x, y):
            raise CurateError(f"{path}, line {line} gives '{name}' a second place in one frame.", "Keep one of them.")
    if not joints:
        raise CurateError(f"{path} holds no joints.", REMEDY)
    return joints
