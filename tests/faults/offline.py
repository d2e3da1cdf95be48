"""Watching what Python and a page try to reach. benchmarks/faults_offline.py also watches native code."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

# Some libraries stay quiet where they find one of these, as they would not on a user's machine.
QUIETING = ("CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "DO_NOT_TRACK", "HF_HUB_OFFLINE")
# Importing curate sets these, and each command must do so for itself.
OURS = ("OPENVINO_TELEMETRY_OPTOUT", "HF_HUB_DISABLE_TELEMETRY", "NO_ALBUMENTATIONS_UPDATE")


def user_environment():
    """A proxy on this machine would hide where a request is going."""
    kept = (name for name in os.environ if name not in QUIETING + OURS and not name.lower().endswith("_proxy"))
    return {name: os.environ[name] for name in kept}


def watch_network(monkeypatch, notes):
    """From now on, in every Python that this test starts."""
    for name in os.environ.keys() - user_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("NETWORK_NOTES", str(notes))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("watch")), prepend=os.pathsep)
    # The bare event, with no look-up behind it, shows that the watch works.
    event = "import sys; sys.audit('socket.getaddrinfo', 'elsewhere')"
    subprocess.run([sys.executable, "-c", event], capture_output=True)
    assert "elsewhere" in (notes / "attempts").read_text()
    (notes / "attempts").write_text("")
    return SimpleNamespace(watched=(notes / "watched").read_text, attempts=(notes / "attempts").read_text)


def fetched_elsewhere(page, origin):
    """Gives a function that lists the page's requests to other hosts, but for those that its own policy stopped."""
    requests = []
    page.on("request", lambda request: requests.append(request))
    ours = (f"{origin}/", "blob:", "data:")
    return lambda: [each.url for each in requests if not each.url.startswith(ours) and each.failure != "csp"]
