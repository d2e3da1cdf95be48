"""The closed sets of words that stored files and the interface share."""

from typing import Literal, get_args

Kind = Literal["recorded", "game", "film"]
State = Literal["unlabelled", "proposed", "imported", "reviewed", "rejected"]
Split = Literal["train", "val", "test"]

KINDS: tuple[Kind, ...] = get_args(Kind)
STATES: tuple[State, ...] = get_args(State)
# From the most exposed to a model to the least.
SPLITS: tuple[Split, ...] = get_args(Split)

OTHER = "other"

# x1, y1, x2, y2 as fractions of the picture as a player shows it.
Box = tuple[float, float, float, float]
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)

SAMPLE_FRAMES = 10
CROP_HEIGHT = 200
CROP_WIDTH = 145
