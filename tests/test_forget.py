"""`forget`: the whole workspace is searched for what should have gone, and the rest compared."""

import hashlib
import shutil
import unicodedata

import cv2
import openpyxl
import pandas as pd
import pytest
from typer import Exit

import smilereel
from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.labels import save_photo
from helpers.shoots import (
    anywhere,
    forget,
    gallery,
    label,
    rescore,
    snapshot,
    take_labels,
)
from helpers.workspaces import git
from smilereel.cli.select import select
from smilereel.forget.plan import plan
from smilereel.forget.remains import remains
from smilereel.labels.dataset import Dataset, LabelReport
from smilereel.reporting import previews
from smilereel.results.result import Result
from smilereel.review import journal, queue
from smilereel.review.candidates import candidates_of
from smilereel.review.opinions import Opinions, remark
from smilereel.workspace.layout import Workspace


def grades(here):
    return sorted(Dataset.load(here.faces).labels("smile")[:, 0])


def export(here, **options):
    with pytest.raises(Exit):
        select(here.results, here.root / "selects", **options)


def test_a_subject_is_erased_everywhere_and_stays_out(
    workspace, smile_frames, tmp_path, with_prefect
):
    photos = [save_photo(tmp_path / f"guests/{n}.jpg", smile_frames[20 * n]) for n in range(3)]
    rows = {
        "image": [photo.name for photo in photos],
        "smile": [0, 1, 3],
        "subject": ["s1", "s1", "s2"],
    }
    pd.DataFrame(rows).to_csv(tmp_path / "guests/guests.csv", index=False)
    run("dvc", "remote", "add", "backup", tmp_path / "remote", cwd=workspace)
    command("ingest", tmp_path / "guests/guests.csv", cwd=workspace)
    faces = Dataset.load(workspace / "data/faces").table
    table = hashlib.md5((workspace / "data/faces/faces.parquet").read_bytes()).hexdigest()
    traces = [
        photos[0].read_bytes(),
        faces[faces["subject"] == "s1"]["locator_pixels"].iloc[0][:1000],
    ]
    assert all(anywhere(workspace, trace) for trace in traces)

    asked = command("forget", "S1", cwd=workspace, ok=False)
    assert "2 labels" in asked.stdout and "Nothing was erased" in asked.stderr
    assert anywhere(workspace, traces[0])
    assert "DVC remote backup" in command("forget", "S1", "--yes", cwd=workspace).stdout
    assert not [path for trace in traces for path in anywhere(workspace, trace)]
    assert not list(workspace.glob(f".dvc/cache/files/md5/{table[:2]}/{table[2:]}"))

    pd.DataFrame(rows).drop(columns="subject").to_csv(tmp_path / "guests/again.csv", index=False)
    take_labels(Workspace(workspace), *(tmp_path / "guests").glob("*.csv"))
    assert LabelReport.load(workspace / "data/faces").faces == len(faces) - 2
    assert not anywhere(workspace, traces[0])


def test_a_video_and_then_a_source(workspace, with_prefect):
    here, result = Workspace(workspace), Result.load(workspace / "results/smile")
    face = next(face for face in queue.waiting(here) if face.name == "smile.mp4")
    traces = [face.picture(here), (result.folder / "apex.jpg").read_bytes()]
    label(here, face, 2)
    preview = previews.frames(here, result, [result.apex])[0]
    command("ingest", cwd=workspace)
    run("dvc", "add", "--no-relink", "results", cwd=workspace)
    git(workspace, "add", "reviews")
    git(workspace, "commit", "-m", "Review")

    said = command("forget", "smile.mp4", "-y", cwd=workspace).stdout
    assert "left for you to delete" in said and "git's history keeps 1 review" in said
    assert not (result.folder.exists() or preview.exists() or journal.all_entries(here))
    assert not [path for trace in traces for path in anywhere(workspace, trace)]
    shutil.move(workspace / "data/videos/smile.mp4", workspace / "data/videos/renamed.mp4")
    rescore(here)
    assert list(gallery(here)) == ["party"]

    photo = (workspace / "data/labels/team/photos/7.jpg").read_bytes()
    said = command("forget", "team", "-y", cwd=workspace).stdout
    assert "model version 2 was trained on it" in said
    assert not anywhere(workspace, photo) and LabelReport.load(here.faces).faces == 0


@pytest.mark.parametrize("name", ["", " ", ".", "/", "subject:", "source:", "nobody", "*"])
def test_a_name_that_fits_nothing_is_refused(name, here, camera):
    camera.photo(here.labels / "photos/a.jpg")
    (here.labels / "team.csv").write_text("image,smile\nphotos/a.jpg,3\n")
    with pytest.raises(smilereel.SmilereelError, match=r"Name the source|No source"):
        plan(here, name)


@pytest.fixture
def two_cards(here, camera):
    """Two people's clips of one name, each scored and labelled."""
    for card in "AB":
        camera.video(here.videos / card / "C0001.MP4")
    rows = "../videos/A/C0001.MP4,0,2,guest-1\n../videos/B/C0001.MP4,0,4,guest-2\n"
    (here.labels / "team.csv").write_text(f"video,time,smile,subject\n{rows}")
    rescore(here)
    take_labels(here)
    return here


def test_a_name_that_fits_two_clips_is_refused_with_a_name_for_each(two_cards):
    with pytest.raises(smilereel.SmilereelError, match="fits several") as refusal:
        plan(two_cards, "C0001.MP4")
    handles = [line.split()[0] for line in str(refusal.value).splitlines()[1:]]
    folders = [[result.folder for result in plan(two_cards, name).results] for name in handles]
    assert folders == [[two_cards.results / card / "C0001"] for card in "AB"]


@pytest.mark.parametrize("name", ["A/C0001", "a/c0001.mp4", "{videos}/A/C0001.MP4", "guest-1"])
def test_only_the_clip_that_was_named_goes(name, two_cards, camera, tmp_path):
    here = two_cards
    other, table = snapshot(here.results / "B"), (here.labels / "team.csv").read_bytes()
    held = " ".join(remains(forget(here, name.format(videos=here.videos))))
    assert list(gallery(here)) == ["B/C0001"] and snapshot(here.results / "B") == other
    assert grades(here) == [4] and len(list(here.labels.glob(".linked/*.jpg"))) == 1
    assert "A/C0001.MP4 is left" in held and "B/C0001" not in held
    assert (here.labels / "team.csv").read_bytes() == table and "team.csv is yours" in held

    camera.video(here.videos / "A/C0001.MP4")  # the next card, under the old row's path
    camera.video(tmp_path / "C0001.MP4")
    (tmp_path / "later.csv").write_text("video,time,smile\nC0001.MP4,0,3\n")
    take_labels(here, tmp_path / "later.csv")
    assert grades(here) == [3, 4]


def test_new_labels_of_a_forgotten_video_stay_out(two_cards):
    here = two_cards
    forget(here, "A/C0001")
    (here.labels / "more.csv").write_text("video,time,smile\n../videos/A/C0001.MP4,0.6,3\n")
    assert take_labels(here).excluded == 2 and grades(here) == [4]


def test_a_subject_goes_from_a_dropped_folder_with_their_stray_photos(here, camera):
    shoot = here.labels / "shoot"
    for number in range(4):
        camera.photo(shoot / f"{number}.png")
    cv2.imwrite(str(shoot / "copy.bmp"), cv2.imread(str(shoot / "0.png")))
    name = unicodedata.normalize("NFD", "Zoë")
    rows = f"image,smile,subject\n0.png,2,{name}\n1.png,3,guest-2\n"
    (shoot / "a.csv").write_text(f"{rows}2.png,4,{name}\n")
    take_labels(here)
    (shoot / "a.csv").write_text(rows)
    forget(here, "zoë")
    assert sorted(path.name for path in shoot.iterdir()) == ["1.png", "3.png", "a.csv"]
    assert grades(here) == [3] and not LabelReport.load(here.faces).rejected


@pytest.mark.parametrize(("name", "left"), [("guest-1", [4]), ("book", [])])
def test_a_workbook_keeps_its_other_sheets(name, left, here, camera):
    book = openpyxl.Workbook()
    book.active.append(["image", "smile", "subject"])
    for number in (1, 2):
        camera.photo(here.labels / f"photos/{number}.jpg")
        book.active.append([f"photos/{number}.jpg", 2 * number, f"guest-{number}"])
    book.create_sheet("Budget").append(["Catering", 1200])
    book.save(path := here.labels / "book.xlsx")
    before = path.read_bytes()
    forget(here, name)
    assert path.read_bytes() == before and not (here.labels / "photos/1.jpg").exists()
    assert grades(here) == left and not LabelReport.load(here.faces).rejected


@pytest.mark.parametrize("layout", ["dropped", "imported", "imported together"])
def test_one_raters_source_goes_without_the_others_labels(layout, here, camera, tmp_path):
    folder = here.labels if layout == "dropped" else tmp_path / "raters"
    for name in ("shared", "own"):
        camera.photo(folder / f"photos/{name}.jpg")
    own = (folder / "photos/own.jpg").read_bytes()
    (folder / "first.csv").write_text("image,smile\nphotos/shared.jpg,2\nphotos/own.jpg,2\n")
    (folder / "second.csv").write_text("image,smile\nphotos/shared.jpg,4\n")
    sources = {"dropped": [], "imported": sorted(folder.glob("*.csv"))}.get(layout, [folder])
    take_labels(here, *sources)
    assert grades(here) == [2, 3]
    forget(here, "first")
    take_labels(here, *sources)
    assert grades(here) == [4] and not anywhere(here.root, own)


def test_a_forgotten_album_does_not_come_back_with_a_new_photo(here, camera):
    camera.photo(here.videos / "party/1.jpg")
    rescore(here)
    first = gallery(here)["party"]
    traces = [face.picture(here) for face in candidates_of(here, first)]
    traces.append(previews.frames(here, first, [first.apex])[0].read_bytes())
    label(here, queue.waiting(here)[0])
    remark(first, journal.Comment, "rater-1", text="Lovely").add(here)
    take_labels(here)
    camera.photo(here.videos / "party/2.jpg")
    rescore(here)

    forget(here, "party")
    assert not [path for trace in traces for path in anywhere(here.root, trace)]
    assert not (journal.all_entries(here) or gallery(here) or grades(here))
    new = camera.photo(here.videos / "party/3.jpg")
    rescore(here)
    assert gallery(here)["party"].contents == {new}
    assert smilereel.score(here.videos / "party", here.results).contents == {new}


@pytest.mark.parametrize("unplugged", [False, True])
def test_a_subjects_photo_goes_from_an_album_and_all_that_shows_it(unplugged, here, camera):
    contents = {f"{n}.jpg": camera.photo(here.videos / f"party/{n}.jpg") for n in range(3)}
    rescore(here)
    album = gallery(here)["party"]
    theirs = album.apex.photo
    (here.labels / "a.csv").write_text(f"image,smile,subject\n../videos/party/{theirs},3,guest-1\n")
    take_labels(here)
    remark(album, journal.Comment, "rater-1", text="Lovely").add(here)
    export(here, reel=4)
    shown = dict(zip(album.summary, previews.frames(here, album, album.summary), strict=True))
    crops = {face.picture(here): face.name for face in candidates_of(here, album)}
    stills = {path.read_bytes(): path for path in (here.root / "selects/stills").iterdir()}
    traces = [(album.folder / name).read_bytes() for name in ("apex.jpg", "summary.jpg")]
    traces += [shown[album.apex].read_bytes(), (here.root / "selects/reel.mp4").read_bytes()]
    traces += [crop for crop, name in crops.items() if name == theirs]
    traces += [still for still, path in stills.items() if path.name.endswith(theirs)]
    rows = album.faces[album.faces["photo"] != theirs]
    if unplugged:
        shutil.rmtree(here.videos / "party")

    forget(here, "guest-1")
    left = {path for trace in traces for path in anywhere(here.root, trace)}
    assert left <= {here.videos / "party" / theirs}  # the original is the user's to delete
    others = [*crops, *stills, *(path.read_bytes() for path in shown.values() if path.exists())]
    assert all(anywhere(here.root, other) for other in others if other not in traces)
    album = gallery(here)["party"]
    assert album.contents == set(contents.values()) - {contents[theirs]}
    assert album.faces["smile"].tolist() == rows["smile"].tolist() and album.apex.photo != theirs
    assert (album.folder / "summary.jpg").exists() != unplugged
    assert len(Opinions.of(here).on(album, journal.Comment)) == 1
    assert theirs not in (here.root / "selects/selects.csv").read_text()
    assert not any(outcome.report for outcome in rescore(here))


def test_an_interrupted_erasure_is_finished_by_asking_again(here, camera):
    camera.video(here.videos / "a.mp4")
    rescore(here)
    plan(here, "a").forgotten.write(here.forgotten)
    forget(here, "a")
    (here.videos / "a.mp4").unlink()
    assert not gallery(here) and not queue.waiting(here) and not forget(here, "a").results
