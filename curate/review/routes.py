"""Every URL of a review. What is not ours goes on to FiftyOne."""

from collections.abc import Callable
from typing import Any, get_type_hints

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from curate.review import closer_look, corrections, media, mistakes, versioning
from curate.review.assistance import Assistance
from curate.review.edits import save_edits
from curate.review.page import DATASET, PLUGIN_FOLDER, PLUGIN_URL, page_html, static_folder
from curate.review.relay import Relay
from curate.review.wall import Json, Visitor, Wall
from curate_schemas.errors import MISHAPS, CurateError, explained
from curate_schemas.settings import validation_faults

# POST /curate/NAME calls one of these with the wall and the body, read as the type of its second parameter.
CALLS: dict[str, Callable[[Wall, Any], Json]] = {
    "pick": Wall.pick,
    "page": Wall.page,
    "upcoming": Wall.upcoming,
    "pulse": Wall.pulse,
    "edits": save_edits,
    "look": closer_look.closer_look,
    "track": closer_look.rest_of_track,
    "redraw": closer_look.redraw,
    "balance": corrections.balance,
    "class": corrections.change_class,
    "video": corrections.change_video,
    "matrix": mistakes.matrix,
    "results": mistakes.results,
    "probabilities": mistakes.probabilities,
    "explanation": mistakes.explanation,
    "versions": versioning.overview,
    "preview": versioning.preview,
    "split": versioning.make,
    "export": versioning.export,
    "work": versioning.work,
}

ASSISTED_CALLS: dict[str, Callable[[Assistance, Any], Json]] = {
    "assist": Assistance.status,
    "embed": Assistance.toggle_embedding,
    "search": Assistance.search,
    "check": Assistance.check,
    "map": Assistance.draw_map,
    "audit": Assistance.audit,
    "merge": Assistance.merge,
}


class View(BaseModel):
    """FiftyOne's view bar, sidebar filters and plot selection."""

    stages: list[Json] = []
    filters: Json = {}
    extended: Json = {}


class _Assets(StaticFiles):
    def __init__(self, directory: Any, caching: str) -> None:
        # An installer may link each file of a package to its own store.
        super().__init__(directory=directory, follow_symlink=True)
        self._caching = caching

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = self._caching
        return response


def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, ValidationError):
        return JSONResponse({"error": f"{validation_faults(error)}."}, 422)
    return JSONResponse({"error": str(explained(error))}, 409)


def _call_route(source: object, name: str, function: Callable[[Any, Any], Json]) -> Route:
    shape = list(get_type_hints(function).values())[-2]

    async def call(request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(function, source, shape.model_validate_json(await request.body())))

    return Route(f"/curate/{name}", call, methods=["POST"])


def _media_route(path: str, function: Callable[..., Response], source: object) -> Route:
    return Route(path, lambda request: function(source, *request.path_params.values()))


def review_app(wall: Wall, assistance: Assistance, relay: Relay) -> Starlette:
    folder, html = wall.folder, page_html()

    def page(_: Request) -> Response:
        return HTMLResponse(html, headers={"cache-control": "no-store"})

    async def view(request: Request) -> Response:
        ids = await relay.ask("sample-ids", View.model_validate_json(await request.body()).model_dump())
        return JSONResponse({"selection": await run_in_threadpool(wall.select, ids)})

    async def leave(request: Request) -> Response:
        await run_in_threadpool(wall.presence.leave, Visitor.model_validate_json(await request.body()).browser)
        return Response(status_code=204)

    routes = [
        *(Route(path, page) for path in ("/", f"/datasets/{DATASET}")),
        Route("/datasets/{other:path}", lambda _: RedirectResponse("/")),
        Route("/favicon.ico", lambda _: FileResponse(static_folder() / "favicon.ico")),
        Mount("/assets", _Assets(static_folder() / "assets", "private, max-age=31536000, immutable")),
        Mount(PLUGIN_URL, _Assets(PLUGIN_FOLDER, "no-cache")),
        Route("/curate/opening", lambda _: JSONResponse(wall.opening()), methods=["POST"]),
        Route("/curate/view", view, methods=["POST"]),
        Route("/curate/leave", leave, methods=["POST"]),
        *(_call_route(wall, name, function) for name, function in CALLS.items()),
        *(_call_route(assistance, name, function) for name, function in ASSISTED_CALLS.items()),
        _media_route("/curate/filmstrips/{id}.jpg", media.filmstrip, folder),
        _media_route("/curate/sources/{id}.mp4", closer_look.source_clip, folder),
        _media_route("/curate/overlays/{id}/{layers}.jpg", closer_look.overlay, wall),
        _media_route("/curate/copies/{id}/{place:int}.jpg", versioning.stored_copy, wall),
        _media_route("/curate/report", mistakes.report, wall),
        Route("/media", lambda request: media.preview(folder, request)),
        Route("/events", relay.events, methods=["POST"]),
        Route("/{rest:path}", relay.forward, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
    ]
    foreseen = (HTTPException, ValidationError, CurateError, ClientDisconnect, *MISHAPS)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(foreseen, _failure))
