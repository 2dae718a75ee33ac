"""How the smile's error falls as labels are added, and whether more are likely to help."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.config.train import TrainSettings
from smilereel.expressions import SMILE
from smilereel.labels.dataset import Dataset
from smilereel.labels.values import TRAIN, VALIDATION
from smilereel.training.challenger import FEWEST_FACES, fit_smile, starter_for
from smilereel.training.evaluate import labelled, predict_part
from smilereel.training.targets import resampled_means

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FEWEST_JUDGED = 20
WORTHWHILE = 0.01  # of a stage


@dataclass(frozen=True)
class LearningCurve:
    points: pd.DataFrame  # `labels` trained on, and `mae` on the validation faces; 0 is the starter
    advice: str


def learning_curve(dataset: Dataset, settings: TrainSettings) -> LearningCurve:
    """Train on growing shares of the training groups, and judge each on the validation faces."""
    train = labelled(dataset.split(TRAIN), SMILE)
    judged = labelled(dataset.split(VALIDATION), SMILE)
    if len(train) < 2 * FEWEST_FACES or len(judged) < FEWEST_JUDGED:
        advice = (
            f"A learning curve needs {2 * FEWEST_FACES} graded training faces and {FEWEST_JUDGED} "
            f"validation faces, and there are {len(train)} and {len(judged)}. Add more labels."
        )
        return LearningCurve(pd.DataFrame(columns=["labels", "mae"]), advice)

    truth = judged.labels(SMILE)[:, 0]
    starter = starter_for(settings)
    errors = {0: np.abs(predict_part(starter, judged, SMILE)[SMILE] - truth)}
    # People arrive whole, as they do when a team labels one more video.
    places = np.random.default_rng(0).permutation(train.groups.max() + 1)[train.groups]
    order = np.argsort(places, kind="stable")
    for count in (round(share * len(train)) for share in SHARES):
        if count >= FEWEST_FACES:
            model = fit_smile(train[order[:count]], settings, starter).bundle
            errors[count] = np.abs(predict_part(model, judged, SMILE)[SMILE] - truth)
    points = pd.DataFrame({"labels": list(errors), "mae": [e.mean() for e in errors.values()]})
    return LearningCurve(points.round(3), _advice(errors, judged, settings))


def _advice(errors: dict[int, Floats], judged: Dataset, settings: TrainSettings) -> str:
    *_, half, full = errors
    gain = errors[half] - errors[full]
    step = f"Going from {half:,} to {full:,} labels"
    if gain.mean() >= WORTHWHILE:
        sure = np.mean(resampled_means(gain, judged.groups) > 0) >= 0.9
        outlook = "are likely to help" if sure else "may help, though that could be chance"
        return f"{step} cut the error by {gain.mean():.2f}, so more labels {outlook}."
    advice = f"{step} gained nothing, so a few more of the same kind are unlikely to help."
    if full < settings.tune_from:
        return (
            f"{advice} From {settings.tune_from} training faces the reader itself can be tuned, "
            "which helps with faces that it gets wrong."
        )
    return f"{advice} Label faces that the model gets wrong, and check the probable mistakes."
