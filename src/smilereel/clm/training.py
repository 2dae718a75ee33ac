"""Train the CLM from pictures with known landmarks."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from smilereel.arrays import Floats, Image
from smilereel.clm.experts import PATCH, PatchExperts, power_normalise, view_for
from smilereel.clm.fitter import ConstrainedLocalModel
from smilereel.clm.shape_model import ShapeModel
from smilereel.geometry import N_POINTS, Similarity, mirror

EYE_SPANS = (22, 32, 48)  # the middle one is the locator's, so that they can share a crop
MODES = 40
NEGATIVES = 6  # misaligned patches for each aligned one


def train_clm(pictures: Sequence[Image], shapes: Floats) -> ConstrainedLocalModel:
    rng = np.random.default_rng(0)
    return ConstrainedLocalModel(
        shape_model=ShapeModel.fit(np.concatenate([shapes, mirror(shapes, 0)]), MODES),
        levels=tuple(train_experts(pictures, shapes, span, rng) for span in EYE_SPANS),
    )


def train_experts(
    pictures: Sequence[Image], shapes: Floats, eye_span: int, rng: Generator
) -> PatchExperts:
    view = view_for(eye_span)
    crops, points = [], []
    for grey, shape in zip(pictures, shapes, strict=True):
        # Fitting starts a little off in scale and angle, so training does too.
        wobble = complex(np.exp(complex(*rng.normal(0, 0.04, 2))))
        to_picture = view.onto(shape) @ Similarity(wobble, (1 - wobble) * view.side * (0.5 + 0.5j))
        crops.append(view.cut(grey, to_picture))
        points.append(to_picture.inverse(shape))
    patches = sliding_window_view(np.stack(crops), (PATCH, PATCH), axis=(1, 2))
    corners = np.rint(points).astype(int) - PATCH // 2

    around = np.mgrid[-5:6, -5:6].reshape(2, -1).T
    distance = np.linalg.norm(around, axis=1)
    chance = np.where(distance >= 2, 1 / np.maximum(distance, 1), 0)
    aligned = np.tile(np.arange(1 + NEGATIVES) == 0, len(crops))
    face = np.arange(len(crops)).repeat(1 + NEGATIVES)

    weights, (biases, margins) = np.empty((N_POINTS, PATCH, PATCH)), np.empty((2, N_POINTS))
    for point in range(N_POINTS):
        offsets = rng.choice(around, len(face), p=chance / chance.sum()) * ~aligned[:, None]
        x, y = np.clip(corners[face, point] + offsets, 0, view.side - PATCH).T
        examples = power_normalise(patches[face, y, x].reshape(len(face), -1).astype(float))
        svm = LinearSVC(C=0.5, class_weight="balanced", dual=False, tol=1e-2).fit(examples, aligned)
        scores = svm.decision_function(examples)
        sigmoid = LogisticRegression().fit(scores[:, None], aligned)
        slope, expert = sigmoid.coef_.item(), svm.coef_.reshape(PATCH, PATCH)
        weights[point] = slope * (expert - expert.mean())
        biases[point] = slope * svm.intercept_.item() + sigmoid.intercept_.item()
        margins[point] = slope * (scores[aligned].mean() - scores[~aligned].mean())
    return PatchExperts(
        eye_span=eye_span,
        weights=weights.astype(np.float32),
        biases=biases.astype(np.float32),
        reliability=(margins / margins.mean()).astype(np.float32),
    )
