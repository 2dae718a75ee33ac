"""What training learns from a team's labels, without the orchestration."""

import numpy as np
import pandas as pd
import pytest

import smilereel
from helpers.people import relabelled, stricter, with_crops
from smilereel.config.train import GateSettings, TrainSettings
from smilereel.faces.reader import Readings
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.training import parts
from smilereel.training.backprop import Tunable
from smilereel.training.candidates import Contest
from smilereel.training.challenger import fit_challenger
from smilereel.training.comparison import compare
from smilereel.training.curves import fit_curve
from smilereel.training.evaluate import evaluate, predict_part
from smilereel.training.gate import judge
from smilereel.training.learning_curve import learning_curve
from smilereel.training.versus import compare_models

DEFAULTS = TrainSettings()
BRIEF_TUNING = TrainSettings(tuning_steps=5)


@pytest.fixture(scope="module")
def team(people):
    return stricter(people)


@pytest.fixture(scope="module")
def challenger(team):
    return fit_challenger(team, DEFAULTS, ())


def smiles(bundle, faces):
    return predict_part(bundle, faces, "smile")["smile"]


def error(bundle, faces):
    return np.abs(smiles(bundle, faces) - faces.table["smile"]).mean()


def test_forty_labels_teach_a_stricter_scale_and_keep_the_ranking(team, starter):
    bundle = fit_challenger(team.split("train").head(40), DEFAULTS, ()).bundle
    rest = team[team.table["split"] != "train"]
    before = smiles(starter, rest)
    less_one = np.abs(np.maximum(before - 1, 0) - rest.table["smile"]).mean()
    assert error(bundle, rest) < less_one + 0.05
    assert np.argsort(smiles(bundle, rest)).tolist() == np.argsort(before).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_a_curve_rises_strictly_within_the_scale_whatever_the_labels(seed):
    rng = np.random.default_rng(seed)
    curve = fit_curve(rng.uniform(0, 1 + seed % 5, 30), rng.integers(seed % 6, 6, 30))
    grades = curve.at(np.linspace(0, 5, 200))
    assert (np.diff(grades) > 0).all() and grades[0] >= 0 and grades[-1] <= 5


def test_a_curve_runs_on_in_step_with_the_starter_where_there_are_no_labels():
    grades = np.linspace(0, 3, 40)
    assert fit_curve(grades, np.maximum(grades - 1, 0)).at(np.r_[5.0]) == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_fifty_noisy_labels_leave_the_starter_as_it_was(seed, people, starter):
    truth = smiles(starter, people)
    noisy = truth + np.random.default_rng(seed).normal(0, 0.5, len(people)) * (truth > 0.5)
    fifty = people.table.assign(smile=noisy.clip(0, 5), split="train").sample(50, random_state=seed)
    assert parts.is_same("smile", fit_challenger(Dataset(fifty), DEFAULTS, ()).bundle, starter)


def test_shuffled_labels_are_not_learnt(team, starter):
    shuffled = relabelled(team, smile=np.random.default_rng(0).permutation(team.table["smile"]))
    trained = fit_challenger(shuffled, DEFAULTS, ())
    assert parts.is_same("smile", trained.bundle, starter) and "Check them" in trained.notes[0]


def test_each_candidate_is_recorded_and_one_is_chosen(challenger):
    by_name = {candidate.name: candidate for candidate in challenger.candidates}
    assert [name for name, candidate in by_name.items() if candidate.chosen] == ["scale curve"]
    assert by_name["scale curve"].metrics["cv_mae"] < by_name["starter"].metrics["cv_mae"] / 2
    assert "correction on reader + reader_late" in by_name


def test_nothing_about_the_judged_faces_reaches_the_model(challenger, team, tmp_path):
    spoilt = relabelled(team, smile=team.table["smile"].where(team.table["split"] == "train", 5))
    fit_challenger(spoilt, DEFAULTS, ()).bundle.save(tmp_path / "a.npz")
    challenger.bundle.save(tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_backpropagation_follows_the_network_and_its_gradient_is_right(people, starter):
    reader = starter.reader.tobytes()
    crops = people.head(6).chips("locator").crops
    network = Tunable(reader, 3, outputs=5)
    assert network.exported(network.weights) == reader
    rng = np.random.default_rng(0)
    # Quantised weights put some sums exactly on a ReLU's corner, where there is no gradient.
    weights = {name: w + rng.normal(0, 1e-5, w.shape) for name, w in network.weights.items()}
    outputs, gradients = network.forward(crops, weights)
    assert outputs == pytest.approx(Readings.of(reader, crops).stages, abs=0.5)
    pull = rng.normal(size=outputs.shape)
    for name, gradient in gradients(pull).items():
        step = 1e-10 * rng.normal(size=gradient.shape)
        moved, _ = network.forward(crops, weights | {name: weights[name] + step})
        assert np.sum((moved - outputs) * pull) == pytest.approx(np.sum(gradient * step), rel=0.01)


def test_tuning_learns_faces_that_the_starter_cannot_read_and_forgets_none(
    people, starter, tmp_path
):
    upside_down = with_crops(people, np.flipud)
    trained = fit_challenger(upside_down, TrainSettings(tune_from=100, tuning_steps=50), ())
    assert [c.name for c in trained.candidates if c.chosen] == ["tuned reader"]
    trained.bundle.save(tmp_path / "model.npz")
    bundle = Bundle.load(tmp_path / "model.npz")
    unseen = people.table["split"] != "train"
    assert error(bundle, upside_down[unseen]) < 0.6 * error(starter, upside_down[unseen])
    assert error(bundle, people[unseen]) < error(starter, people[unseen]) + 0.03


def in_sunglasses(crop):
    crop[14:28, 8:56] = 20
    return crop


@pytest.fixture(scope="module")
def some_in_sunglasses(people):
    worn = np.arange(len(people)) % 4 == 0
    table = pd.concat([with_crops(people[worn], in_sunglasses).table, people[~worn].table])
    return Dataset(table.drop(columns="smile")), np.arange(len(table)) < worn.sum()


def test_a_teams_own_expression_works_on_other_people(some_in_sunglasses, starter):
    faces, worn = some_in_sunglasses
    faces = relabelled(faces, cool=4.0 * worn)
    bundle = fit_challenger(faces, BRIEF_TUNING, ("cool",)).bundle
    figures = evaluate(bundle, faces.split("test"))
    assert figures["cool_precision"] > 0.9 and figures["cool_recall"] > 0.9
    assert judge(bundle, starter, faces.split("validation"), GateSettings(), 0.2).won

    rare = faces[~worn | (faces.table["split"] == "train")]
    reason = judge(bundle, starter, rare.split("validation"), GateSettings(), 0.2).reason
    assert "Cool: too few labels to judge it. 0 validation faces show it" in reason


def test_an_expression_scores_video(people, short_smile, tmp_path):
    faces = relabelled(people, gravity=3 - people.table["smile"].clip(0, 3))
    fit_challenger(faces, BRIEF_TUNING, ("gravity",)).bundle.save(tmp_path / "model.npz")
    result = smilereel.score(short_smile, model=tmp_path, expression="gravity")
    assert result.apex.time < 1 and result.apex.group > 2
    assert {"gravity", "gravity_std", "smile"} <= set(result.faces)


def test_an_expression_that_too_few_people_show_is_not_trained(people):
    showing = np.arange(len(people)) < 40
    faces = relabelled(
        people, pain=3.0 * showing, group=np.where(showing, "one", people.table["group"])
    )
    trained = fit_challenger(faces, DEFAULTS, ("pain",))
    assert "pain" not in trained.bundle.graders and "of 1 subjects" in trained.notes[0]


def test_cannot_be_judged_trains_too(some_in_sunglasses, starter):
    faces, worn = some_in_sunglasses
    faces = relabelled(faces, hidden=1.0 * worn)
    bundle = fit_challenger(faces, DEFAULTS, ()).bundle
    before, after = (evaluate(model, faces.split("test")) for model in (starter, bundle))
    assert before["hidden_recall"] < 0.5 < 0.75 < after["hidden_recall"]
    assert after["hidden_precision"] > 0.8
    assert (
        "Hidden faces"
        in judge(bundle, starter, faces.split("validation"), GateSettings(), 0.2).reason
    )


def test_action_units_and_emotions_pass_the_same_gate(people, starter):
    """This team calls a smile AU04 and surprise, which only training can teach."""
    smiling = (people.table["smile"] > 0).astype(float)
    odd = Dataset(people.table.drop(columns="smile").assign(AU04=smiling, emotion=2 * smiling))
    bundle = fit_challenger(odd, DEFAULTS, ()).bundle
    figures = evaluate(bundle, odd.split("test"))
    assert figures["AU04_f1"] > 0.9 and figures["emotion_accuracy"] > 0.85
    assert parts.is_same("AU12", bundle, starter)
    verdict = judge(bundle, starter, odd.split("validation"), GateSettings(), 0.2)
    assert verdict.won and "Action units" in verdict.reason and "Emotion" in verdict.reason


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "paper"},
        {"prior": "none", "grader": {"descriptors": ["dense_phog", "mouth_phog", "mouth_lpq"]}},
        {"prior": "none", "grader": {"exact_up_to": 50, "inducing_points": 30}},
    ],
)
def test_other_recipes_learn_and_score(settings, people, short_smile, tmp_path):
    looser = relabelled(people, smile=np.minimum(people.table["smile"] + 1, 5))
    bundle = fit_challenger(looser, TrainSettings.checked(settings, "").resolved(), ()).bundle
    metrics = compare(bundle, looser, True).metrics
    errors = {name: sides["test"]["mae"] for name, sides in metrics.items()}
    assert max(errors[name] for name in ("gp", "kpls", "pls", "svr")) < 0.9 < errors["starter"]
    bundle.save(tmp_path / "model.npz")
    assert smilereel.score(short_smile, model=tmp_path).apex.n_faces == 1


def test_the_baselines_get_the_gps_link(challenger, team):
    table = compare(challenger.bundle, team, True).predictions
    neutral = table[table["smile"] == 0].groupby("model")["predicted"].median()
    assert neutral[["kpls", "pls", "svr"]].max() < 0.03


def test_faces_that_are_nearly_all_one_person_still_train(team):
    train = team.split("train").head(12).table.assign(group=["a"] * 11 + ["b"])
    faces = Dataset(pd.concat([train, team.split("test").table]))
    bundle = fit_challenger(faces, DEFAULTS, ()).bundle
    assert "mae" in compare(bundle, faces, True).metrics["kpls"]["test"]


def test_planted_mistakes_are_pointed_out_by_file_and_row(people, starter):
    train = people.split("train")
    grades = smiles(starter, train)
    planted = np.r_[np.argsort(grades)[:3], np.argsort(grades)[-2:]]
    labels = train.table["smile"].to_numpy().copy()
    labels[planted] = 4, 4, 4, 0, 0
    found = fit_challenger(relabelled(train, smile=labels), DEFAULTS, ()).mistakes
    assert set(found["place"][:5]) == set(train.table["place"].iloc[planted])
    assert found["place"][0].startswith("people.csv row ") and len(found) < 9


def test_models_are_compared_on_the_same_faces(challenger, starter, team):
    faces = team.split("test")
    table = compare_models({"starter": starter, "2": challenger.bundle}, faces)
    assert table["faces"].tolist() == [len(faces)] * 2 and table.loc["2", "wins"] > 0.99
    assert table.loc["2", "mae"] == pytest.approx(error(challenger.bundle, faces), abs=1e-4)


def test_the_learning_curve_says_whether_more_labels_will_help(team, people):
    learnt = learning_curve(team, DEFAULTS)
    assert learnt.points["labels"].tolist()[-1] == len(team.split("train"))
    assert learnt.points["mae"].iloc[-1] < learnt.points["mae"].iloc[0] / 2
    assert "unlikely to help" in learnt.advice
    assert "more labels" in learning_curve(with_crops(people, np.flipud), BRIEF_TUNING).advice
    assert "there are 0 and 0" in learning_curve(team.split("test"), DEFAULTS).advice


def test_a_candidate_with_a_baseline_need_only_equal_the_leader():
    rng = np.random.default_rng(0)
    labels = rng.uniform(0, 5, 200)
    poor, fair = (labels + rng.normal(0, spread, 200) for spread in (1, 0.3))
    a_shade_better = labels + 0.99 * rng.permutation(fair - labels)
    contest = Contest("pain", labels, np.arange(200))
    assert contest.enter("starter", poor) and contest.enter("correction", fair)
    assert not contest.enter("another", a_shade_better)
    assert not contest.enter("worse", labels + 1.1 * (fair - labels), baseline=poor)
    assert contest.enter("tuned reader", a_shade_better, baseline=poor)
