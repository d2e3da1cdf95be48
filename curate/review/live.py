"""A page that shows the newest annotated picture of a camera or a stream."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from curate.review.address import listen
from curate.review.server import guarded, open_browser, print_line

_PAGE = """<!doctype html><meta charset="utf-8"><title>curate: live</title>
<body style="margin:0;height:100vh;display:flex;flex-direction:column;background:#222;color:#eee;font:15px system-ui">
<p role="status" style="margin:12px 16px">Waiting for the first picture</p>
<img alt="" style="flex:1;min-height:0;width:100%;object-fit:contain"><script type="module" src="/live.js"></script>"""

# Pictures are labelled in bursts, a keyframe's worth at a time, so the page takes each burst and plays it out evenly.
_SCRIPT = """const [status, image] = document.querySelectorAll("p, img");
try {
  for (let number = -1; ; ) {
    const pause = new Promise((done) => setTimeout(done, 75));
    const response = await fetch(`/picture?after=${number}`);
    number = response.headers.get("number");
    status.textContent = decodeURIComponent(response.headers.get("status"));
    const shown = image.src;
    image.src = URL.createObjectURL(await response.blob());
    URL.revokeObjectURL(shown);
    await pause;
  }
} catch {
  status.textContent += " (ended)";
}"""
PICTURES_KEPT = 10


@contextmanager
def live_view(*, host: str | None, port: int | None, browser: bool) -> Iterator[Callable[[bytes, str], None]]:
    """Gives a function, which never waits for a browser, that shows a JPEG and a line of status."""
    recent: list[tuple[int, bytes, str]] = []

    def show(jpeg: bytes, status: str) -> None:
        recent[:] = [*recent[1 - PICTURES_KEPT :], (recent[-1][0] + 1 if recent else 0, jpeg, status)]

    async def picture(request: Request) -> Response:
        after = request.query_params.get("after", "")
        seen = int(after) if after.isdecimal() and len(after) < 12 else -1
        while not (newer := [each for each in recent if each[0] > seen]):
            await asyncio.sleep(0.02)
        number, jpeg, status = newer[0]
        headers = {"number": str(number), "status": quote(status), "cache-control": "no-store"}
        return Response(jpeg, headers=headers, media_type="image/jpeg")

    routes = [
        Route("/", lambda _: HTMLResponse(_PAGE)),
        Route("/live.js", lambda _: Response(_SCRIPT, media_type="text/javascript")),
        Route("/picture", picture),
    ]
    listener, address = listen(host, port)
    with listener, guarded(Starlette(routes=routes), listener, address) as url:
        print_line(url)
        if browser:
            open_browser(url)
        yield show
