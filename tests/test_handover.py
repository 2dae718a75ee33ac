"""Making a workspace, upgrading an old one, and handing either to somebody else."""

import json
import shutil

import pytest

from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.workspaces import git, publish
from smilereel import SmilereelError
from smilereel.pipeline.ingest import ingest_labels
from smilereel.pipeline.stages import pending_inputs
from smilereel.registry.recovery import recover_versions
from smilereel.scoring.choice import choose_model
from smilereel.workspace import sync
from smilereel.workspace.init import init_workspace
from smilereel.workspace.layout import Workspace
from smilereel.workspace.upgrade import upgrade

# As release 0.1.0 wrote it.
OLD_IGNORE = """\
# Faces stay out of git. DVC versions the labels, the aligned faces and the models.
/data/labels
/data/videos
/data/faces
/data/trained
/results
/reviews/faces/
/models/*/
# This machine's own state, and its sign-in secrets.
/.smilereel/
/.streamlit/secrets.toml
/mlflow.db*
/mlartifacts/
.*.partial*
"""


def scoring_model(root, photo):
    result = json.loads(command("score", photo, "--json", cwd=root).stdout)
    return result["model"], result["model_digest"]


def champion_of(root):
    model = choose_model(None, workspace=Workspace(root))
    return model.name, model.digest


def test_any_command_mends_an_old_workspace_so_that_a_clone_can_score(
    workspace, tmp_path, group_photo
):
    (workspace / ".gitignore").write_text(OLD_IGNORE)
    command("score", group_photo, cwd=workspace)
    git(tmp_path, "clone", publish(workspace, tmp_path), "clone")
    clone = tmp_path / "clone"
    assert "dvc pull" in command("score", group_photo, cwd=clone, ok=False).stderr
    run("dvc", "pull", cwd=clone)
    assert scoring_model(clone, group_photo) == champion_of(workspace)
    assert champion_of(clone)[0] == "2" and not git(clone, "status", "--porcelain")


def test_a_worker_recovers_and_pushes_a_champion_that_was_never_pushed(
    workspace, tmp_path, group_photo, monkeypatch
):
    (workspace / ".gitignore").write_text(OLD_IGNORE)
    origin = publish(workspace, tmp_path)
    expected = champion_of(workspace)
    shutil.rmtree(workspace)

    monkeypatch.setenv("MLFLOW_TRACKING_URI", "unused")
    worker = Workspace(tmp_path / "worker")
    sync.clone(str(origin), "main", worker)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    sync.pull(worker)
    assert not (worker.models / "2/model.npz").exists()
    recover_versions(worker)
    sync.push(worker, "main")

    git(tmp_path, "clone", origin, "clone")
    run("dvc", "pull", cwd=tmp_path / "clone")
    assert scoring_model(tmp_path / "clone", group_photo) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_upgrade_keeps_peoples_own_lines_and_is_safe_to_repeat(newline, tmp_path):
    git(tmp_path, "init")
    ignore = tmp_path / ".gitignore"
    ignore.write_text(f"notes.txt\n{OLD_IGNORE}!reel.mp4\n!docs/apex.jpg", newline=newline)
    upgrade(Workspace(tmp_path))
    once = ignore.read_bytes(), ignore.stat().st_mtime_ns
    upgrade(Workspace(tmp_path))
    assert (ignore.read_bytes(), ignore.stat().st_mtime_ns) == once
    assert once[0].count(b"\n") == once[0].count(newline.encode())

    ignored = ["notes.txt", "selects/selects.csv", "out/stills/1.jpg", "models/12/model.npz"]
    kept = ["models/12.dvc", "reel.mp4", "docs/apex.jpg"]
    assert git(tmp_path, "check-ignore", *ignored, *kept).split() == ignored


def test_a_new_workspace_needs_no_upgrade(tmp_path):
    root = init_workspace(tmp_path).root
    assert (root / ".gitignore").read_text().count("# Exported") == 1
    assert not git(root, "status", "--porcelain")


def test_init_changes_nothing_where_git_tracks_the_labels_and_its_remedy_works(tmp_path):
    (tmp_path / "data/labels").mkdir(parents=True)
    (tmp_path / "data/labels/team.csv").write_text("image,smile\n")
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Add labels")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SmilereelError, match="git tracks data/labels") as refusal:
        init_workspace(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before

    git(tmp_path, *str(refusal.value).split("`")[1].split()[1:])
    init_workspace(tmp_path)
    assert "nfiles: 1" in (tmp_path / "data/labels.dvc").read_text()
    assert (tmp_path / "data/labels/team.csv").read_text() == "image,smile\n"


@pytest.mark.parametrize("pattern", ["data/", "models/", "*.lock"])
def test_init_names_a_rule_that_would_keep_the_workspace_out_of_git(pattern, tmp_path):
    (tmp_path / ".gitignore").write_text(pattern)
    with pytest.raises(SmilereelError, match="git check-ignore -v"):
        init_workspace(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {".git", ".gitignore"}


@pytest.mark.parametrize(
    "setting",
    [
        '{descriptors: ["NAME"]}  # the encoder, as ever\r\n',
        "\n    descriptors:\n    - NAME\n    components: 8\n",
    ],
)
def test_the_old_default_descriptor_is_replaced_once(setting, tmp_path):
    text = f"train:\n  svm: {{descriptors: [encoder]}}\n  grader: {setting}".encode()
    params = tmp_path / "params.yaml"
    (tmp_path / ".gitignore").write_text(OLD_IGNORE)
    for expected in (b"reader", b"encoder"):  # the second time, somebody has chosen it
        params.write_bytes(text.replace(b"NAME", b"encoder"))
        upgrade(Workspace(tmp_path))
        assert params.read_bytes() == text.replace(b"NAME", expected)


@pytest.mark.usefixtures("yunet")
def test_a_section_that_dvc_needs_is_asked_for_and_the_remedy_works(tmp_path):
    workspace = init_workspace(tmp_path)
    (tmp_path / "params.yaml").write_text("score: {fps: 5}\n")
    with pytest.raises(SmilereelError, match="'ingest' are missing") as refusal:
        ingest_labels(workspace)
    (tmp_path / "params.yaml").write_text("\n".join(str(refusal.value).split("`")[1::2]))
    ingest_labels(workspace)
    assert pending_inputs(workspace, "ingest") is None and pending_inputs(workspace, "train")
