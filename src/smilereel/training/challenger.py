"""Train a model on a team's faces, and compare it with the starter and paper 1's rivals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.config.train import TrainSettings
from smilereel.expressions import ACTION_UNITS, EMOTION, SMILE, SMILING
from smilereel.features.describe import Describer
from smilereel.labels.dataset import Dataset
from smilereel.labels.values import TEST, TRAIN, VALIDATION
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.models.grader import gp_inputs
from smilereel.training.baselines import fit_baselines
from smilereel.training.evaluate import Metrics, evaluate, grade_metrics, predict
from smilereel.training.grader import fit_grader
from smilereel.training.svm import MOST_FACES, fit_action_units, fit_emotions

FEWEST_FACES = 10
JUDGED = (VALIDATION, TEST)


@dataclass(frozen=True)
class Comparison:
    metrics: dict[str, dict[str, Metrics]]  # by model, then by split
    params: dict[str, dict[str, float]]  # by model
    predictions: pd.DataFrame  # model, split, smile, predicted, std


def why_untrainable(dataset: Dataset, expressions: tuple[str, ...]) -> str | None:
    train = dataset.split(TRAIN)
    kinds = [(SMILE, SMILING), (EMOTION,), ACTION_UNITS, *((name,) for name in expressions)]
    most = max(len(train.having(*kind)) for kind in kinds)
    if most >= FEWEST_FACES:
        return None
    return (
        f"Training needs {FEWEST_FACES} labelled faces on the training side, and there are {most}."
    )


def fit_challenger(
    dataset: Dataset, settings: TrainSettings, expressions: tuple[str, ...]
) -> Bundle:
    """Whatever the team has too few labels for is the starter's, unchanged."""
    base = Bundle.load(STARTERS["paper" if settings.preset == "paper" else "starter"])
    train, builds_on = dataset.split(TRAIN), settings.prior == "starter"

    graders = dict(base.graders)
    for name in (SMILE, *expressions):
        faces, grades = _graded(train, name)
        if len(faces) >= FEWEST_FACES:
            prior = base.graders.get(name) if builds_on else None
            graders[name] = fit_grader(
                _describer(base, faces), grades, faces.groups, settings.grader, prior
            )
    parts: dict[str, object] = {"graders": graders}

    if len(faces := train.having(*ACTION_UNITS).head(MOST_FACES)) >= FEWEST_FACES:
        labels = dict(zip(ACTION_UNITS, faces.labels(*ACTION_UNITS).T, strict=True))
        priors = base.action_units if builds_on else None
        fitted = fit_action_units(
            _describer(base, faces), labels, faces.groups, settings.svm, priors
        )
        parts["action_units"] = base.action_units | fitted
    if len(faces := train.having(EMOTION).head(MOST_FACES)) >= FEWEST_FACES:
        classes, svm = faces.labels(EMOTION)[:, 0].astype(int), base.emotions if builds_on else None
        svm = fit_emotions(_describer(base, faces), classes, faces.groups, settings.svm, svm)
        parts["emotions"] = svm or base.emotions
    return base.model_copy(update=parts)


def compare(bundle: Bundle, dataset: Dataset, with_rivals: bool) -> Comparison:
    sides = {side: faces for side in JUDGED if len(faces := dataset.split(side))}
    graded = {
        side: faces.having(SMILE) for side, faces in sides.items() if len(faces.having(SMILE))
    }
    metrics, guesses = {}, {}
    for name, model in (("gp", bundle), ("starter", Bundle.load(STARTERS["starter"]))):
        metrics[name] = {side: evaluate(model, faces) for side, faces in sides.items()}
        for side, faces in graded.items():
            found = predict(model, faces)
            guesses[name, side] = found[SMILE], found[f"{SMILE}_std"]

    grader = bundle.graders[SMILE]
    params = {
        "gp": {
            "signal": grader.gp.signal,
            "noise": grader.gp.noise,
            "support": len(grader.gp.support),
        }
    }

    def inputs(faces: Dataset) -> Floats:
        describe = _describer(bundle, faces)
        return gp_inputs(describe, grader.descriptors, grader.projection, grader.prior)[0]

    train, grades = _graded(dataset.split(TRAIN), SMILE)
    if with_rivals and len(train) >= FEWEST_FACES and grades.std():
        judged = {side: inputs(faces) for side, faces in graded.items()}
        for name, rival in fit_baselines(inputs(train), grades, train.groups).items():
            params[name], metrics[name] = rival.params, {}
            for side, faces in graded.items():
                guesses[name, side] = guess = rival.predict(judged[side])
                metrics[name][side] = grade_metrics(faces.labels(SMILE)[:, 0], *guess, faces.groups)

    rows = [
        (name, side, *values)
        for (name, side), guess in guesses.items()
        for values in zip(graded[side].labels(SMILE)[:, 0], *guess, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["model", "split", SMILE, "predicted", "std"]).round(3)
    return Comparison(metrics, params, table)


def _graded(faces: Dataset, name: str) -> tuple[Dataset, Floats]:
    """A face known only to be smiling takes the starter's grade, floored at 1."""
    faces = faces.having(name, SMILING) if name == SMILE else faces.having(name)
    grades = faces.labels(name)[:, 0].copy()
    if (ungraded := np.isnan(grades)).any():
        starter = Bundle.load(STARTERS["starter"])
        grades[ungraded] = np.maximum(predict(starter, faces[ungraded])[SMILE], 1)
    return faces, grades


def _describer(bundle: Bundle, faces: Dataset) -> Describer:
    return bundle.describer(faces.chips(bundle.landmarks))
