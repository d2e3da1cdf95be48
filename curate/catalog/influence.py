"""Which labels a model had a hand in."""

from curate.catalog.folder import ProjectFolder
from curate_schemas.version import Version

AUDIT_VIA = "audit"
# The ways of labelling in which a person sees a model's answer first.
MODEL_VIAS = ("error view", "proposal", AUDIT_VIA)


def model_influenced(folder: ProjectFolder, version: Version) -> set[str]:
    """The version's samples whose frozen label a person gave in one of those ways."""
    sql = (
        f"SELECT sample_id, class_id FROM standing_events JOIN batches ON batches.id = batch WHERE via IN {MODEL_VIAS}"
    )
    given = set(map(tuple, folder.db.rows(sql)))
    return {
        row["sample_id"]
        for part in (version.folds or [version] if given else [])
        for row in part.manifest + part.reserve
        if row["state"] == "reviewed" and (row["sample_id"], version.record.class_ids[row["label"]]) in given
    }


def settled_doubts(folder: ProjectFolder) -> set[str]:
    """The samples whose present label a person gave, or upheld, with the audit's doubt in view."""
    sql = (
        "SELECT sample_id FROM standing_events event JOIN batches ON batches.id = batch"
        " JOIN samples ON samples.id = sample_id AND samples.class_id = event.class_id WHERE via = ?"
    )
    return {sample_id for (sample_id,) in folder.db.rows(sql, AUDIT_VIA)}
