"""FiftyOne's server, held to the catalog: what it shows is current, and what it calls saved is in the catalog."""

import asyncio
import json
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import fiftyone as fo
from bson import json_util
from fiftyone.core.state import StateDescription, build_color_scheme
from fiftyone.operators.permissions import ManagedOperators
from fiftyone.server import query
from fiftyone.server.app import app as fiftyone_app
from fiftyone.server.view import get_view
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import Message, Receive, Scope, Send

from curate.review.mirror.documents import object_id
from curate.review.mirror.syncing import Mirror
from curate.review.page import project_key

# The operators left out read any file on the machine, or make changes that the catalog has no place for.
_OPERATORS = {
    *("list_saved_views", "load_saved_view", "reload_saved_view", "save_view", "edit_saved_view_info"),
    *("delete_saved_view", "list_workspaces", "load_workspace", "save_workspace", "edit_workspace_info"),
    *("delete_workspace", "edit_field_values", "delete_selected_labels", "load_group_by", "get_field_schema"),
    *("get_label_schemas", "list_valid_annotation_fields", "validate_label_schemas"),
    "model_evaluation_panel_builtin",
}
_READS_SAMPLES = ("/graphql", "/aggregate", "/values", "/tagging", "/mirror/")
_EDITS = ("/tag", "/dataset/", "/operators/execute")


def _opening(mirror: Mirror, asked: dict[str, Any]) -> str:
    """A new tab's state: the wall, on the saved view or workspace in its URL or else on what the command picked."""
    dataset, focus = mirror.dataset, mirror.focus
    dataset.reload()
    panels = [fo.Panel(type="CurateWall", pinned=True), fo.Panel(type="Samples", pinned=True)]
    if focus.run:
        panels.append(fo.Panel(type="model_evaluation_panel_builtin"))
    state = StateDescription(dataset=dataset)
    state.spaces = fo.Space(children=panels, active_child=panels[0].component_id)
    state.color_scheme = build_color_scheme(None, dataset, state.config)
    with suppress(ValueError):
        if slug := asked.get("view"):
            state.view = dataset.load_saved_view(dataset._get_saved_view_doc(slug, slug=True).name)
        if slug := asked.get("workspace"):
            state.spaces = dataset.load_workspace(dataset._get_workspace_doc(slug, slug=True).name)
    return json_util.dumps({"state": state.serialize()})


def _sample_ids(mirror: Mirror, asked: dict[str, Any]) -> list[str]:
    """The samples of a view with its sidebar filters and plot selection, in the view's order."""
    view = get_view(mirror.dataset, stages=asked["stages"], filters=asked["filters"], extended_stages=asked["extended"])
    if view._is_generated:
        ids = view.values("sample_id")
        return mirror.dataset.select(ids, ordered=True).values("sample_id")
    return [each["sample_id"] for each in view._aggregate(post_pipeline=[{"$project": {"sample_id": True}}])]


_QUESTIONS = {"/mirror/opening": _opening, "/mirror/sample-ids": _sample_ids}


def _runs_python(body: bytes) -> bool:
    """The evaluation panel would execute the text of a scenario of this type."""
    with suppress(ValueError):
        return "custom_code" in json.dumps(json.loads(body))
    return False


def _keep_filters_across_tabs() -> None:
    """The page clears its filters when its data set's id changes, and FiftyOne draws a new id at each change of tab."""
    stock = query.serialize_dataset

    async def serialize_dataset(**asked: Any) -> Any:
        dataset = await stock(**asked)
        if dataset is not None:
            dataset.id = object_id(json_util.dumps([asked["serialized_view"], asked.get("saved_view_slug") or None]))
        return dataset

    query.serialize_dataset = serialize_dataset


def mirrored_app(mirror: Mirror) -> Any:
    _keep_filters_across_tabs()
    ManagedOperators.has_operator = lambda _, uri: uri.rpartition("/")[2] in _OPERATORS

    who_cookie = f"curate-who-{project_key(mirror.focus.folder)}"

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await fiftyone_app(scope, receive, send)
        request, path = Request(scope, receive), scope["path"]
        body = await request.body()
        if path.startswith("/operators") and _runs_python(body):
            return await PlainTextResponse("A review runs no code that it is sent.", 403)(scope, receive, send)
        if path.startswith(_READS_SAMPLES):
            await asyncio.to_thread(mirror.push)
        if path in _QUESTIONS:
            answer = await asyncio.to_thread(_QUESTIONS[path], mirror, json_util.loads(body))
            return await JSONResponse(answer)(scope, receive, send)

        edits = path.startswith(_EDITS) and not path.startswith(_READS_SAMPLES) and request.method != "GET"
        edits |= path == "/graphql" and b"SavedView(" in body
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        async def send_once_durable(message: Message) -> None:
            if edits and message["type"] == "http.response.start":
                await asyncio.to_thread(mirror.drain, unquote(request.cookies.get(who_cookie, "")))
            await send(message)

        return await fiftyone_app(scope, receive_again, send_once_durable)

    return app
