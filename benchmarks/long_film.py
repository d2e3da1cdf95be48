"""Time and peak memory of ingest on two hours of footage, made by repeating a video with FFmpeg.

python -m benchmarks.long_film VIDEO
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from curate import Project

with tempfile.TemporaryDirectory() as scratch:
    film = Path(scratch, "film.mp4")
    repeat = ["-stream_loop", "-1", "-i", sys.argv[1], "-t", "7200", "-an", "-c", "copy", film]
    subprocess.run(["ffmpeg", "-v", "error", *repeat], check=True)
    report = Project.init(Path(scratch, "project")).ingest(film)
used = resource.getrusage(resource.RUSAGE_SELF)
print(f"{report.samples_added} samples, {used.ru_utime:.0f} core-seconds, {used.ru_maxrss / 1e6:.2f} GB at the peak")
