"""FiftyOne with a database of its own, for tests and benchmarks that need the real one."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from curate.review.mongod import find_mongod, mongod_command


@contextmanager
def fiftyone_environment():
    """Environment variables under which a new process's FiftyOne uses a mongod that ends with the block."""
    with tempfile.TemporaryDirectory() as home:
        socket = Path(home, "mongod.sock")
        mongod = subprocess.Popen(mongod_command(find_mongod(), Path(home), socket), stdout=subprocess.DEVNULL)
        try:
            yield os.environ | {
                "FIFTYONE_DATABASE_URI": f"mongodb://{quote(str(socket), safe='')}",
                "FIFTYONE_DO_NOT_TRACK": "true",
            }
        finally:
            mongod.kill()
            mongod.wait()
