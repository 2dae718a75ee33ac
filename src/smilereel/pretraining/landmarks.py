"""Build the landmark model: the CLM, its start from a detection, and its fit confidence."""

from typing import get_args

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge

from smilereel.arrays import Floats
from smilereel.clm.training import train_clm
from smilereel.faces import boxes
from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import Landmarker, LandmarkModel, Method, start_inputs
from smilereel.geometry import SEARCH, View, jitter, landmark_error
from smilereel.media.photo import Photo
from smilereel.pretraining import augment
from smilereel.pretraining.corpus import decode

FAILED_FIT = 20  # landmark error, in percent of the eye span
# Footage offers a tracker far more background than these portraits do, so the odds of failure are
# raised. The plain CLM separates the two less well, and would then refuse real faces.
EXTRA_FAILURE_ODDS = {"locator": 15, "clm": 1}
ROOMY = View(side=128, eye_span=40)


def build_landmarks(corpus: pd.DataFrame, shapes: Floats, locator: bytes) -> LandmarkModel:
    known = np.isfinite(shapes).all((1, 2))
    held_out = corpus["held_out"].to_numpy()
    train = known & ~held_out & (corpus["source"] != "ferplus").to_numpy()
    model = LandmarkModel(
        clm=train_clm([decode(image) for image in corpus["image"][train]], shapes[train]),
        start=fit_start(corpus[train], shapes[train]),
        locator=np.frombuffer(locator, np.uint8),
        trust={},
    )
    rows = known & held_out
    trust = {
        method: fit_trust(Landmarker(model, method), corpus[rows], shapes[rows])
        for method in get_args(Method)
    }
    return model.model_copy(update={"trust": trust})


def fit_start(corpus: pd.DataFrame, shapes: Floats) -> Floats:
    """Regress the true shape on the points that the real detector gives."""
    detector = load_detector()
    inputs, targets = [], []
    for image, shape in zip(corpus["image"], shapes, strict=True):
        found = detector(Photo.decode(image, "a training picture"))
        matches = boxes.iou(found.boxes, boxes.around(shape[None]))[:, 0] > 0.5
        if matches.any():
            (placing,), (points,) = start_inputs(found[[int(matches.argmax())]])
            inputs.append(points[:-1])
            targets.append(placing.inverse(shape).ravel())
    ridge = Ridge(alpha=0.1).fit(inputs, targets)
    return np.asarray(np.vstack([ridge.coef_.T, ridge.intercept_]), np.float32)


def fit_trust(landmarker: Landmarker, corpus: pd.DataFrame, shapes: Floats) -> Floats:
    """Fit damaged faces from fair starts and background from hopeless ones, and tell them apart."""
    rng = np.random.default_rng(0)
    evidence, held = [], []
    for image, source, shape in zip(corpus["image"], corpus["source"], shapes, strict=True):
        grey = decode(image)
        starts = [jitter(SEARCH, rng, 0.06, 0.05, 5)]
        if source != "ferplus":  # only these have a background
            starts += [jitter(SEARCH, rng, 0.1, 0.1, 10) for _ in range(3)]
            starts += [augment.astray(SEARCH, rng) for _ in range(4)]
        for error in starts:
            to_picture = ROOMY.onto((SEARCH.onto(shape) @ error)(SEARCH.base))
            crop = augment.degrade(ROOMY.cut(grey, to_picture), rng, 0.2)
            fitted, signs = landmarker.fit_with_evidence(crop, ROOMY.base[None])
            evidence.append(signs[0])
            held.append(landmark_error(fitted[0], to_picture.inverse(shape)) < FAILED_FIT)
    logistic = LogisticRegression().fit(evidence, held)
    intercept = logistic.intercept_ - np.log(EXTRA_FAILURE_ODDS[landmarker.method])
    return np.asarray(np.r_[logistic.coef_[0], intercept], np.float32)
