import cv2
import numpy as np
import pytest

from smilereel.features.lpq import WINDOW, filters, lpq
from smilereel.features.phog import phog
from smilereel.geometry import BASE_SHAPE, CHIP, Similarity


@pytest.fixture
def crop(group):
    return cv2.resize(cv2.cvtColor(group[100:400, 300:600], cv2.COLOR_BGR2GRAY), (64, 64))


def test_phog_has_four_levels_that_each_count_every_vote(crop):
    levels = np.split(phog(crop), [16, 80, 336])
    assert [len(level) for level in levels] == [16, 64, 256, 1024]
    for level in levels:
        assert level.reshape(-1, 16).sum(0) == pytest.approx(levels[0])


def test_phog_tells_directions_apart_over_360_degrees():
    edge = np.zeros((64, 64), np.uint8)
    edge[:, 20:] = 200
    turns = [np.ascontiguousarray(np.rot90(edge, -k)) for k in range(4)]
    assert [phog(turn, edges_only=False)[:16].argmax() for turn in turns] == [0, 4, 8, 12]


def test_lpq_coefficients_are_decorrelated_under_its_image_model():
    y, x = np.indices((WINDOW, WINDOW)).reshape(2, -1)
    kernels = filters().reshape(8, -1)
    covariance = kernels @ 0.9 ** np.hypot(x[:, None] - x, y[:, None] - y) @ kernels.T
    assert covariance == pytest.approx(np.diag(covariance.diagonal()), abs=1e-4)


def test_lpq_ignores_brightness_and_withstands_blur(crop):
    crop = crop // 2
    assert len(lpq(crop)) == 256 and lpq(crop).sum() == 60 * 60
    assert np.abs(lpq(crop + 50) - lpq(crop)).sum() < 10
    blurred, turned = cv2.GaussianBlur(crop, (0, 0), 0.6), np.ascontiguousarray(crop.T)
    assert np.abs(lpq(blurred) - lpq(crop)).sum() < np.abs(lpq(turned) - lpq(crop)).sum()


@pytest.mark.parametrize("eye_span", [20, 70, 300])
def test_a_point_lands_on_its_place_in_the_chip_at_any_size_and_angle(eye_span):
    shape = Similarity(eye_span * np.exp(0.6j), 401.3 + 388.8j)(BASE_SHAPE)
    y, x = np.indices((800, 800))
    spot = 255 * np.exp(-((x - shape[48, 0]) ** 2 + (y - shape[48, 1]) ** 2) / (eye_span / 12) ** 2)
    chip = cv2.moments(CHIP.cut(spot.astype(np.uint8), CHIP.onto(shape)))
    assert (chip["m10"] / chip["m00"], chip["m01"] / chip["m00"]) == pytest.approx(
        CHIP.base[48], abs=0.1
    )
