"""Cross-validation folds that keep each group on one side."""

import numpy as np
from sklearn.model_selection import GroupKFold

from smilereel.arrays import Ints

FOLDS = 5
Folds = list[tuple[Ints, Ints]]


def grouped_folds(groups: Ints, count: int = FOLDS) -> Folds:
    """With as many folds as groups, this is leave-one-group-out.

    Faces that are nearly all of one group are cut into runs instead.
    """
    if len(groups) - np.unique_counts(groups).counts.max() < 3:
        groups = np.arange(len(groups)) * FOLDS // len(groups)
    return list(GroupKFold(min(count, len(np.unique(groups)))).split(groups, groups=groups))
