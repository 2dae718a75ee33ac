"""A workspace that release 0.1.0 made opens whole, and can then be handed over."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from typer import Exit

import smilereel
from helpers.cli import WARM_START, run, unavailable
from helpers.cli import smilereel as command
from helpers.shoots import Camera, anywhere, forget, gallery, rescore, take_labels
from helpers.workspaces import copy_workspace, git, publish
from smilereel.cli.select import select
from smilereel.labels.dataset import Dataset
from smilereel.media.sources import survey
from smilereel.reporting.report import html_report
from smilereel.review import journal
from smilereel.review.opinions import Opinions
from smilereel.selects.library import Library
from smilereel.workspace.layout import Workspace

RELEASE = "226e8fb"
USE_THE_RELEASE = Path(__file__).with_name("helpers") / "use_the_release.py"


def unpack_the_release(folder):
    """Give a folder to import it from, as it is laid out when installed."""
    checkout = Path(__file__).parents[1]
    archive = subprocess.run(["git", "archive", RELEASE], cwd=checkout, capture_output=True)
    if archive.returncode:
        unavailable(f"needs a clone that has commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tree:
        tree.extractall(folder, filter="data")
    for package in ("flows", "dashboards"):
        shutil.move(folder / package, folder / "src/smilereel")
    return folder / "src"


@pytest.fixture(scope="session")
def made_by_the_release(once, smile_frames, team_labels, prefect_api, otio):
    def make(folder):
        release, root = unpack_the_release(folder / "release"), folder / "workspace"
        camera = Camera(smile_frames)
        for name in ("A/C0001.MP4", "B/C0001.MP4"):
            camera.video(root / "data/videos" / name)
        for name in ("1.jpg", "2.jpg"):
            camera.photo(root / "data/videos/party" / name)
        shutil.copytree(team_labels.parent, root / "data/labels/team")
        header = "video,time,smile,subject\n"
        (root / "data/labels/a.csv").write_text(f"{header}../videos/A/C0001.MP4,0,4,guest-1\n")
        (folder / "frames.csv").write_text(f"{header}workspace/data/videos/B/C0001.MP4,0,4,\n")
        path = f"{release}{os.pathsep}{WARM_START}"
        run(sys.executable, "-P", USE_THE_RELEASE, cwd=root, PYTHONPATH=path, **prefect_api)

    return once("first-release", make) / "workspace"


@pytest.fixture
def old(made_by_the_release, tmp_path):
    return Workspace(copy_workspace(made_by_the_release, tmp_path / "workspace"))


def labels(workspace):
    faces = Dataset.load(workspace.faces).table.set_index("picture")
    return faces[["smile", "split", "source"]].sort_index()


def test_its_results_reviews_and_labels_open_whole_and_follow_their_footage(old, smile_frames):
    before, apexes = labels(old), {name: result.apex for name, result in gallery(old).items()}
    assert {"team", "a", "frames", "review"} == set(before["source"])
    assert len(journal.all_entries(old)) == 5
    assert "Too dark" in html_report(old, gallery(old)["party"])
    assert not any(outcome.report for outcome in rescore(old))
    assert {name: result.apex for name, result in gallery(old).items()} == apexes

    camera = Camera(smile_frames[5:])
    camera.photo(old.videos / "party/0.jpg")
    (old.videos / "A/C0001.MP4").rename(old.videos / "A/first dance.MP4")
    camera.video(old.videos / "A/C0001.MP4")
    rescore(old)
    take_labels(old)
    pd.testing.assert_frame_equal(labels(old), before)
    album, opinions = gallery(old)["party"], Opinions.of(old)
    assert (len(album.contents), opinions.cover(album).photo) == (3, "2.jpg")
    assert "Too dark" in html_report(old, album)
    best, *others = Library.open(old.results).available()
    assert (best.path.name, best.verdict) == ("first dance.MP4", "approved")
    assert [highlight.path.name for highlight in others] == ["C0001.MP4"] * 2


def test_its_export_is_known_for_ours(old):
    stills = old.root / "selects/stills"
    assert len(list(stills.iterdir())) == 2 and not survey([stills.parent]).sources
    with pytest.raises(Exit):
        select(old.results, stills.parent, top=1)
    assert len(list(stills.iterdir())) == 1


@pytest.mark.parametrize(
    ("name", "card", "source"), [("guest-1", "A", "a"), ("B/C0001", "B", "frames")]
)
def test_its_labels_of_one_clip_are_told_from_a_namesakes(name, card, source, old):
    before = labels(old)
    apex = (old.results / card / "C0001/apex.jpg").read_bytes()
    forget(old, name)
    pd.testing.assert_frame_equal(labels(old), before[before["source"] != source])
    assert len(gallery(old)) == 2 and f"{card}/C0001" not in gallery(old)
    assert not anywhere(old.root, apex)


def test_it_can_be_handed_over(old, short_smile, tmp_path):
    command("models", "list", cwd=old.root)
    origin = publish(old.root, tmp_path)
    assert not [name for name in git(old.root, "ls-files").split("\n") if name.endswith(".jpg")]
    git(tmp_path, "clone", origin, "clone")
    clone = Workspace(tmp_path / "clone")
    run("dvc", "pull", cwd=clone.root)

    report = json.loads(command("score", short_smile, "--json", cwd=clone.root).stdout)
    theirs = smilereel.score(short_smile, model=old.models / "2")
    assert (report["model"], report["apex"]) == ("2", theirs.apex.model_dump())
    assert journal.all_entries(clone) == journal.all_entries(old)
    take_labels(clone)
    pd.testing.assert_frame_equal(labels(clone), labels(old))
