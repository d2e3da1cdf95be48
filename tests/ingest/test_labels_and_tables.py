import openpyxl
import pytest

from curate import CurateError, Project
from curate.ingest.spans import parse_time
from tests.ingest.clips import by_name, clip


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    clip(folder / "a.mp4", 4)
    clip(folder / "b.mp4")
    return folder


def ingest_table(project, clips, text, **options):
    table = clips / "table.csv"
    table.write_bytes(text.encode())
    return project.ingest(table=table, detector="none", **options)


def labels(project):
    return [sample.label or sample.flag or "-" for sample in project.samples()]


SPANS = ["run", "run", "-", "-", "-", "sit", "sit", "sit", "fight", "fight", "fight"]
TABLES = {
    "plain": "file,label,start,end\na.mp4,run,0,1.25\na.mp4,sit,2,4\nb.mp4,fight,,\n",
    "semicolons and decimal commas": "file;label;start;end\r\na.mp4;run;0;1,25\r\na.mp4;sit;2,0;4\r\nb.mp4;fight;;\r\n",
    "a mark, a title and empty rows": "\ufeffMy labels\n\nfile,label,start,end\n,,,\n"
    "a.mp4,run,0,1.25\n\na.mp4,sit,2,4\nb.mp4,fight",
    "other headings and letter case": "File Name\tClass\tStart (s)\tEnd (s)\n"
    "A.MP4\tRun \t0\t1.25\n a\tSIT\t2\t4\n.\\b.mp4\tFight\n",
    "clock times": 'file,label,start,end\na.mp4,run,0:00,0:01.25\na.mp4,sit,"00:00:02,000",00:00:04\nb.mp4,fight,,\n',
    "spans in one cell": "file,label\na.mp4,run[0 to 1.25]; sit[2-4]\nb.mp4,fight\n",
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_as_people_save_it_labels_the_samples_inside_its_spans(form, project, clips):
    assert ingest_table(project, clips, TABLES[form]).failures == []
    assert labels(project) == SPANS


def test_a_workbook_with_its_own_columns_and_words(project, clips):
    book = openpyxl.Workbook()
    for row in [["Take", "What", "from", "to"], ["a.mp4", "r", 0, 1.25], ["a.mp4", "sit", 2, 4], ["b.mp4", "fi"]]:
        book.active.append(row)
    book.save(clips / "table.xlsx")
    columns, words = {"file": "Take", "label": "What"}, {"r": "run", "fi": "fight"}
    project.ingest(table=clips / "table.xlsx", columns=columns, map=words, detector="none")
    assert labels(project) == SPANS


@pytest.mark.parametrize(
    "text", ["83.5", "83,5", "1:23.5", "01:23,5", "00:01:23,500", "1m23.5s", " 83.5 s", "8.35E+01"]
)
def test_times(text):
    assert parse_time(text) == 83.5


@pytest.mark.parametrize("text", ["1,200.25", "1.200,25", "1\xa0200,25"])
def test_times_with_thousands(text):
    assert parse_time(text) == 1200.25


@pytest.mark.parametrize("text", ["1,500", "1:75", "-3", "soon", "nan"])
def test_a_time_that_is_ambiguous_or_none_is_named(text):
    with pytest.raises(CurateError, match=text):
        parse_time(text)


def test_bad_rows_are_reported_with_their_lines_and_the_rest_is_used(project, clips):
    rows = "file,label,start,end\nc.mp4,run,,\na.mp4,dance,0,1\na.mp4,sit,3,2\nb.mp4,fight,,\n"
    errors = [failure.error for failure in ingest_table(project, clips, rows).failures]
    for error, expected in zip(
        errors, [("line 2", "c.mp4"), ("line 3", "dance"), ("line 4", "ends at 2")], strict=True
    ):
        assert all(words in error for words in expected)
    assert labels(project) == ["-"] * 8 + ["fight"] * 3


def test_a_span_after_the_end_of_its_video_is_reported(project, clips):
    (failure,) = ingest_table(project, clips, "file,label,start,end\nb.mp4,run,30,60\n").failures
    assert ", line 2: " in failure.error and "starts at 30 s, and the video ends at 2 s" in failure.error


def test_a_corrected_table_updates_imported_labels_and_groups_but_not_a_review(project, clips):
    ingest_table(project, clips, "file,label,group,kind\nb.mp4,fight,one,film\n")
    project.label("sit", project.samples()[0].sample_id)
    report = ingest_table(project, clips, "file,label,group,kind\nb.mp4,run,two,game\n")
    assert (report.added, report.relabelled, report.corrected) == (0, 1, 1)
    assert labels(project) == ["sit", "run", "run"]
    assert {(sample.group, sample.kind) for sample in project.samples()} == {("two", "game")}


def test_folders_label_in_any_case_and_clutter_is_passed_over(project, footage):
    for name in ("Fight/x.MP4", "game/RUN/deep/y.mp4", "misc/z.mp4"):
        clip(footage / name)
    for name in ("Thumbs.db", ".DS_Store", "Fight/._x.MP4", "Fight/x.srt"):
        (footage / name).write_text("clutter")
    report = project.ingest(footage, detector="none")
    assert (report.failures, report.unlabelled) == ([], 1)
    assert by_name(project.samples(), "label") == {"x.MP4": {"fight"}, "y.mp4": {"run"}, "z.mp4": {""}}
    assert by_name(project.samples(), "kind")["y.mp4"] == {"game"}


def test_labels_and_groups_from_names(project, footage):
    for name in ("fi_cam1.mp4", "no_cam2.mp4", "fi_unknown.mp4"):
        clip(footage / name)
    words = {"fi": "fight", "no": "other"}
    report = project.ingest(footage, label_from="^(..)_", map=words, group=r"(cam\d)", detector="none")
    assert ["fi_unknown" in failure.error for failure in report.failures] == [True]
    assert {(each.label, each.group) for each in project.samples()} == {("fight", "cam1"), ("other", "cam2")}


def test_tables_as_their_authors_typed_them(shared, tmp_path):
    project = Project.init(tmp_path / "home", classes=["falling (sw)", "falling (bw)", "falling (fw)", "walking"])
    report = project.ingest(table=shared / "footage/home/Subject 1/Fall.csv", detector="none")
    assert report.added == 2
    assert any(sample.label.startswith("falling") for sample in project.samples())
    assert all(", line " in failure.error for failure in report.failures)
