"""A model's figures on a set of labelled faces."""

import numpy as np
from sklearn.metrics import confusion_matrix, roc_auc_score

from smilereel.arrays import Floats, Ints
from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS, SMILE, SMILING, STAGES, stage_of
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.models.grader import Z90
from smilereel.training.targets import (
    ActionUnits,
    Emotions,
    Graded,
    Predictions,
    Target,
    chosen_emotions,
    resampled_totals,
)

Metrics = dict[str, float]


def targets_of(bundle: Bundle) -> list[Target]:
    return [*map(Graded, bundle.graders), ActionUnits(), Emotions()]


def predict(bundle: Bundle, faces: Dataset) -> Predictions:
    return bundle.predict(faces.chips(bundle.landmarks))


def evaluate(bundle: Bundle, faces: Dataset) -> Metrics:
    """The smile's figures have plain names, and the others' a prefix."""
    metrics: Metrics = {}
    for name in bundle.graders:
        if len(graded := faces.having(name)):
            found = predict(bundle, graded)
            figures = grade_metrics(
                graded.labels(name)[:, 0], found[name], found[f"{name}_std"], graded.groups
            )
            metrics |= {(k if name == SMILE else f"{name}_{k}"): v for k, v in figures.items()}
    if len(binary := faces.having(SMILING)) and len(np.unique(binary.labels(SMILING))) > 1:
        metrics["smiling_auc"] = roc_auc_score(
            binary.labels(SMILING), predict(bundle, binary)[SMILE]
        )
    if len(coded := faces.having(*ACTION_UNITS)):
        metrics |= action_unit_metrics(coded.labels(*ACTION_UNITS), predict(bundle, coded))
    if len(tagged := faces.having(EMOTION)):
        confusion = emotion_confusion(tagged.labels(EMOTION)[:, 0], predict(bundle, tagged))
        metrics["emotion_accuracy"] = confusion.trace() / confusion.sum()
    return rounded(metrics)


def grade_metrics(truth: Floats, grades: Floats, stds: Floats, groups: Ints) -> Metrics:
    errors = np.abs(grades - truth)
    metrics = {
        "faces": len(truth),
        "mae": errors.mean(),
        "usual_error": np.quantile(errors, 0.75),
        "rmse": np.sqrt(np.mean(errors**2)),
        "coverage": np.mean(errors <= Z90 * stds),
        "interval_width": 2 * Z90 * stds.mean(),
    }
    if truth.std() > 1e-9 and grades.std() > 1e-9:
        metrics["correlation"] = np.corrcoef(truth, grades)[0, 1]
    count, absolute, squared = resampled_totals(
        np.c_[np.ones(len(truth)), errors, errors**2], groups
    ).T
    for name, draws in (("mae", absolute / count), ("rmse", np.sqrt(squared / count))):
        metrics[f"{name}_low"], metrics[f"{name}_high"] = np.quantile(draws, [0.025, 0.975])
    for stage in range(len(STAGES)):
        if (rows := stage_of(truth) == stage).any():
            metrics[f"mae_stage_{stage}"] = errors[rows].mean()
    return rounded(metrics)


def action_unit_metrics(truth: Floats, predictions: Predictions) -> Metrics:
    target = ActionUnits()
    totals = target.tallies(truth, predictions).sum(0)
    metrics = {"au_f1": 1 - float(target.error(totals))}
    for unit, f1, positives in zip(ACTION_UNITS, *target.f1(totals), strict=True):
        metrics |= {f"{unit}_positives": positives} | ({f"{unit}_f1": f1} if positives else {})
    return rounded(metrics)


def emotion_confusion(truth: Floats, predictions: Predictions) -> Ints:
    """Counts, with a row for each true emotion."""
    return np.asarray(
        confusion_matrix(truth, chosen_emotions(predictions), labels=range(len(EMOTIONS)))
    )


def rounded(metrics: Metrics) -> Metrics:
    return {name: round(float(value), 4) for name, value in metrics.items()}
