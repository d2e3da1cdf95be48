"""How fast embedding is beside transformers, and how learning, search and the audit bear 70,000 samples.

python -m benchmarks.assist_speed embedding PROJECT PEER_PYTHON
python -m benchmarks.assist_speed make WORK      # a project of made-up embeddings; nothing is timed
python -m benchmarks.assist_speed scale WORK
"""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from curate import Project
from curate.assist.assistant import Assistant, spare_a_core
from curate.assist.embedding import embed_rows, stored
from curate.assist.projecting import PACK_FILE
from curate.catalog.folder import ProjectFolder
from curate.catalog.groups import regroup
from curate.catalog.samples import read_samples
from curate_train.pretrained.xclip import WEIGHTS
from tests.assist.projects import CLASSES, add_embedded
from tests.catalogs import drawn_filmstrip, new_folder
from tests.commands import command

VIDEOS, PER_VIDEO = 7000, 10
WARM_UP, OURS, THEIRS = 4, 48, 16


def timed(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def embedding(project, peer_python):
    """From filmstrips on disk, once the networks are loaded and warm. Ours includes optical flow and the cache."""
    samples = Project(project).samples()[: WARM_UP + OURS]
    with TemporaryDirectory() as scratch:
        (Path(scratch) / "samples").symlink_to(Path(project, "samples").resolve())
        embed_rows(Path(scratch), stored(samples[:WARM_UP]), None)
        ours = OURS / timed(lambda: embed_rows(Path(scratch), stored(samples[WARM_UP:]), None))
    paths = [Path(project, sample.path) for sample in samples[:THEIRS]]
    peer = [peer_python, Path(__file__).with_name("peers") / "xclip.py", WEIGHTS.revision, *paths]
    theirs = json.loads(subprocess.run(peer, check=True, stdout=subprocess.PIPE).stdout)
    print(f"curate: {ours:.2f} samples a second")
    for way, rate in theirs.items():
        print(f"transformers, {way}: {rate:.2f}, ratio {ours / rate:.1f}")


def make(work):
    """Six videos in seven are labelled, one in fifty of them wrongly."""
    folder = new_folder(Path(work))
    with folder.db.transaction():
        for number in range(VIDEOS):
            label = CLASSES[(number + (number % 50 == 1)) % 4] if number % 7 else None
            options = {"samples": PER_VIDEO, "group": f"g{number // 5}", "regrouped": False}
            add_embedded(folder, f"{number}.mp4", CLASSES[number % 4], label, **options)
        regroup(folder)
    # The audit opens at most one filmstrip of a track: its last.
    for seed, sample in enumerate({each.track_id: each for each in read_samples(folder)}.values()):
        (folder.root / sample.path).parent.mkdir(parents=True, exist_ok=True)
        (folder.root / sample.path).write_bytes(drawn_filmstrip(seed))


def scale(work):
    """The audit starts without the packed embeddings, and leaves them for the rest."""
    for pack in Path(work).glob(f"cache/features/*/{PACK_FILE}"):
        pack.unlink()
    started = time.perf_counter()
    with subprocess.Popen(command(work, "audit", "--json"), stdout=subprocess.PIPE) as audit:
        report = json.load(audit.stdout)
        peak_kb = os.wait4(audit.pid, 0)[2].ru_maxrss
    print(f"curate audit: {time.perf_counter() - started:.0f} s, {peak_kb * 1024 / 1e9:.2f} GB")
    print(f"  {report['samples']:,} samples, {len(report['findings'])} findings, lacks {report['lacks']}")

    search = partial(subprocess.run, command(work, "search", "a person falling"), check=True, capture_output=True)
    print(f"curate search: {timed(search):.1f} s")

    spare_a_core()
    catalog = Path(work, "catalog.sqlite")
    shutil.copy(catalog, untouched := catalog.with_suffix(".untouched"))
    started = time.perf_counter()
    assistant, project = Assistant(ProjectFolder(Path(work))), Project(work)
    assistant.learn()
    print(f"loading and the first lesson: {time.perf_counter() - started:.1f} s")
    ids = assistant.teaching()
    assistant.matching("a first search loads the text network")
    jobs = {
        "more like this": lambda step: assistant.similar([ids[step]]),
        "a sentence": lambda step: assistant.matching(f"{step} people falling"),
        "learning from a page": lambda _: assistant.learn(),
        "choosing the teaching page": lambda _: assistant.teaching(),
        "writing 200 proposals": lambda _: assistant.publish(),
    }
    times_s = {name: [] for name in jobs}
    for step in range(10):
        project.label("run", assistant.teaching())
        for name, job in jobs.items():
            times_s[name].append(timed(partial(job, step)))
    for name, found in times_s.items():
        print(f"{name}: median {1000 * np.median(found):.0f} ms, most {1000 * max(found):.0f} ms")
    print(f"the map: {timed(assistant.map):.1f} s")
    untouched.replace(catalog)


if __name__ == "__main__":
    {"embedding": embedding, "make": make, "scale": scale}[sys.argv[1]](*sys.argv[2:])
