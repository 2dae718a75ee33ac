"""Compare a challenger with the starter and with paper 1's baselines."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.expressions import SMILE
from smilereel.labels.dataset import Dataset
from smilereel.labels.values import TEST, TRAIN, VALIDATION
from smilereel.models.adaptation import AdaptedGrader
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.training.baselines import fit_baselines
from smilereel.training.challenger import FEWEST_FACES, smile_labels
from smilereel.training.evaluate import Metrics, describer, evaluate, grade_metrics, predict_part

JUDGED = (VALIDATION, TEST)


@dataclass(frozen=True)
class Comparison:
    metrics: dict[str, dict[str, Metrics]]  # by model, then by split
    params: dict[str, dict[str, float]]  # by model
    predictions: pd.DataFrame  # model, split, smile, predicted, std


def compare(bundle: Bundle, dataset: Dataset, with_rivals: bool) -> Comparison:
    starter = Bundle.load(STARTERS["starter"])
    sides = {side: faces for side in JUDGED if len(faces := dataset.split(side))}
    graded = {side: faces for side in JUDGED if len(faces := dataset.split(side).having(SMILE))}
    metrics = {}
    guesses = {}
    for name, model in (("gp", bundle), ("starter", starter)):
        metrics[name] = {side: evaluate(model, faces) for side, faces in sides.items()}
        for side, faces in graded.items():
            found = predict_part(model, faces, SMILE)
            guesses[name, side] = found[SMILE], found[f"{SMILE}_std"]

    grader = bundle.graders[SMILE]
    gp = grader.gp
    params = {"gp": {"signal": gp.signal, "noise": gp.noise, "support": len(gp.support)}}

    def inputs(faces: Dataset) -> Floats:
        """Give the GP's inputs, and the starter's grade too if the GP had the benefit of it."""
        describe = describer(bundle, faces)
        features = describe(grader.descriptors)
        features = grader.projection(features) if grader.projection else features
        if not isinstance(grader, AdaptedGrader):
            return features
        return np.column_stack([features, starter.graders[SMILE].predict(describe)[0]])

    train, grades = smile_labels(dataset.split(TRAIN), starter)
    if with_rivals and len(train) >= FEWEST_FACES and grades.std():
        judged = {side: inputs(faces) for side, faces in graded.items()}
        linked = grader.link is not None
        for name, baseline in fit_baselines(inputs(train), grades, train.groups, linked).items():
            params[name] = baseline.params
            metrics[name] = {}
            for side, faces in graded.items():
                guesses[name, side] = guess = baseline.predict(judged[side])
                metrics[name][side] = grade_metrics(faces.labels(SMILE)[:, 0], *guess, faces.groups)

    rows = [
        (name, side, *values)
        for (name, side), guess in guesses.items()
        for values in zip(graded[side].labels(SMILE)[:, 0], *guess, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["model", "split", SMILE, "predicted", "std"]).round(3)
    return Comparison(metrics, params, table)
