"""Which samples a model may learn from without labels."""

from curate_schemas.version import ManifestRow, Version

MAX_UNLABELLED = 20_000


def _apart(version: Version, rows: list[ManifestRow]) -> list[ManifestRow]:
    """A sound version has no val or test group in these tables, but a leaky one has."""
    held_out = {row["group"] for row in version.rows("val") + version.rows("test")}
    return [row for row in rows if row["group"] not in held_out]


def unlabelled_rows(version: Version) -> list[ManifestRow]:
    """An even spread of unlabelled.csv, less any whose filmstrip is not here."""
    rows = _apart(version, version.unlabelled)
    return [row for row in rows[:: len(rows) // MAX_UNLABELLED + 1] if (version.project / row["path"]).is_file()]


def pretraining_rows(version: Version) -> list[ManifestRow]:
    """Train's own samples, then the unlabelled ones. None is of a val or test group."""
    return _apart(version, version.rows("train")) + unlabelled_rows(version)
