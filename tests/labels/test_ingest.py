"""What ingest makes of the rows that it has read: merged, split, kept or rejected."""

import shutil

import cv2
import numpy as np
import pytest

from helpers.labels import CLEAN, ingest, save_photo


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
