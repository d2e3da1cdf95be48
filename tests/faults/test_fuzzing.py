"""Every reader on seeded corruptions of a good file: a result or a `CurateError`, and nothing else."""

import csv
import io
import json
import re
import shutil
import zipfile
from contextlib import contextmanager, suppress

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curate import CurateError, Project
from curate.catalog.folder import ProjectFolder
from curate.exchange.joints import read_joints
from curate.review.focus import Focus
from curate.review.subject import read_subject
from curate_schemas.run import read_run
from curate_schemas.tables import read_table, write_table
from curate_schemas.version import read_version
from tests.exchange.clips import ava_rows, cvat_track, mot_rows, studio_key, write_cvat, write_studio

ODD = [
    *("", " ", "0", "-1", "0.5", "1e308", "-1e308", "1e-320", "9" * 19, "9" * 5000, "nan", "inf", "-inf", "1,5", "1:2"),
    *("null", "true", "[]", "{}", "[[]]", '""', '"', "'", ",", ";", "\t", "\n", "\r", "\0", "<", ">", "&", "[", "]"),
    *("..", "/", "\\", "\\ud800", "\udce9", "é", "²", "٣", "=1", "x" * 300, "run", "other", "0.mp4"),
    "2020-01-01T00:00",
]
# Numbers and words are one piece each, so that most edits leave a file that parses and says something odd.
PIECE = re.compile(r"-?[\w.]+|.", re.DOTALL)
EDITS = st.lists(
    st.tuples(st.integers(0, 2**16), st.sampled_from(["value", "value", "value", "any", "cut"]), st.sampled_from(ODD)),
    min_size=1,
    max_size=3,
)
fuzzing = settings(max_examples=settings().max_examples // 4, suppress_health_check=list(HealthCheck))


def corrupted(text, edits):
    pieces = PIECE.findall(text)
    values = [place for place, piece in enumerate(pieces) if piece[-1].isalnum()]
    for number, how, odd in edits:
        # Hypothesis favours small numbers, which would all fall at the start.
        number = number * 2654435761 >> 8
        place = values[number % len(values)] if how == "value" else number % len(pieces)
        pieces[place : place + (8 if how == "cut" else 1)] = [odd] + [""] * (7 if how == "cut" else 0)
    return "".join(pieces).encode(errors="surrogateescape")


def attempt(*uses):
    for use in uses:
        with suppress(CurateError):
            use()


@contextmanager
def restored(path):
    kept = path.read_bytes()
    try:
        yield kept.decode(errors="replace")
    finally:
        path.write_bytes(kept)


@pytest.fixture(scope="module")
def fuzzed(sound, tmp_path_factory):
    project = Project(shutil.copytree(sound.root, tmp_path_factory.mktemp("fuzzed") / "project"))
    shutil.copytree(project.root / "runs/first", project.root / "runs/second")
    return project


TABLE = """file,label,group,kind,split,start,end
footage/run/0.mp4,run,ann,film,train,0,0:00.9
footage/sit/1.mp4,"sit[0 to 0.5; 0.6-1]; run[0.5 to 0.6]",bo,game,test,,
"""


@fuzzing
@given(EDITS)
def test_a_table(fuzzed, edits):
    (table := fuzzed.root / "table.csv").write_bytes(corrupted(TABLE, edits))
    with restored(fuzzed.root / "catalog.sqlite"):
        attempt(lambda: Project(fuzzed.root).ingest(table=table, detector="none"))


@fuzzing
@given(EDITS, st.sampled_from(["xl/worksheets/sheet1.xml"] * 3 + ["xl/workbook.xml", "xl/styles.xml"]))
def test_a_workbook(fuzzed, edits, part):
    workbook, table = openpyxl.Workbook(), fuzzed.root / "table.xlsx"
    for row in (["file", "label", "start", "end"], ["footage/run/0.mp4", "run", 0, 0.9]):
        workbook.active.append(row)
    workbook.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(table, "w") as new:
        for name in old.namelist():
            new.writestr(name, corrupted(old.read(name).decode(), edits) if name == part else old.read(name))
    with restored(fuzzed.root / "catalog.sqlite"):
        attempt(lambda: Project(fuzzed.root).ingest(table=table, detector="none"))


@fuzzing
@given(EDITS)
def test_the_settings(fuzzed, edits):
    path, project = fuzzed.root / "curate.toml", Project(fuzzed.root)
    with restored(path) as text, restored(fuzzed.root / "catalog.sqlite"):
        path.write_bytes(corrupted(re.sub("#.*\n", "", text), edits))
        attempt(project.status, project.ingest, lambda: project.split(dry_run=True), lambda: project.add_class("hop"))


@fuzzing
@given(EDITS)
def test_a_table_of_joints(tmp_path, edits):
    (tmp_path / "joints.csv").write_bytes(corrupted("sample_id,frame,x,y,joint\nab,0,0.5,0.25,tip\n", edits))
    attempt(lambda: read_joints(tmp_path / "joints.csv"))


REGIONS = [
    {"sequence": [studio_key(0), studio_key(11, False)], "labels": ["run"]},
    {"ranges": [{"start": 1, "end": 20}], "timelinelabels": ["sit"]},
]
SEGMENT = {"0": {"annotations": {"label": "run", "segment": [0, 1]}, "subset": "train"}}
# Each file's text, and what may lie beside it.
IMPORTS = {
    "a.xml": lambda path: write_cvat(path, "0.mp4", cvat_track("run", 0, 10)).read_text(),
    "studio.json": lambda path: write_studio(path, "0.mp4", *REGIONS).read_text(),
    "ava.csv": lambda _: ava_rows("0", [0, 1], 1),
    "actions.pbtxt": lambda _: 'label { name: "run" label_id: 1 }',
    "kinetics.csv": lambda _: "label,youtube_id,time_start,time_end,split\nrun,0,0,1,val\n",
    "kinetics.json": lambda _: json.dumps(SEGMENT),
    "gt.txt": lambda _: mot_rows(0, 11),
    "seqinfo.ini": lambda _: "[Sequence]\nname=0\nimDir=img1\nframeRate=12\nimWidth=160\nimHeight=120\n",
}
READ_WITH = {"actions.pbtxt": "ava.csv", "seqinfo.ini": "gt.txt"}


@pytest.mark.parametrize("name", IMPORTS)
def test_an_import(fuzzed, tmp_path, name):
    for each in (name, *(pair for both in READ_WITH.items() if name in both for pair in both)):
        (tmp_path / each).write_text(IMPORTS[each](tmp_path / each))

    def imported():
        with restored(fuzzed.root / "catalog.sqlite"):
            file, video = tmp_path / READ_WITH.get(name, name), fuzzed.root / "footage/run/0.mp4"
            return Project(fuzzed.root).import_labels(file, videos=video, skip_unknown=True)

    @fuzzing
    @given(EDITS)
    def fuzz(edits):
        with restored(tmp_path / name) as text:
            (tmp_path / name).write_bytes(corrupted(text, edits))
            attempt(imported)

    assert imported().videos == 1
    fuzz()


STORED = ["versions/v1/version.json", "versions/v1/manifest.csv"]
STORED += [f"runs/first/{name}" for name in ("run.json", "metrics.json", "predictions.csv", "samples.csv")]


@pytest.mark.parametrize("name", STORED)
@fuzzing
@given(EDITS)
def test_a_stored_file(fuzzed, name, edits):
    root, folder = fuzzed.root, ProjectFolder(fuzzed.root)
    with restored(root / name) as text:
        (root / name).write_bytes(corrupted(re.sub(r"\n +", "", text), edits))
        fuzzed.verify(), fuzzed.status(), fuzzed.versions(), fuzzed.runs()
        if name.startswith("runs"):
            (root / "runs/first/report.html").unlink(missing_ok=True)
            attempt(lambda: fuzzed.evaluate("first"), lambda: fuzzed.compare("first", "second"))
            attempt(lambda: Focus(folder, read_subject(folder, {"run": "first"})).splits())
        else:
            attempt(lambda: fuzzed.diff("v1", "v1"), lambda: fuzzed.export("v1", root / "out", format="npy"))
            shutil.rmtree(root / "out", ignore_errors=True)


@given(st.lists(st.text() | st.sampled_from(ODD).filter(str.isprintable), min_size=1, max_size=3))
def test_any_text_comes_back_from_a_table_and_is_no_formula_in_it(tmp_path_factory, cells):
    path, columns = tmp_path_factory.getbasetemp() / "text.csv", ["sample_id", *"abc"[: len(cells)]]
    with path.open("w", encoding="utf-8", newline="") as file:
        write_table(file, columns, [["id", *cells]])
    assert list(read_table(path)) == [dict(zip(columns, ["id", *cells], strict=True))]
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@\t\r")) for row in csv.reader(file) for cell in row)


SAVED = {
    "by windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with empty lines": lambda text: f"{text}\n \n",
    "with semicolons and decimal commas": lambda text: re.sub(r"(;\d+)\.(?=\d)", r"\1,", text.replace(",", ";")),
    "with tabs": lambda text: text.replace(",", "\t"),
    "without needless zeros": lambda text: text.replace(".0,", ","),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_version_and_a_run_that_were_saved_again_are_the_same(sound, project, way):
    for name in STORED:
        if name.endswith(".csv") or way == "by windows":
            (project.root / name).write_bytes(SAVED[way]((project.root / name).read_text()).encode())
    assert not project.verify().problems
    assert read_version(project.root).manifest == read_version(sound.root).manifest
    assert read_run(project.root, "first").predictions == read_run(sound.root, "first").predictions
