"""Passing requests on to FiftyOne's process."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from curate_schemas.errors import CurateError

if TYPE_CHECKING:
    import httpx

KEEP_ALIVE_S = 15
RETRIES = 3
_PASSED = {
    *("graphql", "aggregate", "values", "frames", "tag", "tagging", "sort", "dataset", "video-labels"),
    *("operators", "plugins", "features", "fiftyone", "embeddings", "ontologies", "model_evaluation.svg"),
}
_OF_ONE_CONNECTION = {"connection", "keep-alive", "transfer-encoding", "content-length", "date", "server"}


class _Listening(BaseModel):
    initializer: dict[str, Any]


class Relay:
    def __init__(self, socket: Path) -> None:
        self._socket = socket

    @cached_property
    def _client(self) -> "httpx.AsyncClient":
        import httpx

        # A fresh connection each time costs little on a Unix socket, and is never one to a process that has died.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        transport = httpx.AsyncHTTPTransport(uds=str(self._socket), limits=limits, verify=False)
        return httpx.AsyncClient(transport=transport, base_url="http://fiftyone", timeout=None, trust_env=False)

    async def ask(self, question: str, details: object) -> Any:
        """One of the read-only questions that `mirror.serving` adds to FiftyOne's routes."""
        import httpx

        for _ in range(RETRIES):
            try:
                return (await self._client.post(f"/mirror/{question}", json=details)).raise_for_status().json()
            except httpx.HTTPError:
                await asyncio.sleep(0.5)
        raise CurateError("FiftyOne could not work out that view.", remedy="Clear it, or try again.")

    async def forward(self, request: Request) -> Response:
        import httpx

        # FiftyOne reads and writes files at addresses that a review never needs, so only these go through.
        parts = request.scope["path"].split("/")
        if parts[1] not in _PASSED or {"..", "commit-mask"} & set(parts) or re.search("[%?#]", request.scope["path"]):
            return PlainTextResponse("Not found.", 404)
        outgoing = self._client.build_request(
            request.method,
            httpx.URL(path=request.url.path, query=request.scope["query_string"] or None),
            headers=[pair for pair in request.headers.raw if pair[0].decode() not in _OF_ONE_CONNECTION],
            content=await request.body(),
        )
        try:
            answer = await self._client.send(outgoing, stream=True)
        except httpx.TransportError:
            return PlainTextResponse("FiftyOne is starting again. Try once more in a moment.", 503)

        async def body() -> AsyncIterator[bytes]:
            try:
                async for chunk in answer.aiter_raw():
                    yield chunk
            finally:
                await answer.aclose()

        headers = {name: value for name, value in answer.headers.items() if name not in _OF_ONE_CONNECTION}
        return StreamingResponse(body(), answer.status_code, headers)

    async def events(self, request: Request) -> Response:
        """Stands in for FiftyOne's event stream, which makes every open tab follow the view of every other.

        This one gives a tab its opening state and nothing more, so each reviewer keeps their own place.
        """
        state = await self.ask("opening", _Listening.model_validate_json(await request.body()).initializer)

        async def stream() -> AsyncIterator[str]:
            yield f"event: state_update\ndata: {state}\n\n"
            while True:
                await asyncio.sleep(KEEP_ALIVE_S)
                yield "event: ping\ndata: \n\n"

        return StreamingResponse(stream(), media_type="text/event-stream", headers={"cache-control": "no-store"})
