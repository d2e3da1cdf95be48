"""A review called as its page calls it, without a browser."""

import httpx

from tests.browser import PATIENCE_S


def client_of(review):
    cookies = {f"curate-token-{review.port}": review.token}
    return httpx.Client(base_url=review.origin, cookies=cookies, timeout=PATIENCE_S, trust_env=False)


def filtered_ids(client, filters=None, stages=(), extended=None):
    """The samples that FiftyOne finds for sidebar filters, given as lists of values by field."""
    chosen = {
        path: {"values": values, "exclude": False, "isMatching": True} for path, values in (filters or {}).items()
    }
    view = {"filters": chosen, "stages": list(stages), "extended": extended or {}}
    selection = client.post("/curate/view", json=view).raise_for_status().json()["selection"]
    visitor = {"project": client.post("/curate/opening").json()["project"], "browser": "test", "who": "test"}
    page = client.post("/curate/page", json=visitor | {"queue": "all", "size": 200, "selections": [selection]})
    return [tile["id"] for tile in page.raise_for_status().json()["tiles"]]


def operate(client, operator, **params):
    body = {"operator_uri": operator, "dataset_name": "curate", "params": params, "view": [], "filters": {}}
    return client.post("/operators/execute", json=body)
