"""LABEL:PREDICTION, the way to name one cell of a confusion matrix."""

from collections.abc import Callable

from curate_schemas.errors import CurateError


def parse_confusion(text: str, named: Callable[[str], str]) -> tuple[str, str]:
    """`named` gives a class's own spelling, or raises `CurateError`. A name may itself hold a colon."""
    errors = []
    for colon in (place for place, letter in enumerate(text) if letter == ":"):
        try:
            return named(text[:colon]), named(text[colon + 1 :])
        except CurateError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    raise CurateError(f"'{text}' does not name two classes.", "Write LABEL:PREDICTION, such as fight:run.")
