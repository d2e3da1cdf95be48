"""A table of joints that MoveNet does not find, such as the ends of a stick."""

from pathlib import Path

from curate.exchange.readers.text import number
from curate.ingest.sheets import read_headed
from curate_schemas.errors import CurateError
from curate_schemas.settings import class_key
from curate_schemas.words import SAMPLE_FRAMES
from curate_train.models import ExtraJoints

HEADINGS = {"sample_id": ("sample id",), "frame": ("frame",), "x": ("x",), "y": ("y",), "joint": ("joint",)}
REMEDY = (
    f"Give the columns sample_id,frame,x,y,joint, with frames from 0 to {SAMPLE_FRAMES - 1} "
    "and x and y as fractions of the crop."
)
# In crops from the crop's middle. A stick may reach outside it, but more than this is pixels.
MAX_REACH = 1.5


def read_joints(path: Path) -> ExtraJoints:
    joints: dict[tuple[str, str, int], tuple[float, float]] = {}
    for line, cells in read_headed(path, HEADINGS, {name: name for name in HEADINGS}, REMEDY):
        try:
            if isinstance(cells, CurateError) or not all(cells.values()):
                raise ValueError(cells)
            sample_id, name = cells["sample_id"], class_key(cells["joint"])
            frame, x, y = (number(cells[column].replace(",", ".")) for column in ("frame", "x", "y"))
        except ValueError as error:
            raise CurateError(f"{path}, line {line} is not a joint.", REMEDY) from error
        if frame not in range(SAMPLE_FRAMES) or max(abs(x - 0.5), abs(y - 0.5)) > MAX_REACH:
            raise CurateError(f"{path}, line {line} has frame {frame:g} at {x:g}, {y:g}, outside a sample.", REMEDY)
        if joints.setdefault((sample_id.lower(), name, int(frame)), (x, y)) != (x, y):
            raise CurateError(f"{path}, line {line} gives '{name}' a second place in one frame.", "Keep one of them.")
    if not joints:
        raise CurateError(f"{path} holds no joints.", REMEDY)
    return joints
