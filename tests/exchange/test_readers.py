"""What the readers make of other tools' own example files, of files as people save them, and of bad ones."""

import math
import os

import pytest

from curate.exchange.annotations import Span
from curate.exchange.reading import read_annotations
from curate_schemas.errors import CurateError
from curate_schemas.text import MAX_FILE_MB
from tests.exchange.clips import ava_rows, mot_rows


@pytest.fixture
def example(shared):
    def read(name, format_name):
        reading = read_annotations(shared / name, None)
        assert (reading.format, reading.failures) == (format_name, [])
        return reading.annotated

    return read


def test_cvat_example(example):
    [found] = example("formats/datumaro/cvat_dataset", "cvat")
    [person] = found.people
    assert (found.names[0], found.size, person.label) == ("t.mp4", (25, 20), "II")
    assert [mark.at for mark in person.marks] == [10, 12]
    assert person.marks[0].box == (3, 4, 10, 5)
    assert "2 tracks of shapes other than boxes" in found.notes[0]


def test_ava_examples(example):
    first, second = example("formats/datumaro/ava_dataset", "ava")
    assert (first.names, first.size, len(second.people)) == (["video0"], "pixels", 3)
    assert [person.spans for person in first.people] == [[Span("label_0", 0, 1)], [Span("label_1", 0, 1)]]
    [person] = example("formats/mmaction2/ava_dataset", "ava")[0].people
    assert person.spans == [Span("action1", 902, 903), Span("action2", 902, 903), Span("action3", 902, 902)]
    assert [len(each.people) for each in example("formats/mmaction2/eval_detection/gt.csv", "ava")] == [4, 4, 4]


def test_kinetics_example(example):
    assert [
        (each.names[-1], each.split, *each.spans) for each in example("formats/datumaro/kinetics_dataset", "kinetics")
    ] == [
        ("1", "test", Span("label_0", 0, 2)),
        ("2", "test", Span("label_0", 5, 7)),
        ("4", "test", Span("label_1", 10, 15)),
        ("3", "train", Span("label_2", 0, 2)),
    ]


def test_label_studio_examples(example):
    predicted, timeline = example("formats/label-studio/ml-backend", "label-studio")
    assert (predicted.rate, len(predicted.people[0].marks)) == (pytest.approx(29.97, abs=0.01), 29)
    assert (timeline.rate, timeline.spans) == (25, [Span("Car", 0, 10), Span("croquet_ball", 4, 15)])
    [drawn] = example("formats/label-studio/video_bboxes", "label-studio")
    stays = [(person.label, person.marks[0].at, person.marks[-1].at) for person in drawn.people]
    assert stays == [("Car", 0, 4), ("Airplane", 32, 56), ("Airplane", 75, math.inf), ("Possum", 5, math.inf)]
    assert drawn.rate == 24


def test_mot_examples(example):
    [pets] = example("footage/pets/gt.txt", "mot")
    assert (len(pets.people), sum(len(person.marks) for person in pets.people)) == (19, 4650)
    assert min(person.marks[0].at for person in pets.people) == 0
    with pytest.raises(CurateError, match="boxes that are of no track: 1"):
        example("formats/datumaro/mot_dataset", "mot")


SAVED = {
    "by windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "with tabs": lambda text: text.replace(",", "\t"),
    "with a title, a header and empty rows": lambda text: f"Day 3\n\nframe,id,x1,y1\n{text}\n,,,\n",
    "padded": lambda text: text.replace(",", ", ").replace("\n", ",,\n"),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("rows", [mot_rows(0, 9), ava_rows("clip", [1, 2], 3)], ids=["mot", "ava"])
def test_rows_read_alike_however_they_were_saved(tmp_path, rows, way):
    path = tmp_path / "rows.csv"
    path.write_text(rows)
    clean = read_annotations(path, None)
    path.write_bytes(SAVED[way](rows).encode())
    assert read_annotations(path, None) == clean


BAD = {
    "entities": ("a.xml", '<!DOCTYPE a [<!ENTITY e "run">]><annotations>&e;</annotations>', "entities are not read"),
    "deep XML": ("a.xml", "<annotations>" + "<a>" * 100_000, "nested more than 32 deep"),
    "deep JSON": ("a.json", "[" * 100_000, "nested too deeply"),
    "cut XML": ("a.xml", "<annotations><track>", "line 1"),
    "other XML": ("a.xml", "<annotation/>", "no <annotations>"),
    "CVAT for images": ("a.xml", "<annotations><image/></annotations>", "CVAT for video 1.1"),
    "a box with no side": ("a.xml", '<annotations><track><box frame="0"/></track></annotations>', "lacks 'xtl'"),
    "no zip": ("a.zip", "text", "not a zip file"),
    "other JSON": ("a.json", "[1, 2]", "cannot be read as label-studio"),
    "empty": ("a.csv", "", "holds no track or label"),
    "a short AVA row": ("a.csv", ava_rows("v", [1], 1) + "v,2,0.1,0.1\n", "line 2 is not `video,second"),
    "no number": ("a.txt", mot_rows(0, 1) + "3,7,nan,1,1,1\n", "line 3 is not `frame,id"),
    "backwards": ("a.csv", "label,youtube_id,time_start,time_end\nrun,v,5,2\n", "not after its start"),
    "a row of totals": ("a.csv", "label,youtube_id,time_start,time_end\nTotal,,5,9\n", "line 2: It names no video"),
    "not UTF-8": ("a.json", "\udce9", "Save it as UTF-8"),
    "an unknown kind of file": ("a.eaf", "", "Give --format"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_named_with_its_fault(tmp_path, case):
    name, text, message = BAD[case]
    (tmp_path / name).write_text(text, errors="surrogateescape")
    with pytest.raises(CurateError, match=f"{name}.*{message}"):
        read_annotations(tmp_path / name, None)


@pytest.mark.parametrize("name", ["a.xml", "a.json", "a.csv", "a.txt"])
def test_a_file_past_the_limit_is_refused_unread(tmp_path, name):
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, MAX_FILE_MB * 10**6 + 1)
    with pytest.raises(CurateError, match=f"more than {MAX_FILE_MB} MB"):
        read_annotations(tmp_path / name, None)
