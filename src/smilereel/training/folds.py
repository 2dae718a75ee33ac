"""Cross-validation folds that keep each group on one side."""

import numpy as np
from sklearn.model_selection import GroupKFold

from smilereel.arrays import Ints

FOLDS = 5
Folds = list[tuple[Ints, Ints]]


def grouped_folds(groups: Ints, count: int = FOLDS) -> Folds:
    """With as many folds as groups, this is leave-one-group-out. A lone group is cut in runs."""
    if len(np.unique(groups)) < 2:
        groups = np.arange(len(groups)) * FOLDS // len(groups)
    return list(GroupKFold(min(count, len(np.unique(groups)))).split(groups, groups=groups))
