"""The random check: how many proposals are right, judged on samples that no model chose."""

import json
import random
from typing import NamedTuple

from curate.catalog.folder import ProjectFolder
from curate.catalog.review_state import read_document, write_documents
from curate_schemas.errors import CurateError
from curate_schemas.progress import counted

_DOCUMENT = "random check", "last"


class Estimate(NamedTuple):
    sample_ids: list[str]
    checked: int
    right: int
    # None until the whole draw is answered, since people answer the plainly wrong ones first.
    share: float | None
    interval: tuple[float, float] | None
    # How many there were to draw from.
    proposals: int
    message: str


def draw_check(folder: ProjectFolder, size: int = 48, chance: random.Random | None = None) -> list[str]:
    """Draw evenly from all proposed samples, and note what each is proposed as, before anything is learned from it."""
    proposed = folder.db.rows("SELECT id, class_id FROM samples WHERE state = 'proposed' AND NOT retired")
    if not proposed:
        raise CurateError("There are no proposals to check.", remedy="Make some with `curate suggest`.")
    drawn = dict((chance or random.Random()).sample(proposed, min(size, len(proposed))))
    kind, name = _DOCUMENT
    write_documents(folder.db, kind, {name: json.dumps({"proposals": len(proposed), "drawn": drawn})})
    return list(drawn)


def read_check(folder: ProjectFolder) -> Estimate | None:
    """The last draw's result. A sample that was rejected, set aside or cut again counts as wrong."""
    document = read_document(folder.db, *_DOCUMENT)
    if document is None:
        return None
    check = json.loads(document)
    ids, proposals = list(check["drawn"]), check["proposals"]
    checked, right = folder.db.rows(
        "SELECT count(*), count(*) FILTER (WHERE class_id = coalesce(merged_into, classes.id) AND NOT retired)"
        " FROM json_each(?) drawn JOIN samples ON samples.id = drawn.key JOIN classes ON classes.id = drawn.value"
        " WHERE state NOT IN ('proposed', 'unlabelled') OR flag != '' OR retired",
        json.dumps(check["drawn"]),
    )[0]
    if checked < len(ids):
        message = f"Answer the other {counted(len(ids) - checked, 'sample')} of the random check to get an estimate."
        return Estimate(ids, checked, right, None, None, proposals, message)

    from scipy.stats import binomtest

    low, high = map(float, binomtest(right, checked).proportion_ci(method="wilson"))
    message = (
        f"{right} of {checked} random proposals were right. Of the {proposals:,} that there were then,"
        f" probably {low:.0%} to {high:.0%} were right."
    )
    return Estimate(ids, checked, right, right / checked, (low, high), proposals, message)
