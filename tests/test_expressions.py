"""Paper 2: features, action units, emotions and pose."""

import json

import numpy as np
import pytest
from mlflow import MlflowClient
from scipy.spatial.transform import Rotation

import smilereel
from helpers.cli import smilereel as command
from helpers.labels import save_photo
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.faces.pose import head_pose
from smilereel.features import appearance
from smilereel.features.chips import Chips
from smilereel.features.lbp import BINS, lbp
from smilereel.geometry import BASE_SHAPE, BASE_SHAPE_3D, CHIP, Similarity
from smilereel.moments.vote import vote
from smilereel.training.svm import Gram, best_threshold
from smilereel.workspace.init import init_workspace


def test_spts_has_136_values_and_ignores_similarity():
    grey, shape = np.zeros((400, 400), np.uint8), BASE_SHAPE + np.float32(np.eye(68, 2)) / 10
    near, far = (Similarity(a, 200 + 200j)(shape)[None] for a in (90, 30 + 20j))
    first, second = (appearance.spts(Chips.cut(grey, placed)) for placed in (near, far))
    assert (
        first.shape == (1, 136) and first == pytest.approx(second, abs=1e-4) and first.max() > 0.05
    )


def test_capp_brings_each_landmark_to_its_place_in_the_base_shape():
    shape = CHIP.base.copy()
    shape[48] += (-3, -3)
    y, x = np.indices((64, 64))
    spot = np.uint8(255 * np.exp(-((x - shape[48, 0]) ** 2 + (y - shape[48, 1]) ** 2) / 4))
    [warped] = appearance.capp(Chips(spot[None], shape[None], spot[None], np.ones(1, bool)))
    assert np.unravel_index(warped.argmax(), warped.shape)[::-1] == pytest.approx(
        CHIP.base[48], abs=1
    )


def test_lbp_is_uniform_and_ignores_gain():
    crop = np.random.default_rng(0).integers(0, 120, (64, 64), np.uint8)
    counts = lbp(crop).reshape(-1, BINS)
    assert counts.sum() == 62 * 62 and counts.sum(0).argmax() == BINS - 1  # noise is seldom uniform
    assert np.abs(lbp(2 * crop) - lbp(crop)).sum() <= 4
    ramp = np.tile(np.arange(64, dtype=np.uint8), (64, 1))
    assert np.count_nonzero(lbp(ramp).reshape(-1, BINS).sum(0)) == 1


def test_the_hyperplane_gives_the_kernel_forms_scores():
    features = np.random.default_rng(0).normal(3, 1, (80, 6))
    gram, present, everyone = Gram(features, 1), features[:, 0] > 3.4, np.arange(80)
    weights, bias = gram.hyperplane(present, everyone >= 0)
    assert features @ weights + bias == pytest.approx(
        gram.out_of_fold(present, everyone >= 0, [(everyone, everyone)])
    )


def test_the_threshold_is_where_f1_peaks():
    assert best_threshold(np.array([0, 1, 0, 0, 1, 1, 0, 1], bool), np.arange(8.0)) == 3.5


@pytest.mark.parametrize(("frames_won", "winner"), [(11, 0), (10, 1)])
def test_a_vote_needs_a_lead_of_a_tenth_or_the_mean_decides(frames_won, winner):
    assert vote(np.array([[0.51, 0.49]] * frames_won + [[0.0, 1.0]] * 9)) == winner


@pytest.mark.parametrize(
    ("axis", "angle", "expected"),
    [("x", -20, (20, 0, 0)), ("y", -35, (0, 35, 0)), ("z", 70, (0, 0, 70))],
)
def test_head_pose(axis, angle, expected):
    turned = Rotation.from_euler(axis, angle, degrees=True).apply(BASE_SHAPE_3D)[:, :2]
    assert head_pose(50 * turned[None] + 300)[0] == pytest.approx(expected, abs=0.1)
    nose = turned[30] - BASE_SHAPE[30]
    assert {"x": nose[1] < 0, "y": nose[0] > 0, "z": turned[45, 1] > turned[36, 1]}[axis]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_action_units_and_emotions_add_their_columns_and_votes(preset, short_smile, smile_result):
    result = smilereel.score(short_smile, action_units=True, emotions=True, preset=preset)
    faces, extra = result.faces, {*ACTION_UNITS, *EMOTIONS, "emotion", "pitch", "yaw", "roll"}
    assert extra <= set(faces) and not extra & set(smile_result.faces)
    assert faces["AU12"][:5].max() < 0.5 < faces["AU12"][45:65].min()
    assert faces[list(EMOTIONS)].sum(axis=1).tolist() == pytest.approx([1] * len(faces), abs=1e-4)
    assert [track.emotion for track in result.report.tracks] == ["happiness"]


def test_the_apex_of_another_expression(crying_then_smiling):
    assert smilereel.score(crying_then_smiling, expression="Sadness").apex.time < 10
    assert smilereel.score(crying_then_smiling, expression="au4").apex.time < 10
    with pytest.raises(smilereel.SmilereelError, match=r"boredom: not an expression .* surprise"):
        smilereel.score(crying_then_smiling, expression="boredom")


def test_the_surprise_is_found(data):
    clip = data / "media/clips/single_brows_surprise_no_smile.mp4"
    assert 10 <= smilereel.score(clip, expression="surprise").apex.time <= 11.8


def test_a_ck_plus_tree_gives_tables_one_and_two(smile_frames, tmp_path, with_prefect):
    for subject in range(6):
        for sequence, (peak, facs, emotion) in enumerate(
            [(45, "6 0\n12 0\n25 0", 5), (12, "17 0", 2)]
        ):
            name, folder = f"S00{subject}_00{sequence}", f"S00{subject}/00{sequence}"
            for number, index in enumerate((6 * sequence, peak)):
                save_photo(
                    tmp_path / f"CK+/cohn-kanade-images/{folder}/{name}_{number}.png",
                    smile_frames[index + subject],
                )
            for kind, text in (("FACS", facs), ("Emotion", str(emotion))):
                (tmp_path / "CK+" / kind / folder).mkdir(parents=True)
                (tmp_path / f"CK+/{kind}/{folder}/{name}_1_{kind.lower()}.txt").write_text(text)
    root = init_workspace(tmp_path / "workspace").root
    said = command("compare", tmp_path / "CK+", cwd=root).stdout
    assert "Table I:" in said and "Table II:" in said and said.count("leave-one-subject-out") == 2
    tables = json.loads((root / "metrics/four_ways.json").read_text())
    assert [figures["AU12_f1"] for figures in tables["action_units"]["metrics"].values()] == [1] * 4
    [run] = MlflowClient(f"sqlite:///{root}/mlflow.db").search_runs(["1"])
    assert (
        run.data.metrics["lbp_capp_AU12_positives"] == 6
        and run.data.metrics["pix_capp_emotion_accuracy"] == 1
    )
