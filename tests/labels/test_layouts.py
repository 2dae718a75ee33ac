"""Each layout of labels that ingest reads, from a plain table to the published sets."""

import json
import shutil
import sys

import cv2
import numpy as np
import pandas as pd
import pytest

import smilereel
from helpers.cli import COLD, run
from helpers.labels import CLEAN, ingest, save_photo
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.labels.readers.any_source import read_source


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("2.5", "2,5"),
        CLEAN.replace("2.5", '"2,5"'),
        CLEAN.replace(",", "\t"),
        CLEAN.upper(),
        CLEAN.replace(",", " , ").replace("\n", " \n"),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        "Wedding labels, by video\nexported 1 May,\n\n" + CLEAN,
        CLEAN.replace("/", "\\"),
        CLEAN.replace("image,smile", "File Name,Smile (0-5)"),
        CLEAN.replace(",0", ",neutral").replace(",3", ",3 - Small Laugh"),
        CLEAN + CLEAN,
    ],
)
def test_a_table_as_people_save_it(text, table, clean):
    ingested = table(text)
    assert ingested.grades() == clean and ingested.rejected.empty


def test_excel_with_a_title_and_a_sheet_of_notes(source, clean, tmp_path):
    with pd.ExcelWriter(source / "book.xlsx") as book:
        pd.DataFrame({"Read me": ["Grades are 0-5"]}).to_excel(
            book, sheet_name="Notes", index=False
        )
        rows = pd.read_csv(source / "table.csv")
        rows.loc[3] = "photos/d.png", 9
        rows.to_excel(book, sheet_name="Labels", index=False, startrow=2, startcol=1)
    ingested = ingest(tmp_path / "workspace", source / "book.xlsx")
    assert ingested.grades() == clean and ingested.rejected["row"].tolist() == ["7"]


def test_parquet_with_embedded_pictures(source, clean, tmp_path):
    rows = pd.read_csv(source / "table.csv")
    rows["image"] = [
        {"bytes": (source / name).read_bytes(), "path": None} for name in rows["image"]
    ]
    rows.to_parquet(tmp_path / "faces.parquet")
    shutil.rmtree(source)
    assert ingest(tmp_path / "workspace", tmp_path / "faces.parquet").grades() == clean


def test_label_studio_exports(source, clean, group_photo, tmp_path):
    def annotation(rater, **value):
        return {"completed_by": rater, "result": [{"from_name": "choice", "value": value}]}

    tasks = [
        {
            "data": {"image": "/data/local-files/?d=set/photos/a.png"},
            "annotations": [annotation(1, choices=["Neutral"])],
        },
        {
            "data": {"image": "/data/upload/1/photos/b.png"},
            "annotations": [annotation(1, rating=2), annotation(2, rating=3)],
        },
        {
            "data": {"image": "/data/upload/1/0a1b2c3d-c.png"},
            "annotations": [
                annotation(1, number=3),
                annotation(2, number=0) | {"was_cancelled": True},
            ],
        },
    ]
    shutil.copy(source / "photos/c.png", source)
    (source / "full.json").write_text(json.dumps(tasks))
    assert ingest(tmp_path / "full", source / "full.json").grades() == clean

    faces = smilereel.score(shutil.copy(group_photo, source)).faces[:2]
    boxes = [
        {
            "x": f.x / 10,
            "y": f.y / 6.67,
            "width": f.width / 10,
            "height": f.height / 6.67,
            "original_width": 1000,
            "original_height": 667,
            "rectanglelabels": [name],
        }
        for f, name in zip(faces.itertuples(), ("Thrilled", "Small Smile"), strict=True)
    ]
    (source / "min.json").write_text(
        json.dumps([{"image": group_photo.name, "label": boxes, "annotator": 1}])
    )
    ingested = ingest(tmp_path / "min", source / "min.json")
    by_x = {
        int(face.split("@")[1].split(",")[0]): grade for face, grade in ingested.grades().items()
    }
    assert [by_x[round(f.x + f.width / 2)] for f in faces.itertuples()] == [5, 1]


def test_a_folder_for_each_class(source, tmp_path):
    for photo, folder in {"a": "train/Neutral", "b": "train/2", "c": "test/small_laugh"}.items():
        (tmp_path / "set" / folder).mkdir(parents=True)
        shutil.copy(source / f"photos/{photo}.png", tmp_path / "set" / folder)
    faces = ingest(tmp_path / "workspace", tmp_path / "set").dataset.table
    assert sorted(faces["smile"]) == [0, 2, 3] and faces.query("split == 'test'")[
        "smile"
    ].tolist() == [3]


def test_genki_says_only_who_is_smiling(smile_frames, tmp_path):
    for number, index in ((1, 60), (3, 0)):
        save_photo(tmp_path / f"genki/files/file000{number}.jpg", smile_frames[index])
    (tmp_path / "genki/labels.txt").write_text("1 0.1 0 0\n1 0 0 0\n0 -0.1 0 0\n")
    ingested = ingest(tmp_path / "workspace", tmp_path / "genki")
    faces = ingested.dataset.table.sort_values("smiling")
    assert faces["smile"].tolist() == pytest.approx([0, np.nan], nan_ok=True)
    assert ingested.rejected.to_numpy().tolist() == [
        ["genki/labels.txt", "2", "files/file0002.jpg: no such file"]
    ]


def test_the_published_ferplus_tables(smile_frames, smile_result, tmp_path):
    x, y, width, height = smile_result.faces.loc[60, ["x", "y", "width", "height"]].astype(int)
    crop = cv2.resize(
        smile_frames[60][y : y + height, x : x + width, 1], (48, 48), interpolation=cv2.INTER_AREA
    )
    pixels = " ".join(map(str, crop.ravel()))
    (tmp_path / "fer").mkdir()
    (tmp_path / "fer/fer2013.csv").write_text(
        f"emotion,pixels,Usage\n0,{pixels},Training\n0,{pixels},PrivateTest\n"
    )
    header = f"Usage,Image name,{','.join(EMOTIONS)},unknown,NF"
    (tmp_path / "fer/fer2013new.csv").write_text(
        f"{header}\nTraining,,0,0,0,0,0,0,0,0,0,10\nPrivateTest,fer1.png,3,7,0,0,0,0,0,0,0,0\n"
    )
    ingested = ingest(tmp_path / "workspace", tmp_path / "fer")
    assert ingested.dataset.table[["emotion", "split"]].to_numpy().tolist() == [
        [EMOTIONS.index("happiness"), "test"]
    ]
    assert "no face" in ingested.rejected["reason"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row"),
        (b"name,score\na,1\n", "no header row"),
        (b"image,smile,Smile\na,1,2\n", "two columns"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(content, cause, table):
    with pytest.raises(smilereel.SmilereelError, match=cause):
        table(content)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_an_oversized_table_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(5 * 2**30)
    (tmp_path / "long.csv").write_text("image,smile\n" + "a,1\n" * 600_000)
    script = "from smilereel.labels.readers.any_source import *; print(read_source(Path()))"
    said = run(
        "prlimit",
        f"--data={900 * 2**20}",
        sys.executable,
        "-c",
        script,
        cwd=tmp_path,
        OPENBLAS_NUM_THREADS=1,
        **COLD,
    ).stdout
    assert "limit of 200 MB" in said and "limit of 500,000 rows" in said


def test_ck_plus_gives_a_neutral_and_a_peak_frame(smile_frames, tmp_path):
    for number, index in enumerate((0, 30, 60), 1):
        save_photo(
            tmp_path / f"cohn-kanade-images/S005/001/S005_001_0000000{number}.png",
            smile_frames[index],
        )
    for kind, text in {
        "FACS": "  6.0000000e+00 0.0000000e+00\n 1.2000000e+01 4.0000000e+00\n",
        "Emotion": " 5.0000000e+00\n",
    }.items():
        (tmp_path / kind / "S005/001").mkdir(parents=True)
        (tmp_path / kind / f"S005/001/S005_001_00000003_{kind.lower()}.txt").write_text(text)
    first, peak = read_source(tmp_path).rows
    assert {first.cells[unit] for unit in ACTION_UNITS} == {"0"} and "emotion" not in first.cells
    assert [unit for unit in ACTION_UNITS if peak.cells[unit] == "1"] == ["AU06", "AU12"]
    assert (peak.cells["emotion"], peak.cells["subject"], peak.picture.stem[-1]) == (
        "happiness",
        "S005",
        "3",
    )


@pytest.mark.parametrize("name", ["1.csv", "happy.csv", "20270102.csv"])
def test_a_sources_name_is_not_a_class(name, table, clean):
    ingested = table(CLEAN, name)
    assert ingested.grades() == clean and ingested.report.by_target == {"smile": 3}
    assert ingested.rejected.empty


def test_numbered_folders_of_a_tables_pictures_are_not_classes(source, tmp_path):
    labels = tmp_path / "workspace/data/labels"
    for folder, name in {"set/1/day": "a", "set/2/day": "b", "set/3/day": "c", "4": "d"}.items():
        (labels / folder).mkdir(parents=True)
        shutil.copy(source / f"photos/{name}.png", labels / folder)
    (labels / "set/t.csv").write_text("image,smile\n1/day/a.png,5\n2/day/b.png,5\n")
    assert sorted(ingest(tmp_path / "workspace").grades().values()) == [4, 5, 5]


def test_an_emotions_intensity_is_not_a_smile(table):
    assert table("image,emotion,intensity\nphotos/a.png,angry,4\n").report.by_target == {
        "emotion": 1
    }


def test_boxes_as_corners_or_in_a_label_studio_cell(source, table, group_photo):
    face = smilereel.score(shutil.copy(group_photo, source)).faces.iloc[-1]
    x, y, width, height = (round(face[name]) for name in ("x", "y", "width", "height"))
    plain = table(
        f"image,smile,x,y,width,height\nmulti_face.jpg,2,{x},{y},{width},{height}", into="a"
    )
    corners = f"image,smile,xmin,ymin,xmax,ymax\nmulti_face.jpg,2,{x},{y},{x + width},{y + height}"
    size = {"original_width": 100, "original_height": 100, "rectanglelabels": ["Large Smile"]}
    cell = json.dumps([{"x": x, "y": y, "width": width, "height": height} | size])
    exported = pd.DataFrame({"image": ["multi_face.jpg"], "label": [cell]}).to_csv(index=False)
    assert table(corners, into="b").grades() == table(exported, into="c").grades() == plain.grades()
    assert "two ways" in table('image,smile,bbox\nmulti_face.jpg,2,"1 2 3 4"').rejected["reason"][0]
