"""The gate: what it promotes, part by part, and each way in which a better average can mislead."""

import numpy as np
import pytest

from helpers.people import relabelled, stricter
from helpers.shoots import rescore
from smilereel.config.train import GateSettings, TrainSettings
from smilereel.labels.dataset import Dataset
from smilereel.models.adaptation import Adaptation, AdaptedGrader
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.models.grader import Link
from smilereel.results.store import saved_results
from smilereel.review.journal import HighlightVerdict
from smilereel.training import guards, parts
from smilereel.training.approvals import approved_moments
from smilereel.training.challenger import fit_challenger
from smilereel.training.gate import judge
from smilereel.training.guards import Approval, Grades
from smilereel.workspace.layout import Workspace


@pytest.fixture(scope="module")
def team(people):
    return stricter(people)


@pytest.fixture(scope="module")
def challenger(team):
    return fit_challenger(team, TrainSettings(), ()).bundle


@pytest.fixture(scope="module")
def odd_emotions(people):
    """A team that calls every smile surprise, which only training can teach."""
    return relabelled(people, emotion=2.0 * (people.table["smile"] > 0))


def verdict(challenger, champion, faces, approved=()):
    return judge(challenger, champion, faces, GateSettings(), 0.2, approved)


def curved(bundle, grades):
    curve = Link(latent=np.linspace(0, 5, len(grades)), grade=np.array(grades, float))
    smile = AdaptedGrader.of(bundle.graders["smile"], Adaptation(curve=curve))
    return bundle.model_copy(update={"graders": {"smile": smile}})


def test_the_gate_needs_enough_faces_and_says_how_many(challenger, starter, team):
    won = verdict(challenger, starter, team.split("validation").head(30))
    assert won.won and won.whole and won.bundle is challenger
    lost = verdict(challenger, starter, team.split("validation").head(29))
    assert not lost.won and "1 more: about 5 more labels" in lost.reason


def test_many_faces_of_a_few_people_prove_nothing(challenger, starter, team):
    found = verdict(challenger, starter, relabelled(team, group=np.arange(len(team)) % 2))
    assert not found.won and "of 2 subjects" in found.reason


def test_a_worse_or_equal_model_loses(challenger, starter, team):
    assert not verdict(starter, challenger, team.split("validation")).won
    assert "same answers" in verdict(starter, starter, team.split("validation")).reason


def test_one_answer_for_every_face_does_not_win_on_shuffled_labels(starter, team):
    shuffled = relabelled(team, smile=np.random.default_rng(0).permutation(team.table["smile"]))
    found = verdict(curved(starter, [0, 0.2]), starter, shuffled)
    assert not found.won and "one answer for every face" in found.reason


def test_a_model_that_never_reaches_the_top_loses_despite_its_average(starter, team):
    capped = curved(starter, [0, 0.1, 1, 1.2, 1.22, 1.24])
    found = judge(capped, starter, team, GateSettings(stage_faces=len(team)), 0.2)
    assert not found.won and "no face above 1.2" in found.reason


TRUTH = np.repeat([0.0, 1, 2, 3, 4], 12)
NOISE = np.random.default_rng(0).normal(0, 0.15, len(TRUTH))
SOUND = Grades(TRUTH + NOISE, np.full(len(TRUTH), 0.17))
CHAMPION = Grades(SOUND.mean + 1, np.full(len(TRUTH), 0.7))


@pytest.mark.parametrize(
    ("mean", "std", "expected"),
    [
        (SOUND.mean, 0.17, None),
        (np.minimum(SOUND.mean, 3.5), 0.4, "all the happiest faces one grade"),
        (np.where(TRUTH > 0, TRUTH + 6 * NOISE, 0), 1, "ranks smiles worse"),
        (SOUND.mean, 0.03, "interval holds only"),
        (SOUND.mean, 2, "interval is clearly worse"),
    ],
)
def test_the_guards(mean, std, expected):
    new = Grades(mean, np.full(len(TRUTH), std))
    found = guards.objection(TRUTH, new, CHAMPION, np.arange(len(TRUTH)), GateSettings())
    assert found is None if expected is None else expected in found


def test_one_stage_getting_worse_vetoes_a_better_average():
    old = Grades(CHAMPION.mean * (TRUTH > 0), CHAMPION.std)
    new = Grades(SOUND.mean + 0.4 * (TRUTH == 0), CHAMPION.std)
    found = guards.objection(TRUTH, new, old, np.arange(60), GateSettings(stage_faces=12))
    assert "Neutral faces got worse" in found


def test_with_no_graded_smiles_the_champions_ranking_must_be_kept():
    truth = np.zeros(60)
    old = Grades(np.linspace(0, 1.5, 60), np.ones(60))
    new = Grades(np.abs(NOISE), np.ones(60))
    assert "too few smiles" in guards.objection(truth, new, old, np.arange(60), GateSettings())


def test_a_ruined_smile_does_not_come_in_with_better_emotions(starter, odd_emotions):
    only_emotions = Dataset(odd_emotions.table.drop(columns="smile"))
    ruined = curved(fit_challenger(only_emotions, TrainSettings(), ()).bundle, [5, 0])
    for faces in (only_emotions, odd_emotions):  # the smile unjudged, and then judged
        found = verdict(ruined, starter, faces.split("validation"))
        assert (
            found.won and not found.whole and "stay as the champion has them: smile" in found.reason
        )
        assert parts.is_same("smile", found.bundle, starter)
        assert parts.is_same("emotion", found.bundle, ruined)
        assert not parts.is_same("emotion", found.bundle, starter)


def test_two_emotions_never_replace_eight_unjudged(starter, odd_emotions, team):
    assert len(fit_challenger(odd_emotions, TrainSettings(), ()).bundle.emotions.classes) == 8
    two = fit_challenger(odd_emotions, TrainSettings(prior="none"), ()).bundle.emotions
    assert len(two.classes) == 2
    both = curved(starter, [0, 0.1, 1, 2, 3, 4]).model_copy(update={"emotions": two})
    for faces in (team, stricter(odd_emotions)):
        found = verdict(both, starter, faces.split("validation"))
        assert found.won and found.bundle.emotions.classes == starter.emotions.classes


def test_parts_on_other_networks_are_never_mixed(starter, odd_emotions):
    only_emotions = Dataset(odd_emotions.table.drop(columns="smile"))
    taught = fit_challenger(only_emotions, TrainSettings(), ()).bundle
    found = verdict(taught, Bundle.load(STARTERS["paper"]), only_emotions.split("validation"))
    assert not found.won and "rests on other networks" in found.reason


def test_a_model_that_passes_over_approved_moments_loses(challenger, starter, team):
    faces = team.split("train")
    order = np.argsort(faces.table["smile"].to_numpy())
    happiest, *others = (faces[[row]].chips("locator") for row in (order[-1], *order[:8]))
    approved = [Approval("party.mp4 at 0:13.0", happiest, others)]
    assert verdict(challenger, starter, team.split("validation"), approved).won
    assert "party.mp4 at 0:13.0" in guards.lost_moments(approved, curved(starter, [5, 0]), starter)


def test_approved_moments_come_from_the_reviews(short_smile, starter, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.videos.mkdir(parents=True)
    (tmp_path / "params.yaml").touch()
    video = workspace.videos / "smile.mp4"
    video.write_bytes(short_smile.read_bytes())
    rescore(workspace)
    [result] = saved_results(workspace.results)
    assert not list(approved_moments(workspace))
    peak = result.frames.set_index("time")["maem"].idxmax()
    for time, decision in ((peak, "approved"), (0.0, "rejected")):
        about = {"content": result.report.source_digest, "name": video.name}
        HighlightVerdict(who="test", decision=decision, time=time, **about).add(workspace)
    [approval] = approved_moments(workspace)
    assert approval.standing(starter) > 0.7 > 0.3 > approval.standing(curved(starter, [5, 0]))
    video.unlink()
    assert not list(approved_moments(workspace))
