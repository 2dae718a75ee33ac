"""Make base_shape.csv: the mean face, which every chip and head pose is measured from.

Saved models depend on that file, so `make starter` writes its result beside the weights and does
not install it. The two agree to 0.001 of an eye span, and to about 0.02 in depth.
"""

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.geometry import MIRRORED, OUTER_EYE_CORNERS, Similarity
from smilereel.pretraining.corpus import labelled_points

ROUNDS = 5


def mean_shape(corpus: pd.DataFrame, teacher_points: Floats) -> Floats:
    """Give (68, 3): the Procrustes mean of the labelled shapes, and the teacher's mean depths."""
    shapes = labelled_points(corpus)
    labelled = np.isfinite(shapes).all((1, 2))
    mean = _standard(shapes[labelled][0])
    for _ in range(ROUNDS):
        aligned = [Similarity.between(mean, shape).inverse(shape) for shape in shapes[labelled]]
        mean = _standard(np.mean(aligned, axis=0))

    meshes = teacher_points[labelled & np.isfinite(teacher_points).all((1, 2))]
    depth = np.mean([m[:, 2] / abs(Similarity.between(mean, m[:, :2]).a) for m in meshes], axis=0)
    return np.column_stack([mean, (depth + depth[MIRRORED]) / 2 - depth.mean()])


def _standard(shape: Floats) -> Floats:
    """Make a shape centred, symmetric and upright, with its outer eye corners 1 apart."""
    centred = shape - shape.mean(0)
    symmetric = (centred + centred[MIRRORED] * (-1, 1)) / 2
    left, right = OUTER_EYE_CORNERS
    return np.asarray(symmetric / (symmetric[right, 0] - symmetric[left, 0]))
