"""`select` replaces only what it wrote, and only with something complete."""

import shutil
import sys

import pytest
from typer import Exit

import smilereel
from helpers.cli import run
from helpers.shoots import Camera, snapshot
from smilereel.cli.select import select as command
from smilereel.media.sources import survey

KILLED = """
import os, smilereel.cli.select as cli, smilereel.media.clips as clips
from pathlib import Path
clips._as_frame = lambda *_: os._exit(9)
cli.select(Path("results"), reel=2)
"""


@pytest.fixture
def shoot(smile_frames, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    camera = Camera(smile_frames)
    for name in ("card-1/a.mp4", "card-2/b.mp4"):
        camera.video(tmp_path / name)
        smilereel.score(tmp_path / name, "results")
    return tmp_path


def select(shoot, **options):
    with pytest.raises(Exit) as done:
        command(shoot / "results", shoot / "selects", **options)
    assert not done.value.exit_code
    return sorted(path.name for path in (shoot / "selects/stills").iterdir())


def test_a_users_files_among_the_stills_are_kept(shoot):
    first, second = (shoot / "selects/stills" / name for name in select(shoot))
    bride = first.with_name("2024-06-01--bride.jpg")
    for path in (bride, first):
        path.write_bytes(b"retouched")
    assert select(shoot, top=1) == sorted([first.name, f"{first.stem}-new.jpg", bride.name])
    assert first.read_bytes() == bride.read_bytes() == b"retouched" and not second.exists()


def test_a_users_own_reel_is_not_replaced(shoot):
    (shoot / "selects").mkdir()
    (shoot / "selects/reel.mp4").write_bytes(b"the final cut")
    with pytest.raises(smilereel.SmilereelError, match=r"reel\.mp4 is in the way"):
        select(shoot, reel=2)
    assert (shoot / "selects/reel.mp4").read_bytes() == b"the final cut"


@pytest.mark.parametrize("unplugged", [["card-1"], ["card-1", "card-2"]])
def test_unplugged_footage_leaves_the_last_export_as_it_was(unplugged, shoot):
    select(shoot, reel=2)
    before = snapshot(shoot / "selects")
    for card in unplugged:
        shutil.rmtree(shoot / card)
    with pytest.raises(smilereel.SmilereelError, match=r"card-1/a\.mp4.*unplugged"):
        select(shoot, reel=2)
    assert snapshot(shoot / "selects") == before


def test_our_stills_and_reel_are_not_footage(shoot):
    first, _ = select(shoot, reel=2)
    own = shutil.copy(shoot / "selects/stills" / first, shoot / "selects/stills/mine.jpg")
    found = [path for source in survey([shoot]).sources for path in source.files]
    assert found == [shoot / "card-1/a.mp4", shoot / "card-2/b.mp4", own]


def test_a_killed_export_changes_nothing_and_is_cleared_by_the_next(shoot):
    select(shoot)
    before = snapshot(shoot / "selects")
    assert run(sys.executable, "-c", KILLED, cwd=shoot, ok=False).returncode == 9
    assert snapshot(shoot / "selects").items() > before.items()
    select(shoot)
    assert snapshot(shoot / "selects") == before
