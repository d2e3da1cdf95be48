"""The `curate` command in a process of its own."""

import csv
import subprocess
import sys


def command(root, *arguments):
    return [sys.executable, "-m", "curate", "--project", str(root), *map(str, arguments)]


def curate(root, *arguments, code=0, **options):
    done = subprocess.run(command(root, *arguments), capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr
    assert done.returncode == code, done.stderr
    return done


def listed(root, table):
    return list(csv.DictReader(curate(root, "list", table).stdout.splitlines()))
