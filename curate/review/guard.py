"""The one door to a review. FiftyOne's own server asks nothing of a caller, so every request passes through here."""

import hmac
import time
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curate.review.address import Address

MAX_BODY_BYTES = 32_000_000
# For each machine that calls. Pictures and scripts, which a page asks for by the hundred, do not count.
CALLS_PER_S, CALLS_AT_ONCE = 200, 1000

_HEADERS = {
    # FiftyOne's page asks other hosts for fonts. Under this policy the browser contacts no host but ours.
    "content-security-policy": "default-src 'self' blob: data:; style-src 'self' 'unsafe-inline';"
    " script-src 'self' blob: 'unsafe-eval'; frame-ancestors 'none'; form-action 'self'; base-uri 'self'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    """Lets in a request that has this launch's token, names this server as its host, and comes from our own page."""

    def __init__(self, app: ASGIApp, address: Address, token: str) -> None:
        self._app, self._address, self._token = app, address, token
        # Cookies ignore ports, and two reviews on one machine must not overwrite each other's.
        self._cookie = f"curate-token-{address.port}"
        # When each machine's calls so far would have been made, had it kept to the rate.
        self._caught_up: dict[str, float] = {}

    def _too_fast(self, request: HTTPConnection) -> bool:
        now, caller = time.monotonic(), request.client.host if request.client else ""
        caught_up = max(now, self._caught_up.get(caller, now)) + 1 / CALLS_PER_S
        if caught_up - now > CALLS_AT_ONCE / CALLS_PER_S:
            return True
        self._caught_up[caller] = caught_up
        return False

    def _is_token(self, offered: str | None) -> bool:
        return hmac.compare_digest((offered or "").encode(errors="replace"), self._token.encode())

    def _refusal(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "")
        try:
            hostname = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            hostname = ""
        if not self._address.answers_to(hostname):
            return "This review does not answer to that host name. Use the address that `curate review` printed."
        # Another port of this machine is the same site, and so its pages are sent our cookie.
        foreign = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
        followed_link = request.headers.get("sec-fetch-dest") == "document" and request.scope.get("method") == "GET"
        origin = request.headers.get("origin")
        if origin not in (None, f"http://{host}", f"https://{host}") or (foreign and not followed_link):
            return "This review takes no requests from other pages."
        if not (self._is_token(request.cookies.get(self._cookie)) or self._is_token(request.query_params.get("token"))):
            return "Open the whole address that `curate review` printed. Its token is new at each launch."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request = HTTPConnection(scope)
        if refusal := self._refusal(request):
            return await PlainTextResponse(refusal, 403, _HEADERS)(scope, receive, send)
        if scope["method"] != "GET" and self._too_fast(request):
            slower = {"error": f"A review takes {CALLS_PER_S} calls a second from one machine."}
            return await JSONResponse(slower, 429, _HEADERS | {"retry-after": "1"})(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                # The rest is thrown away. Left unread, it would block the connection for good.
                while message.get("more_body"):
                    message = await receive()
                raise HTTPException(413, f"A request may hold {MAX_BODY_BYTES // 10**6} MB.")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A second policy adds to one that the response has, such as a report's sandbox.
                for name, value in _HEADERS.items():
                    headers.append(name, value)
                if "token" in request.query_params:
                    headers.append("set-cookie", f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        return await self._app(scope, receive_within_limit, send_with_headers)
