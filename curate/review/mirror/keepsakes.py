"""Saved views, workspaces and tags on stretches of a clip: FiftyOne's own documents, kept whole in the catalog."""

from typing import Any

from bson import json_util
from fiftyone.core.odm import get_db_conn

from curate.catalog.database import Database
from curate.catalog.review_state import read_documents, write_documents

# Each MongoDB collection, and the field in which the data set lists its members, if it does.
_COLLECTIONS = {"views": "saved_views", "workspaces": "workspaces", "tags": None}


def _in_mirror(dataset: Any, collection: str) -> dict[str, str]:
    # Merely opening a view sets `last_loaded_at`, and a rebuilt data set has a new id.
    found = get_db_conn()[collection].find({"_dataset_id": dataset._doc.id}, {"last_loaded_at": 0, "_dataset_id": 0})
    return {str(document["_id"]): json_util.dumps(document, sort_keys=True) for document in found}


def save_keepsakes(dataset: Any, db: Database) -> None:
    for collection in _COLLECTIONS:
        now, kept = _in_mirror(dataset, collection), read_documents(db, collection)
        if changes := {name: now.get(name) for name in now | kept if now.get(name) != kept.get(name)}:
            write_documents(db, collection, changes)


def restore_keepsakes(dataset: Any, db: Database) -> None:
    """Put back what the mirror lacks, and keep what only the mirror has."""
    mongo, owner = get_db_conn(), dataset._doc.id
    for collection, listing in _COLLECTIONS.items():
        for text in read_documents(db, collection).values():
            document = json_util.loads(text) | {"_dataset_id": owner}
            mongo[collection].replace_one({"_id": document["_id"]}, document, upsert=True)
            if listing:
                mongo.datasets.update_one({"_id": owner}, {"$addToSet": {listing: document["_id"]}})
    dataset.reload()
    save_keepsakes(dataset, db)
