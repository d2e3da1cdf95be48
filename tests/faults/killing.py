"""`kill -9` at a seeded moment of a command, and all that must hold afterwards. The benchmark of faults shares it."""

import hashlib
import os
import shutil
import signal
import subprocess
import threading
import time
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx
import psutil

from curate import Project
from curate.catalog.folder import ProjectFolder
from curate.catalog.review_state import read_tags
from curate.review.mirror.documents import object_id
from curate.review.page import project_key
from curate_schemas.run import read_run
from tests.browser import Review, eventually, is_running
from tests.commands import command, curate
from tests.review.client import client_of, filtered_ids


def ingested(project):
    return [(project.videos(), project.samples(), list(project.boxes()))]


def frozen(project):
    return [(row[1:], (project.root / "versions" / row.version / "README.md").exists()) for row in project.versions()]


def exported(project):
    def digest(path):
        if path.is_dir():
            return {each.name: digest(each) for each in path.iterdir()}
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                return {each.filename: each.CRC for each in archive.infolist()}, archive.testzip()
        return hashlib.sha256(path.read_bytes()).hexdigest()

    return [digest(path) for path in project.root.glob("out*")]


def trained(project):
    runs = [read_run(project.root, row.run) for row in project.runs()]
    return [(run.predictions, run.record.history, run.report.exists()) for run in runs]


# The things that each command has made so far.
MADE = {"ingest": ingested, "split": frozen, "export": exported, "train": trained}


def files(root):
    found = set()
    for folder, _, names in os.walk(root):
        found.update((folder, name) for name in names)
    return found


def watched(process, root):
    """Two clocks of a running command: its processor time, and how often its project's list of files has changed.

    Neither runs faster on a busy machine, and the second crowds its moments where a kill can do harm.
    """
    seen, changes, times = files(root), 0, psutil.Process(process.pid).cpu_times
    while process.poll() is None:
        now = files(root)
        seen, changes = now, changes + (now != seen)
        yield {"time": sum(times()[:2]), "changes": changes}
        time.sleep(0.004)


def reviewed(project):
    return [(each.sample_id, each.label, each.via) for each in project.labels() if each.state == "reviewed"]


def kill(process):
    """Returns whether it was still running, once all that it started has ended too."""
    started = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    eventually(lambda: not any(map(is_running, started)))
    return process.wait() == -signal.SIGKILL


def assert_nothing_is_left(project):
    for path in project.root.rglob(".*.partial"):
        os.utime(path, (0, 0))
    project.clean()
    left = [path for path in project.root.rglob(".*.partial*") if not path.is_relative_to(project.root / "cache")]
    assert not left, left
    assert not project.verify().problems


class Killing:
    """A command on fresh copies of a project, each of which must end as an undisturbed run does."""

    def __init__(self, template, root, *arguments):
        self._template, self._root, self._arguments = template, root, arguments
        self._made = MADE[arguments[0]]
        project = self._fresh()
        self._labels = reviewed(project)
        with self._start() as process:
            *_, self._lengths = watched(process, root)
        assert process.returncode == 0
        [self._expected] = self._made(project)

    def _fresh(self):
        shutil.rmtree(self._root, ignore_errors=True)
        return Project(shutil.copytree(self._template, self._root))

    def _start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command(self._root, *self._arguments), cwd=self._root, **quiet)

    def once(self, rng, clock):
        """Returns where the kill fell."""
        killed = False
        while not killed:
            project, share = self._fresh(), rng.random()
            with self._start() as process:
                due = (now for now in watched(process, self._root) if now[clock] > share * self._lengths[clock])
                killed = bool(next(due, None)) and kill(process)

        assert not project.verify().problems
        assert reviewed(project) == self._labels
        made = self._made(project)
        finished = made == [self._expected]
        if self._made is not ingested:
            assert finished or not made, "something that is not whole has its final name"
        # An export never writes over an earlier one.
        curate(self._root, *self._arguments, cwd=self._root, code=int(finished and self._made is exported))
        again = self._made(project)
        assert again and all(each == self._expected for each in again)
        assert reviewed(project) == self._labels
        assert_nothing_is_left(project)
        return f"at {share:.0%} of its {clock}{', with its result in place' if finished else ''}"


def kill_review(rng, root, within_s, *, fiftyone):
    """While labels arrive from the wall and, with `fiftyone`, tags from FiftyOne. Returns what was saved."""
    project, folder = Project(root), ProjectFolder(root)
    ids, classes = [sample.sample_id for sample in project.samples()], project.classes()
    before, sender, moment_s = reviewed(project), f"{rng.random()}", rng.uniform(0, within_s)
    # Half the kills wait for FiftyOne, and the others mostly fall while it starts.
    once_started = fiftyone and rng.random() < 0.5
    typed, labelled, tags = [], [], []

    def label(client, number):
        sample_id, action = typed[number - 1]
        edit = {"number": number, "who": "test", "action": "label", "decisions": [[sample_id, action.id]]}
        body = {"project": project_key(folder), "sender": sender, "edits": [edit]}
        assert client.post("/curate/edits", json=body).raise_for_status().json()["applied"] == number

    def keep_labelling(client):
        with client, suppress(httpx.TransportError):
            for number in count(1):
                typed.append((ids[number % len(ids)], classes[(number // len(ids)) % len(classes)]))
                label(client, number)
                labelled.append(number)
                time.sleep(0.02)

    def keep_tagging(client):
        with client, suppress(httpx.TransportError):
            for number in count():
                tag, sample = f"{sender} {number}", str(object_id(ids[0]))
                body = {"dataset": "curate", "sample_ids": [sample], "changes": {tag: True}}
                client.post("/tag", json=body).raise_for_status()
                tags.append(tag)
                time.sleep(0.2)

    with Review(root) as review:
        hands = [keep_labelling, keep_tagging][: 1 + fiftyone]
        threads = [threading.Thread(target=hand, args=[client_of(review)]) for hand in hands]
        for thread in threads:
            thread.start()
        eventually(lambda: tags if once_started else labelled)
        time.sleep(moment_s)
        assert all(thread.is_alive() for thread in threads)
        bound = [each.laddr for each in psutil.Process(review.process.pid).net_connections("unix") if each.laddr]
        sockets = Path(bound[0]).parent
        assert sockets.is_dir() and kill(review.process)
        for thread in threads:
            thread.join()

    wanted = before + [(sample_id, action.name, "key") for sample_id, action in typed]
    assert not project.verify().problems
    assert reviewed(project) in (wanted[: len(before) + len(labelled)], wanted)
    assert set(tags) <= set(read_tags(folder.db, ids).get(ids[0], []))
    with Review(root) as review, client_of(review) as client:
        # As a page does with the edit that it never heard back about.
        label(client, len(typed))
        assert reviewed(project) == wanted
        assert not sockets.exists()
        if fiftyone:
            shown = set(filtered_ids(client, {"label.label": [classes[0].name]}))
            assert shown == {sample.sample_id for sample in project.samples() if sample.label == classes[0].name}
            assert not tags or filtered_ids(client, {"tags": tags[-1:]}) == ids[:1]
        assert review.stop() == 0
    assert reviewed(project) == wanted
    return f"after {moment_s:.1f} s, with {len(labelled)} labels and {len(tags)} tags acknowledged"
