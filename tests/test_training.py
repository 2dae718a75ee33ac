"""Training and the gate, without the orchestration."""

import numpy as np
import pandas as pd
import pytest

import smilereel
from helpers.labels import ingest
from smilereel.config.train import GateSettings, TrainSettings
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.training.challenger import compare, fit_challenger
from smilereel.training.evaluate import evaluate, predict
from smilereel.training.gate import judge


@pytest.fixture(scope="module")
def team(team_labels, tmp_path_factory):
    return ingest(tmp_path_factory.mktemp("team"), team_labels).dataset


@pytest.fixture(scope="module")
def starter():
    return Bundle.load(STARTERS["starter"])


@pytest.fixture(scope="module")
def challenger(team):
    return fit_challenger(team, TrainSettings(), ())


def verdict(challenger, champion, faces):
    return judge(challenger, champion, faces, GateSettings(), 0.2)


def test_the_gate_needs_enough_faces_and_says_how_many(challenger, starter, team):
    assert verdict(challenger, starter, team.split("validation").head(30))[0]
    won, reason = verdict(challenger, starter, team.split("validation").head(29))
    assert not won and "1 more: about 5 more labels" in reason


def test_many_faces_of_a_few_people_prove_nothing(challenger, starter, team):
    faces = Dataset(team.table.assign(group=np.arange(len(team)) % 2))
    won, reason = verdict(challenger, starter, faces)
    assert not won and "of 2 subjects" in reason


def test_a_worse_or_equal_model_loses(challenger, starter, team):
    assert not verdict(starter, challenger, team.split("validation"))[0]
    assert "same answers" in verdict(starter, starter, team.split("validation"))[1]


def test_one_stage_getting_worse_vetoes_a_better_average(challenger, starter, team):
    table = team.table.copy()
    table.loc[table.index[table["smile"] == 1][:20], "smile"] = 0
    won, reason = verdict(challenger, starter, Dataset(table))
    assert not won and "Neutral faces got worse" in reason


def test_nothing_about_the_test_faces_reaches_the_model(challenger, team, tmp_path):
    table = team.table.copy()
    table.loc[table["split"] != "train", "smile"] = 5
    fit_challenger(Dataset(table), TrainSettings(), ()).save(tmp_path / "a.npz")
    challenger.save(tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "paper"},
        {"prior": "none", "grader": {"descriptors": ["dense_phog", "mouth_phog", "mouth_lpq"]}},
        {"grader": {"exact_up_to": 50, "inducing_points": 30}},
    ],
)
def test_other_recipes_learn_and_score(settings, team, short_smile, tmp_path):
    bundle = fit_challenger(team, TrainSettings.checked(settings, "").resolved(), ())
    errors = {
        name: sides["test"]["mae"] for name, sides in compare(bundle, team, True).metrics.items()
    }
    assert max(errors[name] for name in ("gp", "kpls", "pls", "svr")) < 0.35 < errors["starter"]
    bundle.save(tmp_path / "model.npz")
    assert smilereel.score(short_smile, model=tmp_path).apex.n_faces == 1


def test_a_team_can_grade_an_expression_of_its_own(team, crying_then_smiling, tmp_path):
    distress = Dataset(team.table.assign(distress=5 - team.table["smile"]))
    fit_challenger(distress, TrainSettings(), ("distress",)).save(tmp_path / "model.npz")
    result = smilereel.score(crying_then_smiling, model=tmp_path, expression="distress")
    assert result.apex.time < 10 and result.apex.group == pytest.approx(4, abs=0.3)
    assert {"distress", "distress_std", "smile"} <= set(result.faces)


def test_action_units_and_emotions_pass_the_same_gate(team, starter):
    """This team calls a smile AU04 and surprise, which only training can teach."""
    smiling = (team.table["smile"] > 2).astype(float)
    odd = Dataset(team.table.drop(columns="smile").assign(AU04=smiling, emotion=2 * smiling))
    bundle = fit_challenger(odd, TrainSettings(), ())
    figures = evaluate(bundle, odd.split("test"))
    assert figures["AU04_f1"] > 0.9 and figures["emotion_accuracy"] > 0.9
    assert (
        bundle.action_units["AU12"].weights.tolist()
        == starter.action_units["AU12"].weights.tolist()
    )
    won, reason = verdict(bundle, starter, odd.split("validation"))
    assert won and "Action units" in reason and "Emotion" in reason


@pytest.mark.parametrize("seed", range(5))
def test_fifty_noisy_labels_leave_the_starter_as_good_as_it_was(seed, team, starter):
    truth = predict(starter, team)["smile"]
    noisy = np.clip(
        truth + np.random.default_rng(seed).normal(0, 0.5, len(team)) * (truth > 0.5), 0, 5
    )
    fifty = Dataset(team.table.assign(smile=noisy, split="train").sample(50, random_state=seed))
    assert (
        np.abs(predict(fit_challenger(fifty, TrainSettings(), ()), team)["smile"] - truth).mean()
        < 0.02
    )


def test_faces_that_are_nearly_all_one_person_still_train(team):
    train = team.split("train").head(12).table.assign(group=["a"] * 11 + ["b"])
    faces = Dataset(pd.concat([train, team.split("test").table]))
    assert (
        "mae"
        in compare(fit_challenger(faces, TrainSettings(), ()), faces, True).metrics["kpls"]["test"]
    )
