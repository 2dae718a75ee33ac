"""Reading labels: each layout, each way of saving a table, and each kind of mistake."""

import json
import shutil
import sys

import cv2
import numpy as np
import pandas as pd
import pytest

import smilereel
from helpers.cli import run
from helpers.labels import ingest, save_photo
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.labels.readers.any_source import read_source

CLEAN = "image,smile\nphotos/a.png,0\nphotos/b.png,2.5\nphotos/c.png,3\n"


@pytest.fixture
def source(tmp_path, smile_frames):
    for name, index in zip("abcdef", (0, 25, 50, 10, 35, 65), strict=True):
        save_photo(tmp_path / f"source/photos/{name}.png", smile_frames[index])
    return tmp_path / "source"


@pytest.fixture
def table(source, tmp_path):
    """Ingest some text as a table."""

    def go(text, name="table.csv", into="workspace", **options):
        (source / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ingest(tmp_path / into, source / name, **options)

    return go


@pytest.fixture
def clean(table):
    grades = table(CLEAN, into="clean").grades()
    assert sorted(grades.values()) == [0, 2.5, 3]
    return grades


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


def test_of_a_video_only_the_labelled_frames_are_kept(short_smile, source, table, tmp_path):
    shutil.copy(short_smile, source / "clip.mp4")
    ingested = table(
        "video,time,smile\nclip.mp4,0,0\nclip.mp4,0:01.5,3\nclip.mp4,1.501 s,3\n"
        "clip.mp4,1:02.5,4\nclip.mp4,soon,1\n"
    )
    assert (
        sorted(ingested.grades().values()) == [0, 3]
        and ingested.dataset.table["group"].nunique() == 1
    )
    assert (
        ingested.rejected["reason"]
        .str.extract("(past the video's end|should be seconds)")[0]
        .notna()
        .all()
    )
    assert {path.suffix for path in (tmp_path / "workspace/data/labels").rglob("*.*")} == {
        ".csv",
        ".jpg",
        "",
    }


def test_every_bad_row_is_listed_and_the_rest_are_kept(source, table, clean):
    cv2.imwrite(str(source / "wall.png"), np.full((200, 400), 90, np.uint8))
    (source / "text.jpg").write_text("hello")
    bad = {
        "photos/missing.png,1,,,,": "no such file",
        "photos/d.png,7,,,,": "should be 0 to 5",
        "photos/d.png,nan,,,,": "should be 0 to 5",
        "photos/d.png,,,,,": "no label",
        "photos/d.png,1,9,9,,": "x, y, width and height",
        "photos/d.png,1,900,900,50,50": "outside the picture",
        "photos/d.png,2,5,,,,5": "unquoted comma",
        "wall.png,1,,,,": "no face",
        "text.jpg,1,,,,": "not a photo",
        "=cmd|' /C calc'!A0,1,,,,": "'=cmd",
        f"{'long' * 99}.png,1,,,,": "long",
        ",3,,,,": "names no image",
    }
    ingested = table(CLEAN.replace("smile", "smile,x,y,width,height") + "\n".join(bad))
    assert ingested.grades() == clean
    assert ingested.rejected["row"].tolist() == [str(row) for row in range(5, 5 + len(bad))]
    assert set(ingested.rejected["file"]) == {"table.csv"}
    for reason, expected in zip(ingested.rejected["reason"], bad.values(), strict=True):
        assert expected in reason


@pytest.mark.parametrize("grades", [(1, 3, 4, 6), (0, 4, 40, 100), (0, 3, 8, 10)])
def test_another_scale_is_never_taken_for_ours(grades, table):
    rows = "".join(
        f"photos/{name}.png,{grade}\n" for name, grade in zip("abcd", grades, strict=True)
    )
    ingested = table("image,smile\n" + rows)
    assert (
        not len(ingested.dataset)
        and ingested.rejected["reason"].str.contains("not the 0-5 scale").all()
    )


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
    ).stdout
    assert "limit of 200 MB" in said and "limit of 500,000 rows" in said


def test_raters_are_merged_and_can_be_excluded(table):
    given = {"one": (0, 2, 4), "two": (0, 3, 4), "careless": (5, 5, 0)}
    text = "image,smile,rater,AU12\n" + "".join(
        f"photos/{name}.png,{grade},{rater},{int(grade > 2)}\n"
        for rater in given
        for name, grade in zip("abc", given[rater], strict=True)
    )
    ingested = table(text, params="ingest: {exclude_raters: careless}")
    assert sorted(ingested.grades().values()) == [0, 2.5, 4] and ingested.report.excluded == 3
    assert sorted(ingested.dataset.labels("AU12")[:, 0].tolist(), key=str) == pytest.approx(
        [0, 1, np.nan], nan_ok=True
    )
    [smile] = [pair for pair in ingested.report.agreement if pair.target == "smile"]
    assert (smile.exact, smile.kappa) == pytest.approx((2 / 3, 0.9412), abs=1e-4)
    assert not len(table(text, params="ingest: {exclude_sources: [table]}").dataset)


def test_a_duplicate_across_splits_stays_in_test(source, table):
    cv2.imwrite(str(source / "again.bmp"), cv2.imread(str(source / "photos/a.png")))
    ingested = table("image,smile,split\nphotos/a.png,0,train\nagain.bmp,0,Test\n")
    assert ingested.dataset.table["split"].tolist() == ["test"] and ingested.report.duplicates == 1


def test_only_new_or_changed_pictures_are_processed_and_no_label_is_lost(
    source, table, smile_frames
):
    assert table(CLEAN).processed == 3
    assert table(CLEAN.replace("2.5", "1")).processed == 0
    save_photo(source / "photos/c.png", smile_frames[68])
    next_batch = table("image,smile\nphotos/c.png,4\nphotos/d.png,2\n")
    assert next_batch.processed == 2 and sorted(next_batch.grades().values()) == [0, 1, 2, 3, 4]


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


def test_each_table_of_a_folder_is_its_own_rater_with_its_own_scale(source, tmp_path):
    for name, grades in {"first": (0, 1, 2), "second": (0, 3, 2), "third": (1, 4, 6)}.items():
        rows = (f"photos/{photo}.png,{grade}\n" for photo, grade in zip("abc", grades, strict=True))
        (source / f"{name}.csv").write_text("image,smile\n" + "".join(rows))
    ingested = ingest(tmp_path / "workspace", source)
    assert sorted(ingested.grades().values()) == [0, 2, 2]
    assert ingested.rejected["file"].tolist() == ["source/third.csv"] * 3


def test_the_copies_outlive_their_originals_and_a_second_batch(source, table, clean, smile_frames):
    table(CLEAN)
    shutil.rmtree(source / "photos")
    assert table(CLEAN).grades() == clean
    for number, name in enumerate("abc"):
        save_photo(source / f"photos/{name}.png", smile_frames[40 + number])
    assert table(CLEAN).grades() == clean
    assert len(table("image,smile\nphotos/a.png,2\nphotos/b.png,2\nphotos/c.png,4\n").grades()) == 6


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


def test_a_column_becomes_an_expression_when_params_names_it(table):
    text = "image,Pain\nphotos/a.png,4\n"
    assert "no label" in table(text).rejected["reason"][0]
    assert list(table(text, params="ingest: {expressions: [pain]}").grades("pain").values()) == [4]


def test_a_face_picked_for_being_wrong_never_judges_a_model(source, tmp_path):
    labels = tmp_path / "workspace/data/labels/review"
    shutil.copytree(source / "photos", labels)
    rows = {"a": "kept,validation", "b": "kept,", "c": "other,", "d": "third,train", "e": "fourth,"}
    (labels / "labels.csv").write_text(
        "image,smile,event,split,import_entry\n"
        + "".join(f"{name}.png,{n},{rest},{n}\n" for n, (name, rest) in enumerate(rows.items()))
    )
    ingested = ingest(tmp_path / "workspace", params="ingest: {validation_share: 0.45}")
    sides = ingested.dataset.table.sort_values("smile")["split"].tolist()
    assert sides == ["validation", "set aside", "train", "train", "train"]
    assert any("Set aside: 1 corrected face" in warning for warning in ingested.report.warnings)


def test_a_graded_face_is_an_example_of_one_that_can_be_judged(table):
    rows = (
        "photos/a.png,cannot be judged,p\nphotos/a.png,0,q\nphotos/b.png,2,p\nphotos/c.png,hidden,p"
    )
    assert sorted(table("image,smile,rater\n" + rows).grades("hidden").values()) == [0, 0.5, 1]
