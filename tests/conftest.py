import os
import shutil
from pathlib import Path

import pytest

import smilereel
from helpers.media import read_frames, write_video
from smilereel.media.photo import Photo
from smilereel.samples import fetch_samples


def pytest_configure():
    if folder := os.environ.get("SMILEREEL_SHARED_DIR"):
        os.environ["SMILEREEL_SHARED_DIR"] = str(Path(folder).resolve())
        os.environ.setdefault("SMILEREEL_MODELS_DIR", str(Path(folder).resolve() / "models"))
    for name in ("PREFECT_API_URL", "PREFECT_API_KEY", "MLFLOW_TRACKING_URI"):
        os.environ.pop(name, None)  # never a team's real servers


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def outside_the_checkout(tmp_path_factory):
    """The checkout is a workspace, whose settings and champion must not reach the tests."""
    before = Path.cwd()
    os.chdir(tmp_path_factory.mktemp("cwd"))
    yield
    os.chdir(before)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SMILEREEL_SHARED_DIR")
    if not folder or not (Path(folder) / "data").is_dir():
        unavailable("needs the labelled data: set SMILEREEL_SHARED_DIR")
    return Path(folder) / "data"


@pytest.fixture(scope="session")
def chromium():
    found = shutil.which("chromium") or shutil.which("google-chrome")
    return found or unavailable("needs chromium on PATH")


@pytest.fixture(scope="session")
def crying_then_smiling():
    return fetch_samples()[0]


@pytest.fixture(scope="session")
def short_smile():
    """2.4 s at 30 frames a second: neutral, then smiling from 1 s."""
    return fetch_samples()[1]


@pytest.fixture(scope="session")
def group_photo():
    """Five people."""
    return fetch_samples()[2]


@pytest.fixture(scope="session")
def group(group_photo):
    return Photo.read(group_photo).colour()


@pytest.fixture(scope="session")
def smile_frames(short_smile):
    return read_frames(short_smile)


@pytest.fixture(scope="session")
def smile_result(short_smile):
    return smilereel.score(short_smile, landmarks=True)


@pytest.fixture
def score_frames(tmp_path):
    def score(frames, **settings):
        return smilereel.score(write_video(tmp_path / "made.mp4", frames), **settings)

    return score
