"""Started by `backstage` with the project's folder, a file holding the subject, and a listening socket."""

import asyncio
import sys
from pathlib import Path

from hypercorn.asyncio import serve
from hypercorn.config import Config

from curate.catalog.folder import ProjectFolder
from curate.review.focus import Focus
from curate.review.mirror.serving import mirrored_app
from curate.review.mirror.syncing import Mirror
from curate.review.subject import Subject

SYNC_EVERY_S = 2


async def _run(mirror: Mirror, listener: str) -> None:
    config = Config()
    config.bind, config.graceful_timeout = [f"fd://{listener}"], 0.5
    # Without a trigger of ours, the server ends on SIGTERM.
    serving = asyncio.create_task(serve(mirrored_app(mirror), config))
    while not (await asyncio.wait([serving], timeout=SYNC_EVERY_S))[0]:
        await asyncio.to_thread(mirror.keep_up)
    await serving


def main(root: str, subject_file: str, listener: str) -> None:
    subject = Subject.model_validate_json(Path(subject_file).read_bytes())
    mirror = Mirror(Focus(ProjectFolder(Path(root)), subject))
    asyncio.run(_run(mirror, listener))
    mirror.drain()


main(*sys.argv[1:])
