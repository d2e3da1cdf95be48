"""The whole loop on a machine with no network, from a user's own folders of weights and mongod and an empty home.

unshare -rn python -m benchmarks.faults_offline

Needs Linux, strace, Chromium and the `ray` extra, and `curate doctor --fetch` beforehand. Its network
namespace has only a loopback. It lists each address beyond that which any process, Python or native, tried to reach.
"""

import ipaddress
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import psutil

from curate.demo.footage import Clip, write_clip
from curate.review.mongod import MONGOD_VARIABLE, local_mongod
from curate_train.pretrained.detr import DETR
from curate_train.pretrained.weights import FOLDER_VARIABLE
from curate_train.pretrained.xclip import TOKENIZER, WEIGHTS
from tests.browser import chromium, new_page, open_wall, press
from tests.commands import command
from tests.faults.offline import fetched_elsewhere, user_environment

TRACE = ("strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", "trace")
ADDRESS = re.compile(r'port=htons\((\d+)\)[^"}]*"([\da-f.:]+)"')
DNS_PORT = "53"
STEPS = [
    "init --classes run,sit",
    "ingest footage/run --label run --group (actor.)",
    "ingest footage/sit --label sit --group (actor.) --ray local",
    "suggest",
    "search running",
    "audit",
    "split --augment 1",
    "export v1 out --format tfrecord",
    "train xclip --name first",
    "train scratch --epochs 1 --explain 1",
    "compare",
    "predict footage/run/actor0.mp4 --run first",
]


def tried():
    found = set(ADDRESS.findall(Path("trace").read_text(errors="replace")))
    addresses = ((port, ipaddress.ip_address(host.removeprefix("::ffff:"))) for port, host in found)
    beyond = [f"{ip}:{port}" for port, ip in addresses if port == DNS_PORT or not (ip.is_loopback or ip.is_unspecified)]
    return ", ".join(sorted(beyond)) or "nothing"


def own_folders(home):
    for each in (DETR.weights, WEIGHTS, TOKENIZER):
        (link := home / "weights" / each.name / each.file_name).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(each.local_file())
    plain = {name: value for name, value in user_environment().items() if not name.startswith(("HF_", "XDG_"))}
    return plain | {"HOME": str(home), FOLDER_VARIABLE: str(home / "weights"), MONGOD_VARIABLE: str(local_mongod())}


def review(environment):
    line = command(".", "review", "--run", "first", "--no-browser", "--port", 0)
    with subprocess.Popen([*TRACE, *line], stdout=subprocess.PIPE, text=True, env=environment) as traced:
        try:
            url = traced.stdout.readline().strip()
            with chromium() as browser:
                page = new_page(browser)
                elsewhere = fetched_elsewhere(page, url.partition("/?")[0])
                press(open_wall(page, url), "1")
                for tab in page.locator("[data-cy^=panel-tab-]").all():
                    tab.click()
                    page.wait_for_timeout(5000)
                page.goto(url.replace("/?", "/curate/report?"))
        finally:
            psutil.Process(traced.pid).children()[0].terminate()
    print(f"| `review` | {tried()} |\n| its page and the report | {', '.join(elsewhere()) or 'nothing'} |")


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit(__doc__)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        environment = own_folders(Path(scratch, "home"))
        for actor, (index, action) in product(range(3), enumerate(("run", "sit"))):
            clip = Clip(action, actor, 2 * actor + index, duration_s=1.1)
            write_clip(clip, Path(f"footage/{action}/actor{actor}.mp4"))
        print("| step | tried to reach |\n| --- | --- |")
        for step in STEPS:
            subprocess.run([*TRACE, *command(".", *step.split())], env=environment, check=True, stdout=sys.stderr)
            print(f"| `{step}` | {tried()} |", flush=True)
        review(environment)
