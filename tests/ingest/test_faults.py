"""Ingest that is interrupted, killed or out of disk, here and on a Ray cluster."""

import errno
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from curate import Project
from curate.catalog.folder import ProjectFolder
from curate.footage import reader
from curate.samples import cutting
from tests.browser import eventually, is_running
from tests.commands import command
from tests.faults.offline import watch_network
from tests.ingest.clips import clip


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """A film of several parts and some clips, with the samples and boxes of an undisturbed ingest."""
    folder = tmp_path_factory.mktemp("film")
    clip(folder / "footage/run/long.mp4", 560, 6)
    for index in range(3):
        clip(folder / f"footage/sit/{index}.mp4")
    project = Project.init(folder / "undisturbed")
    project.ingest(folder / "footage", detector="none")
    return folder / "footage", contents(project)


def contents(project):
    return project.videos(), project.samples(), list(project.boxes())


def wait_for_a_part_of_the_film(project):
    sql = "SELECT count(*) FROM videos WHERE path LIKE '%long.mp4'"
    db = ProjectFolder(project.root).db
    eventually(lambda: db.value(sql))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_ingest_goes_on_where_it_was(how, project, film, monkeypatch):
    footage, expected = film
    with subprocess.Popen(
        command(project.root, "ingest", footage, "--detector", "none"), stderr=subprocess.PIPE
    ) as run:
        wait_for_a_part_of_the_film(project)
        run.send_signal(how)
        assert b"Traceback" not in run.stderr.read()
    stopped = project.videos()[0]
    assert stopped.status == "partial" and stopped.frames >= 30 * 6

    starts_s, pictures = [], reader._FileReader.pictures

    def watched(self, from_s=0.0):
        starts_s.extend([from_s] * (self.path.name == "long.mp4"))
        return pictures(self, from_s)

    monkeypatch.setattr(reader._FileReader, "pictures", watched)
    project.ingest(footage, detector="none")
    assert min(starts_s) == pytest.approx(stopped.frames / 6, abs=0.2)
    assert contents(project) == expected
    assert not project.verify().problems


def test_a_full_disk_stops_ingest_and_leaves_a_sound_project(project, film, monkeypatch):
    footage, expected = film
    room, write_whole = iter(range(40)), cutting.write_whole

    def write_until_full(path, content):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        write_whole(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(cutting, "write_whole", write_until_full)
        project.ingest(footage, detector="none")
    assert project.samples() and not project.verify().problems
    project.ingest(footage, detector="none")
    assert contents(project) == expected


def listening(process):
    with suppress(psutil.Error):
        return [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    return []


def test_ray_gives_the_same_samples_though_a_worker_is_killed(project, film, monkeypatch, tmp_path):
    pytest.importorskip("ray")
    network = watch_network(monkeypatch, tmp_path)
    footage, expected = film

    def reads_the_film(process):
        with suppress(psutil.Error):
            return process.name().startswith("ray::") and any("long.mp4" in f.path for f in process.open_files())

    with subprocess.Popen(command(project.root, "ingest", footage, "--detector", "none", "--ray", "local")) as run:
        wait_for_a_part_of_the_film(project)
        started = psutil.Process(run.pid).children(recursive=True)
        ports = [port for each in started if is_running(each) for port in listening(each)]
        next(filter(reads_the_film, started)).kill()
    assert run.returncode == 0
    assert ports and [port for port in ports if port.ip.removeprefix("::ffff:") not in ("127.0.0.1", "::1")] == []
    assert contents(project) == expected
    eventually(lambda: not any(map(is_running, started)))
    assert "default_worker" in network.watched() and not network.attempts()
