import hashlib
import shutil

import pandas as pd

from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.labels import ingest, save_photo
from smilereel.forget.erase import erase
from smilereel.forget.plan import plan
from smilereel.labels.dataset import Dataset, LabelReport
from smilereel.reporting import previews
from smilereel.results.result import Result
from smilereel.review import journal, queue
from smilereel.review.export import export_labels
from smilereel.review.faces import add_label
from smilereel.workspace.layout import Workspace


def anywhere(root, content):
    return [path for path in root.rglob("*") if path.is_file() and content in path.read_bytes()]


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
    assert (
        "2 labels" in asked.stdout
        and "Nothing was erased" in asked.stderr
        and anywhere(workspace, traces[0])
    )
    assert "DVC remote backup" in command("forget", "S1", "--yes", cwd=workspace).stdout
    assert not [path for trace in traces for path in anywhere(workspace, trace)]
    assert not list(workspace.glob(f".dvc/cache/files/md5/{table[:2]}/{table[2:]}"))

    pd.DataFrame(rows).drop(columns="subject").to_csv(tmp_path / "guests/again.csv", index=False)
    command("ingest", tmp_path / "guests/guests.csv", tmp_path / "guests/again.csv", cwd=workspace)
    assert LabelReport.load(workspace / "data/faces").faces == len(faces) - 2
    assert not anywhere(workspace, traces[0])


def test_a_video_and_then_a_source(workspace, with_prefect):
    here, result = Workspace(workspace), Result.load(workspace / "results/smile")
    face = next(face for face in queue.waiting(here) if face.name == "smile.mp4")
    crop = face.picture(here)
    add_label(here, face, (crop, face.crop_box), 2, "test")
    preview = previews.frames(here, result, [result.apex])[0]
    command("ingest", cwd=workspace)

    assert "left for you to delete" in command("forget", "smile.mp4", "-y", cwd=workspace).stdout
    assert not (
        result.folder.exists()
        or preview.exists()
        or anywhere(workspace, crop)
        or journal.all_entries(here)
    )
    shutil.move(workspace / "data/videos/smile.mp4", workspace / "data/videos/renamed.mp4")
    command("rescore", cwd=workspace)
    assert [path.parent.name for path in workspace.glob("results/*/result.json")] == ["party"]

    photo = (workspace / "data/labels/team/photos/7.jpg").read_bytes()
    assert (
        "model version 2 was trained on it" in command("forget", "team", "-y", cwd=workspace).stdout
    )
    assert not anywhere(workspace, photo) and LabelReport.load(here.faces).faces == 0
    assert (
        "No source, video or subject"
        in command("forget", "nobody", "-y", cwd=workspace, ok=False).stderr
    )


def test_only_the_subject_goes_from_a_dropped_folder(tmp_path, smile_frames):
    shoot = tmp_path / "data/labels/shoot"
    for number in range(4):
        save_photo(shoot / f"{number}.jpg", smile_frames[15 * number])
    (shoot / "a.csv").write_text("image,smile,subject\n0.jpg,0,s0\n1.jpg,1,s1\n")
    (shoot.parent / "second.csv").write_text("image,smile\nshoot/2.jpg,3\n")
    ingest(tmp_path)
    erase(Workspace(tmp_path), plan(Workspace(tmp_path), "s0"))
    assert sorted(path.name for path in shoot.glob("*.jpg")) == ["1.jpg", "2.jpg", "3.jpg"]
    assert sorted(ingest(tmp_path).grades().values()) == [1, 3]


def test_an_albums_corrections_go_with_it(workspace):
    here = Workspace(workspace)
    face = next(face for face in queue.waiting(here) if face.name.endswith(".jpg"))
    crop = face.picture(here)
    add_label(here, face, (crop, face.crop_box), 2, "test")
    export_labels(here)
    erase(here, plan(here, "party"))
    assert not anywhere(workspace, crop) and not journal.all_entries(here)
