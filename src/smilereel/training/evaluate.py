"""A model's figures on a set of labelled faces."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import confusion_matrix, roc_auc_score

from smilereel.arrays import Floats, Ints
from smilereel.expressions import (
    ACTION_UNITS,
    EMOTION,
    EMOTIONS,
    HIDDEN,
    SMILE,
    SMILING,
    STAGES,
    stage_of,
)
from smilereel.faces.found import TOO_HIDDEN
from smilereel.features.describe import Describer
from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import Bundle
from smilereel.models.grader import Z90
from smilereel.training.targets import (
    PRESENT,
    Detection,
    Predictions,
    chosen_emotions,
    resampled_totals,
)

type Metrics = dict[str, float]
FEWEST_TO_RANK = 8
LEAST_EVIDENCE = 2.6  # standard errors of a correlation


def labelled(faces: Dataset, name: str) -> Dataset:
    """Select the faces on which a part can be judged."""
    faces = faces.having(name)
    if name == HIDDEN:  # leaving out those on which the raters were evenly split
        return faces[faces.labels(HIDDEN)[:, 0] != PRESENT]
    return faces.fitted() if name == EMOTION or name in ACTION_UNITS else faces


def describer(bundle: Bundle, faces: Dataset) -> Describer:
    return bundle.describer(faces.chips(bundle.landmarks))


def predict(bundle: Bundle, faces: Dataset) -> Predictions:
    return bundle.predict(faces.chips(bundle.landmarks))


def predict_part(bundle: Bundle, faces: Dataset, name: str) -> Predictions:
    """Predict at least one part's columns, without the cost of all the others."""
    if name in bundle.action_units:
        return bundle.action_units[name].predict(describer(bundle, faces))
    chips = faces.chips(bundle.landmarks)
    return bundle.predict(chips, action_units=False, emotions=name == EMOTION)


def evaluate(bundle: Bundle, faces: Dataset) -> Metrics:
    """Give a model's figures. The smile's have plain names, and the others' a prefix."""
    metrics: Metrics = {}
    for name in bundle.graders:
        if len(graded := faces.having(name)):
            truth = graded.labels(name)[:, 0]
            found = predict_part(bundle, graded, name)
            figures = grade_metrics(truth, found[name], found[f"{name}_std"], graded.groups)
            if name != SMILE:
                figures |= detection_metrics(truth, found[name])
            metrics |= {(k if name == SMILE else f"{name}_{k}"): v for k, v in figures.items()}
    if len(judged := labelled(faces, HIDDEN)):
        chances = predict_part(bundle, judged, HIDDEN)[HIDDEN]
        figures = detection_metrics(judged.labels(HIDDEN)[:, 0], chances, TOO_HIDDEN)
        metrics |= {f"{HIDDEN}_{key}": value for key, value in figures.items()}
    if len(binary := faces.having(SMILING)) and len(np.unique(binary.labels(SMILING))) > 1:
        grades = predict_part(bundle, binary, SMILE)[SMILE]
        metrics["smiling_auc"] = roc_auc_score(binary.labels(SMILING), grades)
    if len(coded := faces.having(*ACTION_UNITS).fitted()):
        metrics |= action_unit_metrics(coded.labels(*ACTION_UNITS), predict(bundle, coded))
    if len(tagged := labelled(faces, EMOTION)):
        found = predict_part(bundle, tagged, EMOTION)
        confusion = emotion_confusion(tagged.labels(EMOTION)[:, 0], found)
        metrics["emotion_accuracy"] = confusion.trace() / confusion.sum()
    return rounded(metrics)


def rank_correlation(first: Floats, second: Floats) -> float:
    """Give Spearman's coefficient, or 0 if either side is constant."""
    if not (np.ptp(first) and np.ptp(second)):
        return 0.0
    return float(np.corrcoef(rankdata(first), rankdata(second))[0, 1])


def follows(labels: Floats, grades: Floats, observations: int) -> bool:
    """Tell whether labels rise with the grades by more than chance. Shuffled labels do not."""
    return bool(rank_correlation(labels, grades) * np.sqrt(observations) > LEAST_EVIDENCE)


def rank_among_smiles(truth: Floats, grades: Floats) -> float | None:
    """Measure how well smiles are put in order, or give None if too few labels can say."""
    smiling = truth >= PRESENT
    if smiling.sum() < FEWEST_TO_RANK or not np.ptp(truth[smiling]):
        return None
    return rank_correlation(truth[smiling], grades[smiling])


def detection_metrics(truth: Floats, grades: Floats, threshold: float | None = None) -> Metrics:
    """Give precision and recall. The threshold defaults to half the usual positive label."""
    present = truth >= PRESENT
    if not present.any():
        return {"positives": 0}
    found = grades >= (threshold or np.median(truth[present]) / 2)
    hits, positives = int((found & present).sum()), int(present.sum())
    return {
        "positives": positives,
        "precision": hits / max(int(found.sum()), 1),
        "recall": hits / positives,
    }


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
    if (ranking := rank_among_smiles(truth, grades)) is not None:
        metrics["rank_correlation"] = ranking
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
    """Give each unit's F1, and their mean weighted by positives as in paper 2's tables."""
    metrics: Metrics = {}
    weighted = 0.0
    for unit, labels in zip(ACTION_UNITS, truth.T, strict=True):
        target = Detection(unit)
        totals = target.tallies(labels, predictions).sum(0)
        metrics[f"{unit}_positives"] = positives = totals[-1]
        if positives:
            metrics[f"{unit}_f1"] = 1 - float(target.error(totals))
            weighted += positives * metrics[f"{unit}_f1"]
    return rounded({"au_f1": weighted / max(int(np.sum(truth >= PRESENT)), 1)} | metrics)


def emotion_confusion(truth: Floats, predictions: Predictions) -> Ints:
    """Counts, with a row for each true emotion."""
    return np.asarray(
        confusion_matrix(truth, chosen_emotions(predictions), labels=range(len(EMOTIONS)))
    )


def rounded(metrics: Metrics) -> Metrics:
    return {name: round(float(value), 4) for name, value in metrics.items()}
