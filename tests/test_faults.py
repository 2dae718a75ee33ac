"""Crashes and outages. Each time the champion still scores, and the next run recovers unaided."""

import os
import shutil
import sys
from contextlib import chdir

import pytest

import smilereel
from helpers.cli import run, unavailable
from helpers.cli import smilereel as command
from helpers.prefect import flow_runs, of_run
from helpers.workspaces import background, champion, models, processes_in, set_params, wait_until
from smilereel.labels.dataset import LabelReport
from smilereel.processes import free_port
from smilereel.results.result import Result, result_folders
from smilereel.review import journal
from smilereel.workspace.init import init_workspace
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import history


def assert_sound(root, photo):
    """What is there is whole, and the model in use works."""
    with chdir(root):
        assert smilereel.score(photo).apex
    for folder in result_folders(root / "results"):
        result = Result.load(folder)
        assert len(result.frames) == result.report.frames and (folder / "summary.jpg").exists()


def test_sigkill_at_each_step_of_a_retrain(
    team_labels, crying_then_smiling, group_photo, tmp_path, prefect_api
):
    root = init_workspace(tmp_path / "workspace").root
    shutil.copytree(team_labels.parent, root / "data/labels/team")
    shutil.copy(crying_then_smiling, root / "data/videos/clip.mp4")
    set_params(root, train={"rivals": False})
    journal.Comment(content="x", who="test", text="keep me").add(Workspace(root))
    signs = (
        ".smilereel/prefect/prefect.db",  # its server is migrating
        ".smilereel/cache/faces.sqlite",  # aligning
        ".*.partial.db",  # creating MLflow's database
        "mlartifacts/*",  # logging the training run
        "models/2.json",  # registering
        "models/champion.json",  # promoting
        ".smilereel/progress/*",  # scoring
    )
    for sign in signs:
        # At first it has a server of its own to leave behind.
        servers = {} if sign in signs[:2] else prefect_api
        with background("smilereel", "retrain", cwd=root, **servers) as (retrain, log):
            wait_until(lambda sign=sign: any(root.glob(sign)) or retrain.poll() is not None)
            assert retrain.poll() is None, log.read_text()
            if sign == signs[1]:
                assert "already working" in command("retrain", cwd=root, ok=False).stderr
            retrain.kill()
        wait_until(lambda: not processes_in(root), 30)
        assert_sound(root, group_photo)
    assert "killed" in history(Workspace(root))[0].problems[0]

    command("retrain", cwd=root, **prefect_api)
    assert (
        list(models(root)) == ["starter", "2"]
        and models(root)["2"]["decision"]["outcome"] == "promoted"
    )
    assert Result.load(root / "results/clip").report.model == "2"
    assert LabelReport.load(root / "data/faces").faces == len(
        list(team_labels.parent.glob("photos/*"))
    )
    assert [entry.text for entry in journal.entries(Workspace(root), journal.Comment)] == [
        "keep me"
    ]


# Dies at its nth rename or delete, which are the only moments at which a result changes.
DYING = """
import os, sys, smilereel
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and "results" in str(arguments[0]):
        left -= 1
        left or os._exit(9)
sys.addaudithook(count)
smilereel.score(sys.argv[2], "results", fps=10)
"""


@pytest.mark.parametrize("moment", [1, 2, 5, 8])
def test_a_result_is_whole_or_absent_wherever_saving_dies(moment, short_smile, tmp_path):
    smilereel.score(short_smile, tmp_path / "results")
    assert (
        run(sys.executable, "-c", DYING, moment, short_smile, cwd=tmp_path, ok=False).returncode
        == 9
    )
    for folder in result_folders(tmp_path / "results"):
        assert len(Result.load(folder).frames) == Result.load(folder).report.frames
    again = smilereel.score(short_smile, tmp_path / "results", fps=10)
    assert len(Result.load(again.folder).frames) == 24
    assert [path.name for path in (tmp_path / "results").iterdir() if path.is_dir()] == [
        "single_face"
    ]


def test_an_interrupted_folder_resumes(short_smile, crying_then_smiling, tmp_path):
    for card, clip in (("A", short_smile), ("B", crying_then_smiling)):
        (tmp_path / "shoot" / card).mkdir(parents=True)
        shutil.copy(clip, tmp_path / "shoot" / card / "C0001.MP4")
    with background(
        "smilereel", "score", ".", "--out", tmp_path / "results", cwd=tmp_path / "shoot"
    ):
        wait_until((tmp_path / "results/shoot/A/C0001/result.json").exists)
    said = command("score", "shoot", cwd=tmp_path).stdout
    assert said.count("unchanged") == 1 and said.count("happiest") == 2


def test_servers_that_are_down(workspace, short_smile, group_photo, with_prefect):
    nobody = f"http://127.0.0.1:{free_port()}"
    assert (
        "Prefect server"
        in command("retrain", cwd=workspace, ok=False, PREFECT_API_URL=nobody).stderr
    )
    set_params(workspace, train={"rivals": False, "prior": "none"})
    shutil.copy(short_smile, workspace / "data/videos/new.mp4")
    down = {"MLFLOW_TRACKING_URI": nobody, "MLFLOW_HTTP_REQUEST_MAX_RETRIES": 0}
    assert (
        "MLflow failed: it is not answering"
        in command("retrain", cwd=workspace, ok=False, **down).stderr
    )
    [training] = [run for run in flow_runs(workspace) if run["name"].startswith("train")]
    tries = wait_until(
        lambda: [
            t["run_count"] for t in of_run("task_runs", training) if t["state_type"] == "FAILED"
        ]
    )
    assert tries == [3]
    assert Result.load(workspace / "results/new").report.model == "2"
    assert "next retrain" in command("models", "rollback", cwd=workspace, **down).stderr
    assert_sound(workspace, group_photo)
    assert "Trained version 3" in command("retrain", cwd=workspace).stdout


def test_a_damaged_model_is_restored_from_dvc_or_else_named(workspace, group_photo):
    model = workspace / "models/2/model.npz"
    whole = model.read_bytes()
    model.write_bytes(whole[:5000] + bytes(100) + whole[5100:])
    command("score", group_photo, cwd=workspace)
    assert model.read_bytes() == whole
    shutil.rmtree(workspace / ".dvc/cache")
    model.write_bytes(whole[:5000])
    assert "model.npz: damaged" in command("score", group_photo, cwd=workspace, ok=False).stderr
    (workspace / "models/champion.json").write_text("{")
    assert "promote VERSION" in command("score", group_photo, cwd=workspace, ok=False).stderr
    command("models", "promote", "starter", cwd=workspace)
    assert champion(workspace) == "starter"


FULL_DISK = """
mount -t tmpfs -o size=60m none disk && cp -a workspace disk/ && cd disk/workspace || exit 77
cp "$1" data/videos/new.mp4
echo "photos/0.jpg,2,another" >> data/labels/team/team.csv
cat /dev/zero > ../filler 2>/dev/null
smilereel retrain; echo "retrain $?"
smilereel score data/videos/new.mp4; echo "score $?"
truncate -s -40K ../filler
smilereel retrain; echo "retrain $?"
smilereel score data/videos/new.mp4 --out "$2"; echo "elsewhere $?"
rm ../filler
smilereel retrain; echo "retrain $?"
cat metrics/labels.json; ls results/new
"""


def test_a_full_disk(workspace, crying_then_smiling, tmp_path, with_prefect):
    (tmp_path / "disk").mkdir()
    if not shutil.which("unshare") or os.system("unshare -rm true"):
        unavailable("needs a mount namespace, for a small disk")
    script = (
        "unshare",
        "-rm",
        "sh",
        "-c",
        FULL_DISK,
        "sh",
        crying_then_smiling,
        tmp_path / "elsewhere",
    )
    done = run(*script, cwd=tmp_path)
    statuses = [
        line
        for line in done.stdout.splitlines()
        if line.split(" ")[0] in ("retrain", "score", "elsewhere")
    ]
    assert statuses == ["retrain 1", "score 1", "retrain 1", "elsewhere 0", "retrain 0"], (
        done.stderr
    )
    assert done.stderr.lower().count("space left") >= 3
    rows = LabelReport.load(workspace / "data/faces").rows
    assert f'"rows": {rows + 1}' in done.stdout and "result.json" in done.stdout
