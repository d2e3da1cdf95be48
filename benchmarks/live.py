"""Live prediction on a 720p stream of one person, served on this machine, with the annotated video being written.

python -m benchmarks.live FOOTAGE RUN_FOLDER...
"""

import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from curate import Project

with tempfile.TemporaryDirectory() as scratch:
    recording = Path(sys.argv[1], "home/Subject 2/ADL/23.mp4")
    scaled = ["-stream_loop", "3", "-i", recording, "-an", "-vf", "fps=30,scale=1280:720", "-c:v", "libx264"]
    subprocess.run(["ffmpeg", "-v", "error", *scaled, "-preset", "superfast", f"{scratch}/a.ts"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=scratch))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    project = Project.init(Path(scratch, "project"))
    for run in map(Path, sys.argv[2:]):
        live = project.predict(f"http://127.0.0.1:{server.server_port}/a.ts", run=run, port=0, browser=False).live
        print(f"{run.name}: {live.handled} of {live.instants} instants handled, p95 lag {live.lag_p95_s:.2f} s")
