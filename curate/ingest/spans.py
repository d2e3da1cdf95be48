"""Times and labelled spans as people write them."""

import math
import re
import unicodedata
from typing import NamedTuple

from curate_schemas.errors import CurateError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+) *(?:s|sec|secs|seconds)?")
_SPOKEN = re.compile(r"(?:(\d+) *h *)?(?:(\d+) *m(?:in)? *)?(?:(\d+(?:[.,]\d+)?) *s(?:ec)?)?")
_BRACKETED = re.compile(r"(?<![^\[\];])[,:]*+([^\[\];]++)\[([^\[\]]*+)\]")
MAX_CELL = 10_000


class Said(NamedTuple):
    """A label, as it was written, for a stretch of a video."""

    label: str
    start_s: float = 0.0
    end_s: float = math.inf


def parse_time(text: str) -> float:
    """Seconds from `83.5`, `83,5`, `1:23.5`, `00:01:23,500` or `1m23.5s`."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if re.fullmatch(r"\d(\.\d+)?e[-+]?\d\d?", text):
        return round(float(text), 6)
    # With decimals after it, a separator of thousands cannot be mistaken.
    text = re.sub(r"^(\d{1,3})([ .,])(?=\d{3}(?!\2)[.,]\d+$)", r"\1", text)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise CurateError(
            f"The time '{text}' could be {text.replace(',', '.')} s or {text.replace(',', '')} s.",
            remedy="Write the one that you mean.",
        )
    if 0 < len(text) < 40 and (match := _TIME.fullmatch(text) or _SPOKEN.fullmatch(text)):
        hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
        if ":" not in text or (seconds < 60 and (match[1] is None or minutes < 60)):
            return round(3600 * hours + 60 * minutes + seconds, 6)
    raise CurateError(f"'{text}' is not a time.", remedy="Write seconds as 83.5, or 1:23.5, or 00:01:23,500.")


def parse_spans(label: str, start: str, end: str) -> list[Said]:
    """The spans of a table's row: its label between its times, or a list like `sit[0 to 2; 5 to 6]; run[2-5]`."""
    if len(label) > MAX_CELL:
        raise CurateError(f"Its label is longer than {MAX_CELL:,} characters.", remedy="Use one row for each span.")
    if not label.rstrip(" ;,.").endswith("]") or not re.search(r"\[\s*[\d.]", label):
        return [_span(label, start, end)] if label else []
    spans = []
    if leftover := _BRACKETED.sub("", label).strip(" ;,:."):
        raise CurateError(f"'{leftover}' has no times.", remedy="Write each span like sit[0 to 2.5].")
    for name, stretches in _BRACKETED.findall(label):
        for stretch in stretches.split(";"):
            times = re.split(r"to|[-\u2013]", stretch, flags=re.IGNORECASE)
            if len(times) != 2:
                raise CurateError(f"'{stretch.strip()}' is not a span.", remedy="Write it like [0 to 2.5].")
            spans.append(_span(name.strip(" ,:"), *times))
    return spans


def _span(label: str, start: str, end: str) -> Said:
    span = Said(label, parse_time(start) if start else 0.0, parse_time(end) if end else math.inf)
    if span.end_s <= span.start_s:
        raise CurateError(
            f"It ends at {span.end_s:g} s, which is not after its start at {span.start_s:g} s.", "Correct the times."
        )
    return span
