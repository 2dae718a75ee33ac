"""Tables and Label Studio exports as people really make them: read rightly, or named."""

import csv
import json
import os
from datetime import time, timedelta

import openpyxl
import pytest

from helpers.labels import ingest, save_photo
from smilereel import SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.labels import notices, values
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.validation import Label, validate
from smilereel.workspace.labelling import check_taken
from smilereel.workspace.layout import Workspace


def read(path):
    """Each valid row's label, and each other row's reason by its number."""
    contents = read_source(path)
    results = [*(validate(row, ()) for row in contents.rows), *contents.rejections]
    labels = [each for each in results if isinstance(each, Label)]
    return labels, {each.row.number: each.reason for each in results if each not in labels}


@pytest.fixture
def text(tmp_path):
    def go(content, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(content.encode(encoding))
        return read(tmp_path / "table.csv")

    return go


@pytest.fixture
def photos(tmp_path, smile_frames):
    for name, index in zip("abc", (0, 35, 60), strict=True):
        save_photo(tmp_path / f"source/{name}.png", smile_frames[index])
    return tmp_path / "source"


def workbook(path, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rater", ["José", "Zoë", "Þór", "Ñ", "Œ\N{RIGHT SINGLE QUOTATION MARK}"])
def test_a_short_table_in_each_of_excels_encodings(encoding, rater, text):
    [label], _ = text(f"image,smile,rater\r\na.jpg,3,{rater}\r\n", encoding)
    assert (label.row.cells["rater"], label.values) == (rater, {"smile": 3})


@pytest.mark.parametrize(
    "notes",
    [
        {1: '"big grin'},
        {1: '"big grin', 4: 'about 5"'},
        {1: '"big grin', 150: '"again'},
        {1: '"two\nlines"', 2: '"with, a ""comma"""'},
    ],
)
def test_no_quote_swallows_a_row(notes, text):
    rows = (f"{n}.jpg,{notes.get(n, '')},{n % 6}\n" for n in range(200))
    labels, rejected = text("image,notes,smile\n" + "".join(rows))
    assert [(label.row.number, label.values["smile"]) for label in labels] == [
        (n + 2, n % 6) for n in range(200)
    ]
    assert not rejected


@pytest.mark.parametrize("nothing", ["N/A", "n/a", "NA", "#N/A", "-", "\N{EM DASH}", "NULL"])
def test_not_applicable_is_an_empty_cell(nothing, text):
    labels, _ = text(f"image,smile,AU12,subject\na.jpg,3,{nothing},{nothing}\nb.jpg,{nothing},1,s")
    assert [label.values for label in labels] == [{"smile": 3}, {"AU12": 1}]
    assert "subject" not in labels[0].row.cells


def test_a_title_is_not_the_header_and_a_row_above_the_header_is_named(text):
    [label], rejected = text("Video,day 1\na.jpg,1\nimage,smile\nb.jpg,2\n")
    assert label.values == {"smile": 2} and "above the header" in rejected[2]


def test_a_face_that_cannot_be_judged(text):
    labels, _ = text("image,smile,hidden\na.jpg,Cannot be judged,\nb.jpg,,yes\nc.jpg,2,0\n")
    assert [label.values for label in labels] == [
        {"hidden": 1},
        {"hidden": 1},
        {"smile": 2, "hidden": 0},
    ]


def test_merged_cells_hold_for_each_of_their_rows(tmp_path):
    rows = [("image", "smile", "subject"), ("a.jpg", 1, "guest-1"), ("b.jpg", 2), ("c.jpg", 3)]
    labels, _ = read(workbook(tmp_path / "book.xlsx", "C2:C3", labels=rows))
    assert [label.row.cells.get("subject") for label in labels] == ["guest-1", "guest-1", None]


def test_a_formulas_error_is_not_an_empty_cell(tmp_path):
    rows = [("image", "smile", "AU12"), ("a.jpg", "#DIV/0!", 1), ("b.jpg", "#N/A", 1)]
    [label], rejected = read(workbook(tmp_path / "book.xlsx", labels=rows))
    assert label.values == {"AU12": 1} and "'#DIV/0!'" in rejected[2]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ([time(0, 13), time(0, 1, 2, 500_000), 7, time(0)], ["13 or 780", 62.5, 7, 0]),
        ([timedelta(hours=25, minutes=10)], ["1510 or 90600"]),
        ([time(0, 13), time(0, 0, 13)], [780, 13]),
    ],
)
def test_a_time_that_excel_took_for_a_clocks(typed, meant, tmp_path):
    rows = [("video", "time", "smile"), *(("a.mp4", cell, 1) for cell in typed)]
    labels, rejected = read(workbook(tmp_path / "book.xlsx", labels=rows))
    seconds = {label.row.number: values.seconds(label.row.cells["time"]) for label in labels}
    for number, expected in enumerate(meant, 2):
        if isinstance(expected, str):
            assert "ambiguous" in rejected[number] and expected in rejected[number]
        else:
            assert seconds[number] == expected


def test_each_sheet_and_each_table_is_a_rater(photos, tmp_path):
    sheets = {
        "first": [("image", "smile"), ("a.png", 0), ("b.png", 1)],
        "second": [("image", "smile"), ("a.png", 0), ("b.png", 2), ("c.png", 9)],
    }
    workbook(photos / "book.xlsx", **sheets)
    for folder, grade in (("third", 4), ("fourth", 5)):
        (photos / folder).mkdir()
        (photos / folder / "t.txt").write_text(f"image\tsmile\n../b.png\t{grade}", "utf-16")
    ingested = ingest(tmp_path / "workspace", photos)
    assert sorted(ingested.grades().values()) == [0, 3]
    assert set(ingested.report.by_rater) == {
        "source/book/first",
        "source/book/second",
        "source/third/t",
        "source/fourth/t",
    }
    assert ingested.rejected[["file", "row"]].to_numpy().tolist() == [
        ["source/book.xlsx [second]", "4"]
    ]
    without = ingest(tmp_path / "workspace", params="ingest: {exclude_raters: source/book/first}")
    assert max(without.grades().values()) == pytest.approx(11 / 3)


def test_each_unused_column_is_named_with_what_it_could_be_called(photos, tmp_path):
    (photos / "t.csv").write_text(
        "image,grade,emotion,subjcet,AU09,notes,\na.png,3,happy,s1,1,fine,x\n"
    )
    said = "\n".join(ingest(tmp_path / "workspace", photos / "t.csv").report.warnings)
    assert "t.csv: column `grade` was not used. If it grades the smile, call it `smile`" in said
    assert "`ingest.expressions: [grade]`" in said
    assert "`subjcet` was not used. If it is `subject`" in said
    assert "`AU09` was not used" in said and "`notes`, `column_7` were not used" in said


def test_overruled_and_tied_labels_are_named(photos, tmp_path):
    (photos / "t.csv").write_text(
        "image,smile,emotion,rater\na.png,0,,p\na.png,1,,p\nb.png,2,sad,p\nb.png,2,happy,q\n"
    )
    overruled, tied = ingest(tmp_path / "workspace", photos / "t.csv").report.warnings
    assert "in place of t.csv row 2." in overruled and "t.csv row 4, t.csv row 5" in tied


@pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")
def test_each_file_and_sheet_that_gives_nothing_is_named(photos):
    workbook(photos / "book.xlsx", labels=[("image", "smile"), ("a.png", 0)], Other=[("x", 1)])
    (photos / "notes.txt").write_text("Graded on Monday.")
    (photos / "labels.numbers").write_bytes(b"PK")
    (photos / "empty.csv").write_text("image,smile\n")
    (photos / "loop.csv").symlink_to("loop.csv")
    (photos / "gone").symlink_to("nowhere")
    contents = read_source(photos)
    said = "\n".join(notices.omitted(contents.omissions, photos))
    for expected in (
        "book.xlsx: sheet 'Other': no header row",
        "notes.txt: no header row",
        "labels.numbers: not a label file",
        "empty.csv: a header with no rows",
        "b.png, c.png: named by no row",
    ):
        assert expected in said
    dead = {r.row.file.name for r in contents.rejections if "leads nowhere" in r.reason}
    assert dead == {"loop.csv", "gone"} and len(contents.rows) == 1


def test_a_source_that_gives_no_face_is_an_error(photos, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    ingest(workspace.root)
    with pytest.raises(SmilereelError, match="no labels"):
        check_taken(workspace)
    (photos / "good.csv").write_text("image,smile\na.png,0\n")
    (photos / "bad.csv").write_text("image,smile\nmissing.png,0\n")
    ingest(workspace.root, photos / "good.csv", photos / "bad.csv")
    check_taken(workspace, ["good"])
    with pytest.raises(SmilereelError, match=r"No label was taken from bad\. .*rejected\.csv"):
        check_taken(workspace, ["good", "bad"])


def box(x):
    return {"x": x, "y": 10, "width": 20, "height": 30, "rotation": 0}


SIZE = {"original_width": 200, "original_height": 100}


@pytest.fixture(params=["JSON", "JSON-MIN", "CSV"])
def export(request, tmp_path):
    """Write tasks, each a list of (control, value), as Label Studio's converter would."""

    def shortened(value):
        if "choices" in value:
            return value["choices"][0] if len(value["choices"]) == 1 else value
        return value | SIZE if "x" in value else value

    def go(*tasks, image="/data/upload/1/0a1b2c3d-a.png"):
        full = []
        short = []
        for results in tasks:
            listed = [
                {"id": str(value.get("x")), "from_name": name, "value": value} | SIZE
                for name, value in results
            ]
            full.append({"data": {"image": image}, "annotations": [{"result": listed}]})
            short.append({"image": image, "id": 1, "lead_time": 2.0})
            for control in dict(results):
                parts = [shortened(value) for name, value in results if name == control]
                is_choice = len(parts) == 1 and "choices" in dict(results)[control]
                short[-1][control] = parts[0] if is_choice else parts
        if request.param != "CSV":
            (tmp_path / "e.json").write_text(json.dumps(full if request.param == "JSON" else short))
            return read(tmp_path / "e.json")
        with (tmp_path / "e.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(short[0]))
            writer.writeheader()
            for task in short:
                writer.writerow(
                    {k: v if isinstance(v, str) else json.dumps(v) for k, v in task.items()}
                )
        return read(tmp_path / "e.csv")

    go.format = request.param
    return go


def choice(control, *names):
    return control, {"choices": list(names)}


def test_stock_emotions_are_emotions_and_stages_are_stages(export):
    labels, _ = export([choice("choice", "Happy")], [choice("choice", "Neutral")])
    assert [EMOTIONS[label.values["emotion"]] for label in labels] == ["happiness", "neutral"]
    labels, _ = export([choice("choice", "Thrilled")], [choice("choice", "Neutral")])
    assert [label.values for label in labels] == [{"smile": 5}, {"smile": 0}]


def test_ticked_action_units(export):
    labels, _ = export([choice("aus", "AU06", "AU12")], [choice("aus", "AU12")])
    ticked = [[unit for unit in ACTION_UNITS if label.values[unit]] for label in labels]
    assert ticked == [["AU06", "AU12"], ["AU12"]]


def test_two_ticked_grades_are_not_the_first(export):
    labels, rejected = export([choice("smile", "1", "3")])
    assert not labels and "'1 + 3'" in next(iter(rejected.values()))


def test_a_rating_for_each_box(export):
    faces = [("label", box(x) | {"rectanglelabels": ["Face"]}) for x in (10, 50)]
    labels, _ = export(
        [*faces, ("rating", box(50) | {"rating": 1}), ("rating", box(10) | {"rating": 3})]
    )
    assert {label.box: label.values["smile"] for label in labels} == {
        (20, 10, 40, 30): 3,
        (100, 10, 40, 30): 1,
    }


def test_a_choice_for_each_box(export):
    faces = [("label", box(x) | {"rectanglelabels": ["Face"]}) for x in (10, 50)]
    grades = [("smile", box(50) | {"choices": ["1"]}), ("smile", box(10) | {"choices": ["3"]})]
    [label], _ = export([faces[0], grades[1]])
    assert (label.box, label.values) == ((20, 10, 40, 30), {"smile": 3})
    for given in (grades, grades[:1]):
        labels, rejected = export([*faces, *given])
        if export.format == "JSON":
            assert (labels[-1].box[0], labels[-1].values) == (100, {"smile": 1})
            assert len(labels) == len(given)
        else:
            assert not labels and "export the project" in next(iter(rejected.values()))


def test_a_rotated_box_keeps_its_centre(export):
    [label], _ = export([("label", box(50) | {"rotation": 90, "rectanglelabels": ["Thrilled"]})])
    assert label.box == (65, 15, 40, 30)


def test_an_upload_is_found_by_its_original_name(export, tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/my photo (2).png").touch()
    [label], _ = export([choice("smile", "3")], image="/data/upload/1/0a1b2c3d-my_photo_2.png")
    assert label.row.picture == tmp_path / "images/my photo (2).png"
