"""Versions: how they are compared, what MLflow shows of them, and how one is rebuilt."""

import json
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.workspaces import champion, git, models, publish, registry, set_params
from smilereel.labels.dataset import Dataset
from smilereel.pipeline import gate, train
from smilereel.pipeline.ingest import ingest_labels
from smilereel.pipeline.mirror import mirror_if_changed
from smilereel.registry import versions
from smilereel.registry.mirror import LAST_PLACED, mirror
from smilereel.scoring.choice import choose_model
from smilereel.storage import files
from smilereel.training import parts
from smilereel.training.evaluate import evaluate
from smilereel.workspace.init import init_workspace
from smilereel.workspace.layout import Workspace


def alias(root):
    return registry(root).get_model_version_by_alias("smilereel", "champion").tags["version"]


def test_the_list_measures_each_version_on_todays_faces(workspace):
    record = workspace / "models/2.json"
    stored = json.loads(record.read_text())
    stored["training"]["metrics"]["gp"] = {"validation": {"mae": 9}, "test": {"mae": 9}}
    record.write_text(json.dumps(stored))

    listed = json.loads(command("models", "list", "--json", cwd=workspace).stdout)
    assert [(entry["version"], entry["champion"]) for entry in listed] == [
        ("starter", False),
        ("2", True),
    ]
    faces = Dataset.load(workspace / "data/faces")
    faces = (
        faces.split("test")
        if len(faces.split("test")) >= 30
        else faces[faces.table["split"] != "train"]
    )
    said = command("models", "list", cwd=workspace).stdout
    for entry, line in zip(listed, said.splitlines()[1:], strict=False):
        bundle = choose_model(entry["version"], workspace=Workspace(workspace)).bundle
        assert entry["held_out"]["mae"] == pytest.approx(evaluate(bundle, faces)["mae"], abs=1e-3)
        assert f"{entry['held_out']['mae']:.3f}" in line
    assert f"on the same {len(faces)} " in said


def test_a_record_is_stored_as_it_was_read(retrained, tmp_path):
    versions.Version.load(retrained / "models/2.json").save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (retrained / "models/2.json").read_text()
    assert "null" not in json.dumps(models(retrained)["2"]["training"]["metrics"])


@pytest.mark.parametrize("from_0_1", [False, True])
def test_an_alias_moved_in_mlflow_stays_until_a_person_promotes(workspace, from_0_1):
    here = Workspace(workspace)
    assert mirror_if_changed(here) is None
    if from_0_1:  # which left no tag
        registry(workspace).delete_registered_model_tag("smilereel", LAST_PLACED)
        (workspace / "models/champion.json").unlink()
    else:
        registry(workspace).set_registered_model_alias("smilereel", "champion", "1")
    moved_to, ours = alias(workspace), champion(workspace)
    for _ in range(2):
        assert f"alias to version {moved_to}. It stays there" in mirror_if_changed(here)
        assert alias(workspace) == moved_to != ours == champion(workspace)
    assert f"It now names {ours}" in mirror(here, by_a_person=True)
    assert alias(workspace) == ours and mirror_if_changed(here) is None


def test_a_colleague_sees_a_versions_metrics_and_rebuilds_it_from_its_commit(
    workspace, tmp_path, empty_mlflow
):
    training = models(workspace)["2"]["training"]
    origin = publish(workspace, tmp_path)
    table = workspace / "data/labels/team/team.csv"
    table.write_text("\n".join(table.read_text().splitlines()[:50]))  # the team moves on
    set_params(workspace, train={"prior": "none"})
    run("dvc", "add", "data/labels", cwd=workspace)
    git(workspace, "commit", "--all", "-m", "Move on")
    run("dvc", "push", cwd=workspace)
    git(workspace, "push", "--tags", "origin", "main")

    git(tmp_path, "clone", origin, "clone")
    clone = tmp_path / "clone"
    (clone / "mlflow.db").write_bytes(empty_mlflow.read_bytes())
    run("dvc", "pull", cwd=clone)
    mirror(Workspace(clone))
    entry = registry(clone).get_model_version_by_alias("smilereel", "champion")
    pulled = registry(clone).get_run(entry.run_id)
    assert pulled.info.run_name == "version 2: pulled" and pulled.data.tags["gate"] == "promoted"
    assert pulled.data.metrics["test_mae"] == training["metrics"]["gp"]["test"]["mae"]
    assert pulled.data.params["train.prior"] == "starter"

    git(clone, "checkout", training["git_commit"], "--", "params.yaml", "data")
    run("dvc", "pull", "data/labels.dvc", cwd=clone)
    run("dvc", "repro", "--force", cwd=clone)
    assert files.sha256(clone / "data/trained/model.npz") == training["digest"]
    assert not list(clone.glob(".smilereel/prefect*"))  # DVC started no server


def test_evaluate_compares_versions_and_points_out_a_mistake(workspace):
    faces = Dataset.load(workspace / "data/faces").split("train").table
    place = faces.loc[faces["smile"].idxmin(), "place"]
    table = workspace / "data/labels/team/team.csv"
    lines = table.read_text().splitlines()
    row = int(re.findall(r"\d+", place)[-1]) - 1
    lines[row] = re.sub(",[^,]*", ",Thrilled", lines[row], count=1)
    table.write_text("\n".join(lines))

    said = command("evaluate", cwd=workspace).stdout
    errors = dict(re.findall(r"(?m)^(2|starter) +([\d.]+)", said))
    assert float(errors["2"]) < 0.3 and float(errors["starter"]) > 0.7
    curve = [float(error) for error in re.findall(r"labels  MAE ([\d.]+)", said)]
    assert len(curve) == 5 and curve[-1] < curve[0] / 2 and "likely to help" in said
    assert f"mistakes: 1.\n  {place}: labelled 5" in said


def test_other_labels_judge_without_being_kept_or_having_been_trained_on(workspace, team_labels):
    before = sorted(workspace.glob("data/**/*")), git(workspace, "diff")
    said = command("evaluate", "v2", "starter", "--labels", team_labels, cwd=workspace).stdout
    sides = models(workspace)["2"]["training"]["faces"]
    judged = sides["validation"] + sides["test"]
    assert f"same {judged} faces of team.csv, without {sides['train']} that" in said
    assert (sorted(workspace.glob("data/**/*")), git(workspace, "diff")) == before
    assert "There are: starter, 2" in command("evaluate", "7", cwd=workspace, ok=False).stderr


def test_only_the_parts_that_won_are_promoted_as_a_version_of_their_own(
    data, tmp_path, empty_mlflow, capsys
):
    """Learnt from some people and judged on others, with an action unit that nobody labelled."""
    here = init_workspace(tmp_path / "workspace")
    shutil.copy(empty_mlflow, here.root)
    set_params(here.root, train={"rivals": False}, ingest={"scales": {"strict": "0-5"}})
    rows = pd.read_csv(data / "genki/smiles.csv").query("split == 'train'")
    rows = rows.groupby("image", as_index=False)["smile"].max().sample(220, random_state=1)
    strict = {
        "image": [data / "genki" / name for name in rows["image"]],
        "subject": rows["image"],
        "smile": (rows["smile"] - 1).clip(lower=0),
    }
    pd.DataFrame(strict).to_csv(here.labels / "strict.csv", index=False)
    ingest_labels(here)
    fitted = train.fit(here, here.params.train)
    starter = choose_model("starter").bundle
    unjudged = starter.action_units | {"AU01": starter.action_units["AU02"]}
    bundle = fitted.challenger.bundle.model_copy(update={"action_units": unjudged})
    challenger = replace(fitted.challenger, bundle=bundle)
    train.record(here, replace(fitted, challenger=challenger), here.trained)

    for may_promote, outcome in ((False, "ready"), (True, "promoted"), (True, "promoted")):
        gate.judge(here, gate.register(here, here.trained), may_promote)
        outcomes = [version.decision.outcome for version in versions.versions(here)]
        assert outcomes == ["refused", outcome]
    assert capsys.readouterr().out.count("Version 3 is the new champion") == 1
    promoted = choose_model(None, workspace=here).bundle
    assert parts.is_same("smile", promoted, bundle) and parts.is_same("AU01", promoted, starter)
    pictures = [set((here.models / name / "pictures.txt").read_text().split()) for name in "23"]
    assert pictures[0] == pictures[1] and (here.models / "3.dvc").exists()
    mirror(here)
    entry = registry(here.root).get_model_version_by_alias("smilereel", "champion")
    logged = registry(here.root).get_run(entry.run_id)
    assert logged.info.run_name == "version 3: parts of 2 on starter"
    figures = versions.versions(here)[1].training.metrics
    assert logged.data.metrics["test_mae"] < figures.of("starter").test.mae - 0.15
