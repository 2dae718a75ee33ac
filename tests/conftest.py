import json
import os
import shutil
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import certifi
import pytest
from filelock import FileLock

import smilereel
from helpers.cli import run, unavailable
from helpers.cli import smilereel as command
from helpers.media import read_frames, write_video
from helpers.people import ingest_people
from helpers.prefect import SHARED_SERVER, shared_server
from helpers.shoots import Camera, bare_workspace
from helpers.workspaces import copy_workspace, set_params, wait_until, write_team_labels
from smilereel.faces.detectors import NoDetectorError, load_detector
from smilereel.labels.dataset import Dataset
from smilereel.media.photo import Photo
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.processes import answers
from smilereel.samples import fetch_samples
from smilereel.workspace.init import init_workspace


def pytest_configure(config):
    if config.getoption("numprocesses"):  # one for all the workers
        stack = ExitStack()
        stack.enter_context(shared_server())
        config.add_cleanup(stack.close)


def pytest_collection_modifyitems(items):
    """Start with the slowest files, so that the workers finish together."""
    for fixture in ("retrained", "prefect_api"):
        slow = {item.path for item in items if fixture in item.fixturenames}
        items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(scope="session", autouse=True)
def outside_the_checkout(tmp_path_factory):
    """The checkout is a workspace, whose settings and champion must not reach the tests."""
    before = Path.cwd()
    os.chdir(tmp_path_factory.mktemp("cwd"))
    yield
    os.chdir(before)


@pytest.fixture(scope="session", autouse=True)
def one_certificate(tmp_path_factory):
    """Each Prefect client loads every authority's certificate, though these servers speak HTTP."""
    first, end, _ = certifi.contents().partition("-----END CERTIFICATE-----")
    path = tmp_path_factory.mktemp("tls") / "first.pem"
    path.write_text(first + end)
    os.environ["PREFECT_API_SSL_CERT_FILE"] = str(path)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SMILEREEL_SHARED_DIR")
    if not folder or not (Path(folder) / "data").is_dir():
        unavailable("needs the labelled data: set SMILEREEL_SHARED_DIR")
    return Path(folder) / "data"


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium-headless-shell", "chromium", "google-chrome")  # the first is the quickest
    found = next(filter(None, map(shutil.which, names)), None)
    return found or unavailable("needs chromium on PATH")


@pytest.fixture(scope="session")
def otio():
    try:
        return import_module("opentimelineio")
    except ModuleNotFoundError:
        unavailable("needs OpenTimelineIO: run `make .venv/timeline`")


@pytest.fixture(scope="session")
def yunet():
    try:
        load_detector()
    except NoDetectorError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def samples(yunet):
    return fetch_samples()


@pytest.fixture(scope="session")
def crying_then_smiling(samples):
    return samples[0]


@pytest.fixture(scope="session")
def short_smile(samples):
    """2.4 s at 30 frames a second: neutral, then smiling from 1 s."""
    return samples[1]


@pytest.fixture(scope="session")
def group_photo(samples):
    """Five people."""
    return samples[2]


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


@pytest.fixture
def camera(smile_frames):
    return Camera(smile_frames)


@pytest.fixture
def here(tmp_path):
    return bare_workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Build a folder one time for all of pytest's worker processes."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def build(name, make):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.done").exists():
                shutil.rmtree(base / name, ignore_errors=True)
                make(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return build


@pytest.fixture(scope="session")
def starter():
    return Bundle.load(STARTERS["starter"])


@pytest.fixture(scope="session")
def people(once, data):
    """Graded and split faces of 320 people."""
    return Dataset.load(once("people", lambda root: ingest_people(data, root)) / "data/faces")


@pytest.fixture(scope="session")
def london(once, data):
    """Give the result of the London set's 102 people in one pose, "neutral" or "smiling"."""

    def scored(pose):
        out = once(pose, lambda out: smilereel.score(data / "london" / pose, out, workers=1))
        return smilereel.load(out / pose)

    return scored


@pytest.fixture(scope="session")
def team_labels(once, crying_then_smiling):
    def make(folder):
        grades = smilereel.score(crying_then_smiling).frames["maem"]
        write_team_labels(folder, read_frames(crying_then_smiling)[::2], grades[::2])

    return once("labels", make) / "team.csv"


@pytest.fixture(scope="session")
def prefect_api():
    """The variables that lead to a real server, which spares each command starting its own."""
    with ExitStack() as stack:
        if SHARED_SERVER not in os.environ:
            stack.enter_context(shared_server())
        variables = json.loads(os.environ[SHARED_SERVER])
        wait_until(lambda: answers(f"{variables['PREFECT_API_URL']}/health"))
        yield variables


@pytest.fixture
def with_prefect(prefect_api, monkeypatch):
    for name, value in prefect_api.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def retrained(once, team_labels, short_smile, group_photo):
    """After one retrain with no configuration: version 2 is champion. Tests must not change it."""

    def make(root):
        init_workspace(root)
        shutil.copytree(team_labels.parent, root / "data/labels/team")
        shutil.copy(short_smile, root / "data/videos/smile.mp4")
        (root / "data/videos/party").mkdir()
        shutil.copy(group_photo, root / "data/videos/party")
        done = command("retrain", cwd=root, PREFECT_API_URL=None, PREFECT_HOME=None)
        (root.parent / "retrained.log").write_text(done.stdout + done.stderr)

    return once("retrained", make)


@pytest.fixture
def workspace(retrained, tmp_path):
    """A copy of it to change."""
    return copy_workspace(retrained, tmp_path / "workspace")


@pytest.fixture(scope="session")
def empty_mlflow(once):
    """MLflow's database with nothing in it, which takes longer to make than a model to train."""

    def make(root):
        init_workspace(root)
        script = """
from smilereel.registry.mlflow_store import tracking
from smilereel.workspace.layout import Workspace
with tracking(Workspace.current()): pass
"""
        run(sys.executable, "-c", script, cwd=root)

    return once("empty", make) / "mlflow.db"


@pytest.fixture
def fresh(tmp_path, team_labels, short_smile, empty_mlflow):
    """A workspace with labels and a video, in which nothing has run."""
    root = init_workspace(tmp_path / "workspace").root
    shutil.copy(empty_mlflow, root)
    shutil.copytree(team_labels.parent, root / "data/labels/team")
    shutil.copy(short_smile, root / "data/videos/smile.mp4")
    set_params(root, train={"rivals": False})
    return root
