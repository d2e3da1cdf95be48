"""The guard, tried on this test's own server."""

import asyncio
from types import SimpleNamespace

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from starlette.responses import Response

from curate.review.address import Address
from curate.review.guard import CALLS_AT_ONCE, MAX_BODY_BYTES, Guard
from curate.review.media import preview_path
from tests.browser import wait_until_saved
from tests.review.client import client_of, filtered_ids, operate

DOORS = [
    ("GET", "/"),
    ("GET", "/curate/plugin/wall/main.js"),
    ("GET", "/media?filepath=x"),
    ("GET", "/plugins"),
    ("POST", "/curate/edits"),
    ("POST", "/graphql"),
    ("POST", "/operators/execute"),
    ("POST", "/events"),
]


@pytest.fixture(scope="module")
def client(served):
    with client_of(served[1]) as opened:
        yield opened


@pytest.mark.parametrize("token", [None, "", "wrong", "é"])
def test_nothing_answers_without_the_token(served, token):
    with httpx.Client(base_url=served[1].origin, trust_env=False, params=token and {"token": token}) as stranger:
        assert [stranger.request(*door).status_code for door in DOORS] == [403] * len(DOORS)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "attacker.example"},
        {"host": "localhost.attacker.example"},
        {"host": "192.0.2.1"},
        {"host": "["},
        {"origin": "http://attacker.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "image"},
    ],
    ids=str,
)
def test_a_foreign_host_or_page_is_refused_even_with_the_token(client, headers):
    assert [client.request(*door, headers=headers).status_code for door in DOORS] == [403] * len(DOORS)


def test_the_printed_url_leaves_a_cookie_that_scripts_and_other_sites_cannot_use(served):
    cookie = httpx.get(served[1].url, trust_env=False).raise_for_status().headers["set-cookie"]
    assert served[1].token in cookie and "HttpOnly" in cookie and "SameSite" in cookie


def test_a_request_past_the_limit_is_refused_and_its_connection_goes_on(client):
    for door in ("/curate/edits", "/graphql", "/events"):
        assert client.post(door, content=bytes(MAX_BODY_BYTES + 2_000_000)).status_code == 413
        assert client.post("/curate/opening").status_code == 200


def test_calls_past_the_rate_are_refused_for_that_machine_alone(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("curate.review.guard.time", SimpleNamespace(monotonic=lambda: now[0]))
    guard = Guard(Response(), Address("localhost", 1, shared=False), "token")

    async def statuses(calls, caller="ann", method="POST"):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(guard, client=(caller, 1))) as client:
            return [(await client.request(method, "http://localhost/?token=token")).status_code for _ in range(calls)]

    burst = asyncio.run(statuses(CALLS_AT_ONCE + 10))
    assert burst.count(429) == pytest.approx(10, abs=1) and burst[-1] == 429
    assert asyncio.run(statuses(1, "bo")) == asyncio.run(statuses(1, method="GET")) == [200]
    now[0] += 1
    assert asyncio.run(statuses(100)) == [200] * 100


def test_a_shared_review_answers_to_addresses_and_its_own_name_only():
    address = Address("gpu-box", 5151, shared=True)
    names = ["gpu-box", "192.0.2.1", "localhost", "gpu-box.attacker.example", ""]
    assert [address.answers_to(name) for name in names] == [True, True, True, False, False]


def test_no_file_but_a_sample_s_is_served(scene, client, tmp_path):
    secret = tmp_path / "secret.jpg"
    secret.write_text("the secret")
    good, linked = scene.add("fight", 1, samples=2)
    link = next(scene.folder.root.glob(f"samples/*/{linked}.jpg"))
    link.unlink()
    link.symlink_to(secret)
    assert client.get("/media", params={"filepath": preview_path(scene.folder, good)}).status_code == 200

    climb = "%2e%2e/" * 12 + str(secret).lstrip("/")
    files = [secret, scene.folder.settings_path, f"{scene.folder.cache}/previews/{'../' * 12}{secret}"]
    urls = [f"{door}?filepath={file}" for file in files for door in ("/media", "/plugins/%2e%2e/media", "/%6dedia")]
    urls += [f"/{start}/{climb}" for start in ("assets", "plugins", "curate/plugin", "curate/filmstrips")]
    for url in [*urls, f"/curate/filmstrips/{linked}.jpg", "/mirror/opening"]:
        assert client.get(url).status_code in (403, 404), url


def test_fiftyone_neither_runs_sent_code_nor_reads_folders(client, tmp_path):
    (tmp_path / "secret").touch()
    subset = {"type": "custom_code", "code": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    panel = "@voxel51/panels/model_evaluation_panel_builtin"
    assert operate(client, panel, __method__="load_view", options={"subset_def": subset}).status_code == 403
    assert not (tmp_path / "ran").exists()
    assert operate(client, "@voxel51/operators/list_files", path=str(tmp_path)).status_code == 403
    assert operate(client, "@voxel51/operators/list_saved_views").status_code == 200


def test_only_the_guard_listens_on_the_network(served, client):
    filtered_ids(client)
    review = served[1]
    ports = [
        connection.laddr
        for process in [psutil.Process(review.process.pid), *review.descendants()]
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert set(ports) == {("127.0.0.1", review.port)}


def test_a_class_named_like_markup_stays_text(scene):
    name = "<img src=x onerror=window.hacked=1>"
    scene.project.add_class(name, description=name)
    scene.add(name, 1, group=name)
    page = scene.open(fiftyone=True)
    expect(page.locator(".tile .caption .name").first).to_have_text(name)
    page.keyboard.press("5")
    wait_until_saved(page)
    for key in ("?", "/", " "):
        page.keyboard.press(key)
        expect(page.locator("dialog .dialog-body")).to_contain_text(name)
        assert page.locator("img[src=x]").count() == 0
        page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(page.locator(".drawer")).to_contain_text(name)
    page.click("[data-cy=panel-tab-samples]")
    expect(page.locator("[data-cy=tag-label]").first).to_have_text(name)
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("window.hacked") is None
