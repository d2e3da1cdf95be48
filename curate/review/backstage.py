"""mongod and FiftyOne's server: started, kept running and stopped.

FiftyOne has a process of its own, so that neither its import nor its queries can delay a keystroke on the wall.
Both listen on Unix sockets in a private folder, and the only way to them is through the guard.
"""

import os
import select
import shutil
import socket
import sys
import time
from pathlib import Path
from urllib.parse import quote

from curate.catalog.folder import ProjectFolder
from curate.review.mongod import MONGOD_VARIABLE, in_use, mongod_command
from curate.review.page import PLUGIN_FOLDER
from curate.review.subject import Subject
from curate.review.tether import Tethered
from curate_schemas.errors import FREE_SPACE, CurateError
from curate_schemas.progress import log

# The wall has the processor to itself for this long, unless something asks for FiftyOne sooner.
HEAD_START_S = 2
# A process that lasts this long has started well, and its death is no sign of a broken cache.
SETTLED_S = 120
# With less than this free, the disk is the likely cause of a failure.
NEEDED_BYTES = 50_000_000


class Backstage:
    def __init__(self, folder: ProjectFolder, subject: Subject, mongod: Path, sockets: Path) -> None:
        self._folder, self._subject, self._mongod, self._sockets = folder, subject, mongod, sockets
        self._home = folder.cache / "review"
        self._children: dict[str, Tethered] = {}
        self._failures = 0
        self._started = time.monotonic()
        self._due = self._started + HEAD_START_S
        # This process holds the socket, so requests wait in its backlog while FiftyOne starts or starts again.
        self.address = sockets / "fiftyone"
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(self.address))
        self._listener.listen(128)

    def tend(self) -> None:
        """Start both, or start them again if one has died. Call it a few times a second."""
        if self._children and not (self._home / "mongodb" / "mongod.lock").exists():
            log.info("cache/ was deleted, so FiftyOne's database is built again. The wall keeps saving.")
            self._stop_children(gently=False)
            shutil.rmtree(self._home / "mongodb", ignore_errors=True)
            self._started = time.monotonic()
        for name, child in self._children.items():
            if (code := child.exit_code) is not None:
                self._recover(name, code)
                break
        asked_for = select.select([self._listener], [], [], 0)[0]
        if self._children or (time.monotonic() < self._due and not asked_for):
            return
        if not in_use(self._home / "mongodb"):
            self._start()
        elif time.monotonic() - self._started > SETTLED_S:
            raise CurateError(f"Another mongod is using {self._home / 'mongodb'}.", remedy="Stop it and try again.")

    def _recover(self, name: str, code: int) -> None:
        self._stop_children(gently=name != "mongod")
        # A kill from outside says nothing about the cache or the installation.
        failed = code > 0 or -code not in (0, 9, 15)
        self._failures = self._failures + failed if time.monotonic() - self._started < SETTLED_S else 0
        self._started = time.monotonic()
        if self._failures > 2:
            if shutil.disk_usage(self._folder.root).free < NEEDED_BYTES:
                raise CurateError(f"The disk is too full for {name}.", FREE_SPACE)
            raise CurateError(
                f"{name} keeps stopping, with exit code {code}. Every saved edit is in the catalog.",
                remedy=f"{self._home / name}.log says why. Set {MONGOD_VARIABLE} to use another mongod.",
            )
        if self._failures == 2:
            log.info("Rebuilding FiftyOne's database from the catalog.")
            shutil.rmtree(self._home / "mongodb", ignore_errors=True)
        else:
            log.info("%s stopped, and is starting again. The wall keeps saving.", name)

    def _start(self) -> None:
        self._started = time.monotonic()
        for old in self._home.glob("*.log"):
            old.unlink()
        database = self._sockets / "mongod.sock"
        command = mongod_command(self._mongod, self._home / "mongodb", database)
        self._children["mongod"] = Tethered(command, self._home / "mongod.log")

        subject = self._sockets / "subject.json"
        subject.write_text(self._subject.model_dump_json(), encoding="utf-8")
        listener = self._listener.fileno()
        command = [sys.executable, "-P", "-m", "curate.review.mirror", str(self._folder.root), str(subject)]
        environment = self._environment(database)
        self._children["FiftyOne"] = Tethered(
            [*command, str(listener)], self._home / "FiftyOne.log", environment, keep=[listener]
        )

    def _environment(self, database: Path) -> dict[str, str]:
        """The user's own FiftyOne settings and data sets play no part."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("FIFTYONE_")}
        return inherited | {
            "FIFTYONE_DATABASE_URI": f"mongodb://{quote(str(database), safe='')}/?journal=true",
            "FIFTYONE_CONFIG_PATH": str(self._home / "config.json"),
            "FIFTYONE_APP_CONFIG_PATH": str(self._home / "app_config.json"),
            "FIFTYONE_PLUGINS_DIR": str(PLUGIN_FOLDER),
            "FIFTYONE_PLUGINS_CACHE_ENABLED": "true",
            "FIFTYONE_DO_NOT_TRACK": "true",
            "FIFTYONE_SERVER": "1",
            "FIFTYONE_SHOW_PROGRESS_BARS": "false",
            "FIFTYONE_EXECUTION_STORE_NOTIFICATION_SERVICE_DISABLED": "true",
            "FIFTYONE_APP_LOOP_VIDEOS": "true",
            # With it the sidebar offers no counts, and no list of values for a field without an index.
            "FIFTYONE_APP_DEFAULT_QUERY_PERFORMANCE": "false",
        }

    def _stop_children(self, *, gently: bool) -> None:
        # FiftyOne's process goes first: its last act is to read mongod for edits.
        while self._children:
            self._children.popitem()[1].stop(gently=gently)

    def close(self) -> None:
        self._stop_children(gently=True)
        self._listener.close()
