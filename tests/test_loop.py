"""The retraining loop, with the real Prefect, MLflow and DVC."""

import base64
import json
import shutil
import sqlite3
import urllib.request
from pathlib import Path

import pandas as pd
import pytest
import yaml

import smilereel
from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.workspaces import (
    GIT_IDENTITY,
    background,
    champion,
    git,
    models,
    processes_in,
    publish,
    registry,
    set_params,
)
from smilereel.config.params import Params
from smilereel.labels.dataset import Dataset
from smilereel.processes import free_port
from smilereel.workspace.init import TEMPLATES, init_workspace, params_file

CHECKOUT = Path(__file__).parents[1]


def report(root, name):
    return json.loads((root / "results" / name / "result.json").read_text())


def test_the_checkout_is_a_workspace_like_any_new_one():
    assert (CHECKOUT / "dvc.yaml").read_text() == (TEMPLATES / "dvc.yaml").read_text()
    assert (TEMPLATES / "ignored.txt").read_text() in (CHECKOUT / ".gitignore").read_text()
    assert Params.checked(yaml.safe_load(params_file(Params())), "") == Params()
    assert Params.read(CHECKOUT / "params.yaml")


def test_a_better_model_is_promoted_and_scores_the_footage(retrained):
    assert "Version 2 is the new champion" in (retrained.parent / "retrained.log").read_text()
    assert champion(retrained) == "2"
    assert report(retrained, "smile")["model"] == report(retrained, "party")["model"] == "2"
    assert report(retrained, "smile")["apex"]["group"] > 3.3


def test_a_result_can_be_traced_to_its_model_data_and_parameters(retrained):
    training = models(retrained)["2"]["training"]
    lock = yaml.safe_load((retrained / "dvc.lock").read_text())
    assert report(retrained, "smile")["model_digest"] == training["digest"]
    assert training["data_hash"] == lock["stages"]["train"]["deps"][0]["md5"]
    labels = git(retrained, "show", f"{training['git_commit']}:data/labels.dvc")
    assert lock["stages"]["ingest"]["deps"][1]["md5"] in labels
    assert git(retrained, "rev-parse", f"{training['git_commit']}^") == git(
        retrained, "rev-parse", "HEAD"
    )

    client = registry(retrained)
    version = client.get_model_version_by_alias("smilereel", "champion")
    assert (int(version.version), version.tags["gate"]) == (2, "promoted")
    assert version.run_id == training["mlflow_run"] and "Model card" in version.description
    assert {"figure4.png", "card.md"} <= {a.path for a in client.list_artifacts(version.run_id)}
    parent = f"tags.mlflow.parentRunId = '{version.run_id}'"
    nested = client.search_runs([training["mlflow_experiment"]], parent)
    methods = {run.info.run_name: run for run in nested if "chosen" not in run.data.tags}
    candidates = {run.info.run_name: run.data for run in nested if "chosen" in run.data.tags}
    assert {"smile: starter", "smile: scale curve"} <= set(candidates)
    [chosen] = [data for data in candidates.values() if data.tags["chosen"] == "true"]
    assert chosen.metrics["cv_mae"] < candidates["smile: starter"].metrics["cv_mae"] / 2
    assert client.get_run(version.run_id).info.run_name.startswith("version 2: train on ")
    assert set(methods) == {"gp", "kpls", "pls", "svr"}
    assert methods["kpls"].data.params["kernel_size"] == "400"
    for method in methods.values():
        figures = {name.removeprefix("test_") for name in method.data.metrics}
        assert {"mae", "rmse", "correlation", "mae_stage_1", "coverage", "mae_low"} <= figures
        assert method.inputs.dataset_inputs[0].dataset.digest == training["data_hash"]
        assert [a.path for a in client.list_artifacts(method.info.run_id)] == ["diagnostics.png"]


def test_no_face_reaches_git_or_mlflow_and_no_model_is_a_pickle(workspace):
    git(workspace, "add", "--all")
    tracked = {Path(name).suffix for name in git(workspace, "ls-files").split()}
    assert not tracked & {".jpg", ".png", ".mp4", ".parquet", ".npz", ".db"}
    logged = {path.name for path in (workspace / "mlartifacts").rglob("*")}
    assert not [name for name in logged if name.endswith((".jpg", ".pkl", "faces.png"))]


def test_a_moved_workspace_retrains_nothing_and_then_writes_only_to_its_new_place(
    workspace, retrained, with_prefect
):
    def stamps(root):
        return {path: path.stat().st_mtime_ns for path in root.rglob("*") if path.is_file()}

    before = stamps(retrained / "mlartifacts")
    said = command("retrain", cwd=workspace).stdout
    assert "no need to train" in said and "No new footage" in said
    assert list(models(workspace)) == ["starter", "2"]
    assert report(workspace, "smile")["source"] == str(workspace / "data/videos/smile.mp4")
    with sqlite3.connect(workspace / "mlflow.db") as database:
        places = database.execute(
            "SELECT artifact_uri FROM runs UNION SELECT storage_location FROM model_versions"
        )
        assert all(str(workspace) in place for (place,) in places)
    assert stamps(retrained / "mlartifacts") == before


def test_a_model_trained_on_shuffled_labels_is_refused(
    team_labels, empty_mlflow, tmp_path, with_prefect
):
    root = init_workspace(tmp_path / "workspace").root
    shutil.copy(empty_mlflow, root)
    table = pd.read_csv(team_labels)
    table["image"] = [team_labels.parent / name for name in table["image"]]
    table["smile"] = table["smile"].sample(frac=1, random_state=0).to_numpy()
    table.to_csv(root / "data/labels/shuffled.csv", index=False)
    set_params(root, train={"rivals": False})
    assert "Version 2 was refused" in command("retrain", cwd=root).stdout
    assert champion(root) == "starter" and models(root)["2"]["decision"]["outcome"] == "refused"
    assert int(registry(root).get_model_version_by_alias("smilereel", "champion").version) == 1
    assert len(list(root.glob("data/labels/.linked/*.jpg"))) == len(
        table
    )  # DVC has the pictures too


def test_a_rollback_holds_until_the_next_promote(workspace, short_smile, with_prefect):
    def scoring_model():
        return json.loads(command("score", short_smile, "--json", cwd=workspace).stdout)["model"]

    command("models", "rollback", cwd=workspace)
    assert scoring_model() == "starter"
    assert int(registry(workspace).get_model_version_by_alias("smilereel", "champion").version) == 1
    set_params(workspace, train={"rivals": False})
    table = workspace / "data/labels/team/team.csv"
    table.write_text("\n".join(table.read_text().splitlines()[:-8]))  # for another model
    assert "paused since the rollback" in command("retrain", cwd=workspace).stdout
    assert champion(workspace) == "starter" and report(workspace, "smile")["model"] == "2"

    assert (
        "There are: starter, 2, 3"
        in command("models", "promote", "9", cwd=workspace, ok=False).stderr
    )
    command("models", "promote", "3", cwd=workspace)
    assert scoring_model() == "3"
    command("rescore", "--all", cwd=workspace)
    assert report(workspace, "smile")["model"] == "3"


def test_a_clone_pulls_the_champion_and_trains_the_very_same_model(
    workspace, tmp_path, with_prefect
):
    git(tmp_path, "clone", publish(workspace, tmp_path), "clone")
    clone = tmp_path / "clone"
    assert "dvc pull" in command("retrain", cwd=clone, ok=False).stderr
    run("dvc", "pull", cwd=clone)
    assert "up to date" in run("dvc", "status", cwd=clone).stdout
    run("dvc", "repro", "--force", cwd=clone)
    for name in ("metrics/model.json", "data/trained/model.npz"):
        assert (clone / name).read_bytes() == (workspace / name).read_bytes()

    run(
        "dvc",
        "exp",
        "run",
        "--name",
        "bare",
        "-S",
        "train.prior=none",
        "-S",
        "train.rivals=false",
        cwd=clone,
        **GIT_IDENTITY,
    )
    assert registry(clone).search_runs(["1"], "run_name LIKE 'bare: train on %'")
    assert "gp.test.mae" in run("dvc", "metrics", "diff", cwd=clone).stdout
    assert list(models(clone)) == ["starter", "2"] and champion(clone) == "2"


def test_mlflow_serves_the_champion_on_photos(retrained, workspace, group_photo):
    port, uri = free_port(), f"sqlite:///{retrained}/mlflow.db"
    serve = (
        "models",
        "serve",
        "-m",
        "models:/smilereel@champion",
        "--env-manager",
        "local",
        "-p",
        port,
    )
    with background(
        "mlflow",
        *serve,
        cwd=workspace,
        health=f"http://127.0.0.1:{port}/ping",
        MLFLOW_TRACKING_URI=uri,
    ):

        def ask(*paths):
            records = [{"image": base64.b64encode(path.read_bytes()).decode()} for path in paths]
            body = json.dumps({"dataframe_records": records}).encode()
            request = urllib.request.Request(
                f"http://127.0.0.1:{port}/invocations", body, {"Content-Type": "application/json"}
            )
            return json.load(urllib.request.urlopen(request))["predictions"]

        group, chart = ask(group_photo, workspace / "results/smile/timeline.png")
        with pytest.raises(urllib.error.HTTPError, match="400"):
            ask(workspace / "params.yaml")
    expected = smilereel.score(group_photo, model=workspace / "models/2")
    assert (group["n_faces"], group["group"]) == (5, pytest.approx(expected.apex.group, abs=1e-3))
    assert (chart["n_faces"], chart["smile"], chart["faces"]) == (0, None, [])
    assert group["model_version"] == chart["model_version"] == "2"
    columns = ["x", "y", "width", "height", "smile"]
    assert pd.DataFrame(group["faces"])[columns].to_numpy() == pytest.approx(
        expected.faces[columns].to_numpy(), abs=0.06
    )


@pytest.mark.usefixtures("yunet")
def test_the_demo_shows_pictures_and_then_a_promotion_judged_on_other_people(tmp_path):
    nobody = {"GIT_CONFIG_GLOBAL": tmp_path / "none", "GIT_CONFIG_NOSYSTEM": 1}
    teams = dict.fromkeys(
        ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"), f"http://127.0.0.1:{free_port()}"
    )
    said = command("demo", cwd=tmp_path, **nobody, **teams).stdout
    assert said.index("5 faces") < said.index("apex.jpg") < said.index("is the new champion")
    root = tmp_path / "demo"
    faces = Dataset.load(root / "data/faces").table
    assert (faces.groupby("subject")["split"].nunique() == 1).all()
    assert faces.groupby("split")["subject"].nunique().to_dict() == {"train": 1, "validation": 11}
    before, after = (
        smilereel.score(root / "data/videos/group", model=model).apex.group
        for model in ("starter", root / "models/2")
    )
    assert after - before == pytest.approx(1, abs=0.4)
    assert len(list(tmp_path.glob("demo/results/*/apex.jpg"))) == 3
    assert not processes_in(tmp_path)
