"""Input past each limit, and `curate` under a cap on memory and time. benchmarks/faults_limits.py shares it."""

import io
import os
import resource
import struct
import zipfile
import zlib
from functools import partial

import openpyxl

from tests.commands import curate

CAP_MB, CAP_S = 1500, 30
SHEET = "xl/worksheets/sheet1.xml"
ENTITIES = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
LAUGHS = f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><annotations>&e9;</annotations>'


def text(make):
    return lambda path: path.write_text(make())


def sparse(path):
    path.touch()
    os.truncate(path, 201_000_000)


def zipped(make):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("annotations.xml", make())

    return write


def workbook(path, sheet=None):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "file", "absent.mp4", "stray"
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, sheet if sheet and name == SHEET else old.read(name))


def black_png(path, side):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header, rows = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0), bytes((1 + side // 8) * side)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def frames(folder):
    folder.mkdir()
    black_png(folder / "0.png", 16_000)
    for number in range(1, 5):
        (folder / f"{number}.png").hardlink_to(folder / "0.png")


TABLE, IMPORT, INGEST = ("ingest", "--table"), ("import",), ("ingest", "--detector", "none")
# The file's name, what writes it, the command that reads it, and the answer.
QUICK = {
    "frames of 16,000 x 16,000": ("frames", frames, INGEST, "larger than 8192 x 8192"),
    "a row of 20 million cells": ("a.csv", text(lambda: "file\n" + "," * 20_000_000), TABLE, "line 2 is longer than"),
    "a quote that is never closed": ("a.csv", text(lambda: 'file,note\na,"x\nb,\n'), TABLE, "line 2: a quote is never"),
    "a workbook with a cell at XFD1048576": ("a.xlsx", workbook, TABLE, "line 2: There is no file"),
    "a workbook with entities": ("a.xlsx", partial(workbook, sheet=LAUGHS), TABLE, "entities are not read"),
    "a key of 400,000 parts": ("curate.toml", text(lambda: "a" + ".a" * 400_000 + "=1"), (), "more than 32 parts"),
    "JSON of 6 million arrays": ("a.json", text(lambda: "[" + "[]," * 6_000_000), IMPORT, "objects and arrays"),
    "a zip of 201 MB of spaces": ("a.zip", zipped(lambda: b" " * 201_000_000), IMPORT, "more than 200 MB"),
}
SLOW = {
    "a table of 201 MB": ("a.csv", sparse, TABLE, "more than 200 MB"),
    "a video of 16,000 x 16,000": ("a.mov", partial(black_png, side=16_000), INGEST, "larger than 8192 x 8192"),
    "a table of 190 million lines": ("a.csv", text(lambda: "file" + "\n" * 190_000_000), TABLE, "5,000,000 lines"),
    "a workbook nested a million deep": ("a.xlsx", partial(workbook, sheet="<a>" * 10**6), TABLE, "32 deep"),
    "XML of a billion entities": ("a.xml", text(lambda: LAUGHS), IMPORT, "entities are not read"),
    "XML nested 60 million deep": ("a.zip", zipped(lambda: "<a>" * 60_000_000), IMPORT, "32 deep"),
    "XML of 40 million elements": ("a.zip", zipped(lambda: "<a>" + "<b/>" * 40_000_000), IMPORT, "5,000,000 elements"),
    "JSON nested a million deep": ("a.json", text(lambda: "[" * 10**6), IMPORT, "nested too deeply"),
    "JSON of 45 million numbers": ("a.json", text(lambda: "[" + "0.5," * 45_000_000), IMPORT, "not enough memory"),
    "TOML nested 400,000 deep": ("curate.toml", text(lambda: "a=" + "[" * 400_000), (), "not valid TOML"),
    "settings of 201 MB": ("curate.toml", sparse, (), "more than 1 MB"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_MB * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_S,) * 2)


def assert_refused(root, name, line, answer):
    # A thread for each core of a large machine would use up the cap by itself.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    said = curate(root, *((*line, root / name) if line else ["status"]), code=1, preexec_fn=cap, env=environment).stderr
    assert answer in said, said
