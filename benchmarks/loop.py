"""The time of each command of the loop on four.csv, and of the demo, with weights and mongod already on disk.

python -m benchmarks.loop FOOTAGE
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.browser import Review
from tests.commands import command

with tempfile.TemporaryDirectory() as scratch:
    root, footage = Path(scratch, "p"), Path(sys.argv[1]).resolve()
    for arguments in (
        ["init"],
        ["ingest", "--table", footage / "four.csv"],
        ["ingest", "--table", footage / "four.csv"],
        ["status"],
        ["review"],
        ["split"],
        ["train", "vgg16-features", "--name", "first"],
        ["review", "--run", "first", "--confused", "fight:run"],
        ["demo", Path(scratch, "demo"), "--no-review"],
    ):
        started, said = time.perf_counter(), ""
        if arguments[0] == "review":
            with Review(root, *arguments[1:]):
                seconds = time.perf_counter() - started
        else:
            said = subprocess.run(command(root, *arguments), check=True, stdout=subprocess.PIPE, text=True).stdout
            seconds = time.perf_counter() - started
        print(f"{said}== {arguments[0]}: {seconds:.1f} s", flush=True)
