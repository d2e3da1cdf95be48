"""Downloads that break, from a server of this test's own. None is kept, and the next try starts clean."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from curate.review import mongod
from curate_schemas.errors import CurateError
from curate_train.pretrained.weights import Weights

REVISION = "0" * 40
BREAKS = {"cut short": lambda body: body[: len(body) // 2], "garbled": lambda body: bytes(len(body))}


class Files(BaseHTTPRequestHandler):
    def do_HEAD(self):
        body = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if body is None else 200)
        for header in {"content-length": len(body or b""), "etag": '"one"', "x-repo-commit": REVISION}.items():
            self.send_header(*header)
        self.end_headers()
        return body or b""

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(body if self.path.endswith(".json") else self.server.on_the_way(body))

    def log_message(self, *_):
        pass


@pytest.fixture(params=BREAKS)
def server(request, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as running:
        running.on_the_way, running.url = BREAKS[request.param], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def test_weights(server, tmp_path, monkeypatch):
    content = b"weights" * 100
    server.files = {"model.safetensors": content}
    monkeypatch.delenv("CURATE_WEIGHTS", raising=False)
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    settings = {"ENDPOINT": server.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_CACHE": str(tmp_path)}
    for name, value in (settings | {"HF_HUB_OFFLINE": False}).items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr("time.sleep", lambda _: None)
    weights = Weights("someone/network", REVISION, hashlib.sha256(content).hexdigest(), 1)
    with pytest.raises(CurateError, match=r"Cannot download the weights.*CURATE_WEIGHTS"):
        weights.file()
    assert weights.local_file() is None
    server.on_the_way = bytes
    assert weights.file().read_bytes() == content


def test_mongod(server, tmp_path, monkeypatch):
    record = {"name": "mongodb", "version": f"{mongod.SERIES}.1", "build": "0", "build_number": 0, "depends": []}
    parts = {"info/index.json": json.dumps(record), "info/files": "bin/mongod\n", "bin/mongod": "the program"}
    with tarfile.open(fileobj=(package := io.BytesIO()), mode="w:bz2") as archive:
        for name, text in parts.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    name, content = f"mongodb-{record['version']}-0.tar.bz2", package.getvalue()
    record |= {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content), "subdir": "noarch"}
    server.files = {name: content, "repodata.json": json.dumps({"packages": {name: record}}).encode()}
    monkeypatch.setattr(mongod, "CHANNEL", server.url)
    monkeypatch.setattr(mongod, "fiftyone_folder", lambda: tmp_path)
    monkeypatch.delenv(mongod.MONGOD_VARIABLE, raising=False)
    for variable in ("HOME", "XDG_CACHE_HOME", "RATTLER_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(CurateError, match=r"Cannot download mongod.*CURATE_MONGOD"):
        mongod.find_mongod()
    assert mongod.local_mongod() is None
    server.on_the_way = bytes
    assert mongod.find_mongod().read_text() == "the program"
