"""Every command, its `Project` method and each browser action, on projects of three sizes, as one Markdown table.

python -m benchmarks.interfaces SOURCE CLIP WORK [--samples 300 7000 70000] [--through command python browser]

SOURCE is an ingested project, which is repeated to each size. CLIP is a short video that it lacks. WORK keeps the
sized projects for the next run. This process imports nothing of curate, since a child's peak memory starts at its own.
"""

import argparse
import compileall
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

# A row's title, its command and its method. They run in this order, each on what the last one left.
STEPS = [
    ("`init`", "init {out}/new", "Project.init({out!r} + '/new')"),
    ("`doctor`", "doctor", "Project.doctor()"),
    ("`status`", "status", "project.status()"),
    *(
        (f"`list {name}`", f"list {name}", f"deque(project.{name}(), 0)")
        for name in ("videos", "boxes", "samples", "labels")
    ),
    ("`label`", "label run {sample}", "project.label('run', {sample!r})"),
    ("`undo`", "undo", "project.undo()"),
    ("`redo`", "redo", "project.redo()"),
    ("`videos set`, all", "videos set {footage} --licence CC0", "project.set_videos({footage!r}, licence='CC0')"),
    ("`videos merge`", "videos merge 'scene 1' 'scene 2'", "project.merge_groups('scene 1', 'scene 2')"),
    ("`ingest`, nothing new", "ingest {footage}", "project.ingest({footage!r})"),
    ("`ingest`, one clip", "ingest {clip}", "project.ingest({clip!r})"),
    ("`videos remove`", "videos remove {clip}", "project.remove_videos({clip!r})"),
    ("`split --augment 0`", "split --augment 0", "project.split(augment=0)"),
    ("`split`", "split", "project.split()"),
    ("`split --per-class 50`", "split --per-class 50 --augment 0", "project.split(per_class=50, augment=0)"),
    ("`list versions`", "list versions", "project.versions()"),
    ("`diff`", "diff v1 v2", "project.diff('v1', 'v2')"),
    ("`verify`", "verify", "project.verify()"),
    ("`clean`", "clean", "project.clean()"),
    ("`export`, 200 videos", "export v3 {out}/videos", "project.export('v3', {out!r} + '/videos')"),
    (
        "`export --format cvat`, all",
        "export v1 {out}/cvat --format cvat",
        "project.export('v1', {out!r} + '/cvat', format='cvat')",
    ),
    ("`import`, 5 rows", "import {labels}", "project.import_labels({labels!r})"),
    ("`train xclip`", "train xclip --version v1 --name a", "project.train('xclip', version='v1', name='a')"),
    ("`list runs`", "list runs", "project.runs()"),
    ("`list models`", "list models", "project.models()"),
    ("`evaluate`", "evaluate a", "project.evaluate('a')"),
    ("`compare`, two runs", "compare a b", "project.compare('a', 'b')"),
    ("`predict`, one clip", "predict {clip} --run a", "project.predict({clip!r}, run='a')"),
    ("`suggest`", "suggest", "project.suggest()"),
    ("`search --like`", "search --like {sample}", "project.search(like={sample!r})"),
    ("`audit`", "audit", "project.audit()"),
    ("`classes add`", "classes add wave", "project.add_class('wave')"),
    ("`classes rename`", "classes rename sit rest", "project.rename_class('sit', 'rest')"),
    ("`classes merge`", "classes merge rest wave", "project.merge_classes('rest', 'wave')"),
]
CALL = """
import time
from collections import deque
from curate import Project
project = Project({root!r})
started = time.perf_counter()
{call}
print(time.perf_counter() - started)
"""


def measured(command: list[str], output: Path) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    started = time.perf_counter()
    with output.open("w") as file, subprocess.Popen(command, stdout=file) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(command)}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def fresh_copy(work: Path) -> Path:
    """Files that are only ever replaced are linked, and the catalog, which is written in place, is copied."""
    root = work / "project"
    for old in (root, work / "out"):
        shutil.rmtree(old, ignore_errors=True)
    subprocess.run(["cp", "-al", work / "built", root], check=True)
    (root / "catalog.sqlite").unlink()
    shutil.copy(work / "built" / "catalog.sqlite", root)
    (work / "out").mkdir()
    os.sync()
    return root


def words_for(root: Path, clip: Path) -> dict[str, str]:
    """What the steps' braces stand for."""
    work = root.parent
    with closing(sqlite3.connect(root / "catalog.sqlite")) as catalog:
        (sample,) = catalog.execute("SELECT min(id) FROM samples").fetchone()
        videos = catalog.execute("SELECT path FROM videos ORDER BY id LIMIT 5").fetchall()
    rows = [f"run,{Path(path).stem},0,10,\n" for (path,) in videos]
    (work / "out" / "labels.csv").write_text("".join(["label,youtube_id,time_start,time_end,split\n", *rows]))
    paths = {"footage": work / "footage", "out": work / "out", "labels": work / "out" / "labels.csv", "clip": clip}
    return {"sample": sample} | {name: str(path) for name, path in paths.items()}


def time_steps(root: Path, clip: Path, through: str) -> Iterator[tuple[str, float, float]]:
    words, output = words_for(root, clip), root.parent / "out" / "stdout"
    for title, typed, call in STEPS:
        if typed.startswith("compare"):
            shutil.copytree(root / "runs" / "a", root / "runs" / "b")
        if through == "command":
            arguments = [word.format(**words) for word in shlex.split(typed)]
            yield (
                title,
                *measured([str(Path(sys.executable).with_name("curate")), "--project", str(root), *arguments], output),
            )
        else:
            _, peak_mb = measured(
                [sys.executable, "-c", CALL.format(root=str(root), call=call.format(**words))], output
            )
            yield title, float(output.read_text()), peak_mb
        if typed == "audit":
            # The browser goes on from here, while the classes are still those of the run.
            shutil.copy(root / "catalog.sqlite", root.parent / "audited.sqlite")
            shutil.copy(root / "curate.toml", root.parent / "audited.toml")


def time_browser(root: Path) -> Iterator[tuple[str, float, float]]:
    shutil.copy(root.parent / "audited.sqlite", root / "catalog.sqlite")
    shutil.copy(root.parent / "audited.toml", root / "curate.toml")
    command = [sys.executable, "-m", "benchmarks.browser_actions", str(root), "a"]
    yield from map(json.loads, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines())


def cell(found: list[tuple[float, float]]) -> str:
    """Each interface's seconds, and the higher peak."""
    times = "; ".join(f"{seconds:.{2 if seconds < 1 else 1}f}" for seconds, _ in found)
    return f"{times} | {max(peak_mb for _, peak_mb in found):,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "clip", "work"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--samples", type=int, nargs="+", default=[300, 7000, 70000])
    parser.add_argument("--through", nargs="+", default=["command", "python", "browser"])
    asked = parser.parse_args()
    # An installed package starts from bytecode, which a clone may not have yet.
    for package in ("curate", "schemas", "train"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    cells: dict[str, dict[int, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for samples in asked.samples:
        work = asked.work / str(samples)
        if not (work / "built").exists():
            build = [sys.executable, "-m", "benchmarks.sized_project", asked.source, work / "built", str(samples)]
            subprocess.run(build, check=True)
        for through in asked.through:
            browser = through == "browser"
            rows = time_browser(work / "project") if browser else time_steps(fresh_copy(work), asked.clip, through)
            for title, seconds, peak_mb in rows:
                print(f"{samples} {through} {title}: {seconds:.2f} s, {peak_mb:.0f} MB", file=sys.stderr, flush=True)
                cells[title][samples].append((seconds, peak_mb))
    print(f"| | {' | '.join(f'{samples:,}: s | MB' for samples in asked.samples)} |")
    print("| --- " * (1 + 2 * len(asked.samples)) + "|")
    for title, by_size in cells.items():
        print(f"| {title} | {' | '.join(map(cell, by_size.values()))} |")


if __name__ == "__main__":
    main()
