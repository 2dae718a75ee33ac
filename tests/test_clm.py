import cv2
import numpy as np
import pytest

from smilereel.clm.experts import PATCH, power_normalise
from smilereel.clm.fitter import COARSE_TO_FINE
from smilereel.clm.shape_model import RIGID
from smilereel.clm.training import train_clm
from smilereel.faces.landmarks import SURE, TRUSTED, load_landmarker
from smilereel.geometry import BASE_SHAPE, Similarity, landmark_error
from smilereel.pretraining.corpus import labelled_points


@pytest.fixture(scope="module")
def faces(smile_frames, smile_result):
    greys = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in smile_frames]
    return greys, labelled_points(smile_result.faces)


def nudged(shape):
    return shape + np.float32([0.1, -0.07]) * np.linalg.norm(shape[45] - shape[36])


def test_the_fast_correlation_is_the_plain_one(faces):
    experts = load_landmarker("clm").model.clm.levels[1]
    crop = experts.view.cut(faces[0][0], experts.view.onto(faces[1][0]))
    [maps], [corners] = experts.log_odds(crop[None], experts.view.base[None], 7)
    for point, y, x in [(0, 0, 0), (30, 6, 2), (54, 3, 6), (67, 6, 6)]:
        left, top = corners[point].astype(int) + (x, y) - PATCH // 2
        patch = power_normalise(crop[top : top + PATCH, left : left + PATCH].ravel().astype(float))
        expected = patch @ experts.weights[point].ravel() + experts.biases[point]
        assert maps[point, y, x] == pytest.approx(expected, abs=0.01)


def test_the_shape_model_passes_any_similarity_and_resists_a_stray_point():
    model = load_landmarker("clm").model.clm.shape_model
    assert model.basis.T @ model.basis == pytest.approx(np.eye(len(model.variances)), abs=1e-4)
    assert (np.diff(model.variances[RIGID:]) <= 0).all()
    assert landmark_error(model.mean.reshape(68, 2), BASE_SHAPE) < 2

    projector = model.projector(np.full(68, 1000.0))
    moved = Similarity(1.2 + 0.3j, 2 - 1j)(model.mean.reshape(68, 2)).ravel() - model.mean
    assert projector @ moved == pytest.approx(moved, abs=1e-3)
    assert np.abs(projector @ np.eye(136)[60]).max() < 0.25


def test_a_newly_trained_clm_pulls_a_poor_start_onto_the_face(faces):
    greys, shapes = faces
    clm = train_clm(greys[::2], shapes[::2])
    fitted, _ = clm.fit(greys[41], nudged(shapes[41]), COARSE_TO_FINE)
    assert landmark_error(nudged(shapes[41]), shapes[41]) > 12
    assert landmark_error(fitted, shapes[41]) < 4


@pytest.mark.parametrize("method", ["locator", "clm"])
def test_confidence_tells_a_fit_from_a_failure(faces, method):
    grey, shape = faces[0][50], faces[1][50]
    landmarker = load_landmarker(method)
    fitted, confidence = landmarker.fit(grey, nudged(shape)[None])
    assert landmark_error(fitted[0], shape) < 7 and confidence[0] > SURE

    static = np.random.default_rng(0).integers(0, 255, (10, *grey.shape), np.uint8)
    for background in (*static, np.full_like(grey, 90), np.roll(grey, 250, axis=1)):
        assert landmarker.fit(background, shape[None])[1][0] < TRUSTED
