"""A class's colour, which follows its id and so outlives a rename. White text is readable on each."""

from curate.catalog.classes import OTHER_ID

_OTHER = "#667085"
_COLOURS = (
    *("#d62f4b", "#8a4fd8", "#1673d1", "#12855b", "#a86a00", "#c2359a"),
    *("#0b8294", "#66790f", "#96522e", "#4d55c9", "#8e2f58", "#2f6649"),
)


def class_colour(class_id: int) -> str:
    return _OTHER if class_id == OTHER_ID else _COLOURS[(class_id - 1) % len(_COLOURS)]
