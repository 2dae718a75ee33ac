"""Put models side by side on the same faces."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from smilereel.expressions import SMILE
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.training.evaluate import evaluate, labelled, predict_part
from smilereel.training.targets import resampled_means


def compare_models(models: Mapping[str, Bundle], faces: Dataset) -> pd.DataFrame:
    """Give a row of figures for each model.

    `wins` is the share of bootstrap resamples in which its smile is better than the first model's.
    """
    table = pd.DataFrame.from_dict(
        {name: evaluate(bundle, faces) for name, bundle in models.items()}, orient="index"
    ).reindex(list(models))
    if len(graded := labelled(faces, SMILE)):
        truth = graded.labels(SMILE)[:, 0]
        first, *others = (
            np.abs(predict_part(bundle, graded, SMILE)[SMILE] - truth) for bundle in models.values()
        )
        wins = [np.mean(resampled_means(errors - first, graded.groups) < 0) for errors in others]
        table["wins"] = [np.nan, *wins]
    return table
