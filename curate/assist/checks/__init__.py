"""The audit's checks, one a file. None opens the catalog."""

from collections.abc import Callable

from curate.assist.checks import coverage, crop, duplicate, label, leak, outlier, shortcut
from curate.assist.evidence import Evidence, Results

CHECKS: dict[str, Callable[[Evidence], Results]] = {
    "label": label.check,
    "duplicate": duplicate.check,
    "outlier": outlier.check,
    "crop": crop.check,
    "leak": leak.check,
    "shortcut": shortcut.check,
    "coverage": coverage.check,
}
