"""Look inside a model: where it errs, and which parts of a face it heeds."""

import cv2
import numpy as np
import pandas as pd
from scipy.special import ndtri

from smilereel.arrays import Floats, Image
from smilereel.expressions import SMILE
from smilereel.features.chips import Chips
from smilereel.features.describe import READER_DESCRIPTORS
from smilereel.geometry import CHIP
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.models.grader import gp_inputs

PATCH, STRIDE, SAMPLE = 12, 6, 12


def graded_faces(bundle: Bundle, faces: Dataset) -> pd.DataFrame:
    """A row per face: `label`, `grade`, `std` and the aligned `pixels`."""
    chips = faces.chips(bundle.landmarks)
    grade, std = bundle.graders[SMILE].predict(bundle.describer(chips))
    labels = faces.labels(SMILE)[:, 0]
    return pd.DataFrame({"label": labels, "grade": grade, "std": std, "pixels": list(chips.pixels)})


def worst_faces(graded: pd.DataFrame, count: int = 12) -> pd.DataFrame:
    return graded.loc[(graded["grade"] - graded["label"]).abs().nlargest(count).index]


def as_seen(bundle: Bundle, chips: Chips) -> Image:
    """The faces as the smile's grader sees them: placed by the reader, or by their landmarks."""
    by_reader = READER_DESCRIPTORS.issuperset(bundle.graders[SMILE].descriptors)
    return chips.crops if by_reader else chips.pixels


def relevance(bundle: Bundle, chips: Chips) -> Floats:
    """ARD on the chip, 0 to 1: how far, in length scales, wiping a patch moves the GP's input."""
    chips = chips[:SAMPLE]
    smile = bundle.graders[SMILE]

    def position(pixels: Image) -> Floats:
        describe = bundle.describer(Chips(pixels, chips.shapes, pixels, chips.fitted))
        return np.hstack([
            gp_inputs(describe, g.descriptors, g.projection, g.prior)[0] / g.gp.length_scales
            for g in (smile, smile.prior)
            if g and g.gp.weights.any()
        ])  # fmt: skip

    faces = as_seen(bundle, chips)
    usual, blurred = position(faces), np.array([cv2.blur(face, (21, 21)) for face in faces])
    total, count = np.zeros((2, CHIP.side, CHIP.side))
    for top in range(0, CHIP.side - STRIDE, STRIDE):
        for left in range(0, CHIP.side - STRIDE, STRIDE):
            patch, wiped = np.s_[..., top : top + PATCH, left : left + PATCH], faces.copy()
            wiped[patch] = blurred[patch]
            total[patch] += np.linalg.norm(position(wiped) - usual, axis=1).mean()
            count[patch] += 1
    heat = cv2.GaussianBlur(total / count, (0, 0), 2)
    return np.asarray((heat - heat.min()) / max(np.ptp(heat), 1e-9))


def calibration(errors: Floats, stds: Floats) -> pd.DataFrame:
    """The share of faces inside each interval, against the share that it claims."""
    claimed = np.r_[0.1:0.95:0.1, 0.95]
    inside = np.abs(errors)[:, None] <= stds[:, None] * ndtri(0.5 + claimed / 2)
    return pd.DataFrame({"claimed": claimed, "measured": inside.mean(0)})
