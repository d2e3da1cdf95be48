"""What people make in the browser besides labels. It is kept here because FiftyOne's database is only a cache."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping

from curate.catalog.database import Database
from curate.catalog.imports import INGEST_SOURCE


def read_tags(db: Database, sample_ids: Collection[str]) -> dict[str, list[str]]:
    """The sorted tags of those samples that have any."""
    sql = "SELECT sample_id, tag FROM sample_tags WHERE sample_id IN (SELECT value FROM json_each(?)) ORDER BY tag"
    tags = defaultdict(list)
    for sample_id, tag in db.rows(sql, json.dumps(list(sample_ids))):
        tags[sample_id].append(tag)
    return dict(tags)


def change_tags(db: Database, added: Collection[tuple[str, str]], removed: Collection[tuple[str, str]]) -> None:
    """Each change is a sample's id and a tag."""
    with db.transaction():
        db.write_many("INSERT OR IGNORE INTO sample_tags SELECT id, ?2 FROM samples WHERE id = ?1", added)
        db.write_many("DELETE FROM sample_tags WHERE sample_id = ? AND tag = ?", removed)


def has_model_proposal(db: Database, sample_ids: Collection[str]) -> bool:
    """Whether a model's answer is on view with any of these samples, as opposed to ingest's guess."""
    sql = (
        "SELECT 1 FROM samples JOIN proposals USING (track_id) WHERE id IN (SELECT value FROM json_each(?))"
        " AND proposals.class_id = proposed_id AND source != ? LIMIT 1"
    )
    return bool(db.value(sql, json.dumps(list(sample_ids)), INGEST_SOURCE))


def read_documents(db: Database, kind: str) -> dict[str, str]:
    return dict(db.rows("SELECT name, document FROM review_documents WHERE kind = ?", kind))


def read_document(db: Database, kind: str, name: str) -> str | None:
    return db.value("SELECT document FROM review_documents WHERE kind = ? AND name = ?", kind, name)


def write_documents(db: Database, kind: str, documents: Mapping[str, str | None]) -> None:
    """None deletes the document of that name."""
    with db.transaction():
        for name, document in documents.items():
            if document is None:
                db.write("DELETE FROM review_documents WHERE kind = ? AND name = ?", kind, name)
            else:
                db.write("INSERT OR REPLACE INTO review_documents VALUES (?, ?, ?)", kind, name, document)
