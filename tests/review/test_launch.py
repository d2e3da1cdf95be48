"""Starting and stopping."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from curate.review.mongod import MONGOD_VARIABLE, fiftyone_folder, find_mongod
from tests.browser import Review
from tests.catalogs import new_folder


def refusal(root, *arguments, **environment):
    command = [sys.executable, "-m", "curate", "--project", str(root), "review", "--no-browser", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=120)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.fixture
def root(tmp_path):
    return new_folder(tmp_path / "project").root


def test_a_port_in_use_is_named(root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Port {port} is in use" in refusal(root, "--port", port)


def test_a_second_review_of_a_project_is_refused(served):
    assert "Another review is running" in refusal(served[0].root, "--port", "0")


def test_without_a_network_the_first_launch_says_how_to_get_mongod(root, tmp_path):
    if (fiftyone_folder() / "db" / "bin" / "mongod").exists():
        pytest.skip("FiftyOne came with a mongod here, so nothing is downloaded")
    # A port of our own that takes no connection stands for the missing network.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        offline = dict.fromkeys(("HTTPS_PROXY", "https_proxy"), proxy) | dict.fromkeys(("NO_PROXY", "no_proxy"), "")
        empty = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "RATTLER_CACHE_DIR"), str(tmp_path))
        message = refusal(root, "--port", "0", **offline, **empty, **{MONGOD_VARIABLE: ""})
    assert "Cannot download mongod" in message and MONGOD_VARIABLE in message


def test_a_named_mongod_is_used_or_refused(root, tmp_path, monkeypatch):
    assert "is no mongod program" in refusal(root, "--port", "0", **{MONGOD_VARIABLE: str(tmp_path)})
    broken = tmp_path / "bin" / "mongod"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho cannot run here\nexit 3\n")
    broken.chmod(0o755)
    monkeypatch.setenv(MONGOD_VARIABLE, str(tmp_path))
    assert find_mongod() == broken
    assert "mongod keeps stopping" in refusal(root, "--port", "0")
    assert "cannot run here" in (root / "cache" / "review" / "mongod.log").read_text()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_during_the_start_leaves_no_process(root, how):
    review = Review(root)
    review.child("mongod")
    review.child("curate.review.mirror")
    assert review.stop(how) == 0
