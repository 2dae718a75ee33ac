"""Fit the SVMs: a detector for each action unit, and a forced choice between emotions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve
from sklearn.svm import SVC

from smilereel.arrays import Bools, Floats, Ints
from smilereel.config.train import Descriptor, SvmSettings
from smilereel.expressions import EMOTIONS
from smilereel.features.describe import Describer
from smilereel.models.svm import LinearSvm
from smilereel.training.folds import Folds, grouped_folds

MOST_FACES = 5000  # the Gram matrix grows with the square
FEWEST_EXAMPLES = 5  # of a class, and of its absence
INERTIA = 0.1  # the penalty on moving an emotion's weights


@dataclass
class Gram:
    """Some faces' inner products, computed once for every fold and every class."""

    features: Floats
    c: float
    matrix: Floats = field(init=False)

    def __post_init__(self) -> None:
        centred = self.features - self.features.mean(0)
        self.scale = 1 / max(float(np.square(centred).sum(1).mean()), 1e-9)  # so one C suits all
        self.matrix = (centred @ centred.T).astype(float) * self.scale

    def solve(self, rows: Ints, present: Bools) -> tuple[Ints, Floats, float]:
        """Eq. 4 on some rows: the support vectors, their coefficients and the bias."""
        if len(np.unique(present[rows])) < 2:
            return rows[:0], np.empty(0), 1.0 if present[rows].all() and len(rows) else -1.0
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svm = SVC(C=self.c, kernel="precomputed", class_weight="balanced", tol=0.01)
            svm.fit(self.matrix[rows].take(rows, axis=1), present[rows])
        return rows[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0])

    def out_of_fold(self, present: Bools, known: Bools, folds: Folds) -> Floats:
        scores = np.zeros(len(present))
        for train, test in folds:
            support, alphas, bias = self.solve(train[known[train]], present)
            scores[test] = self.matrix[np.ix_(test, support)] @ alphas + bias
        return scores

    def hyperplane(self, present: Bools, known: Bools) -> tuple[Floats, float]:
        support, alphas, bias = self.solve(np.flatnonzero(known), present)
        weights = self.scale * alphas @ self.features[support]  # the coefficients sum to zero
        return weights, bias - float(self.features.mean(0) @ weights)


def best_threshold(present: Bools, scores: Floats) -> float:
    """Where F1 peaks on the precision-recall curve (paper 2, Figure 4)."""
    if not present.any():
        return float("inf")
    precision, recall, thresholds = precision_recall_curve(present, scores)
    best = int(np.argmax((precision * recall / np.maximum(precision + recall, 1e-9))[:-1]))
    return float(thresholds[max(best - 1, 0) : best + 1].mean())


def fit_action_units(
    describe: Describer,
    labels: dict[str, Floats],
    groups: Ints,
    settings: SvmSettings,
    priors: dict[str, LinearSvm] | None = None,
    unseen: Bools | None = None,
) -> dict[str, LinearSvm]:
    """A prior's detector stays unless a new one validates clearly better, on `unseen` faces."""
    folds = grouped_folds(groups)
    unseen = np.ones(len(groups), bool) if unseen is None else unseen
    usable = {
        unit: (values == 1, ~np.isnan(values))
        for unit, values in labels.items()
        if min((values == 1).sum(), (values == 0).sum()) >= FEWEST_EXAMPLES
    }
    candidates: dict[str, list[tuple[LinearSvm, Floats]]] = {
        unit: [(priors[unit], priors[unit].scores(describe)[:, 0])] if priors else []
        for unit in usable
    }
    for descriptor in settings.descriptors if usable else ():
        gram = Gram(describe([descriptor]), settings.c)
        for unit, (present, known) in usable.items():
            scores = gram.out_of_fold(present, known, folds)
            threshold = best_threshold(present[known], scores[known])
            slope = max(
                LogisticRegression().fit(scores[known, None], present[known]).coef_.item(), 1
            )
            weights, bias = gram.hyperplane(present, known)
            svm = _svm(
                [unit], descriptor, slope * weights[:, None], slope * np.r_[bias - threshold]
            )
            candidates[unit].append((svm, slope * (scores - threshold)))

    chosen = {}
    for unit, (present, known) in usable.items():
        truth, judged = present[known & unseen], known & unseen
        merits = [_detection_merit(truth, scores[judged]) for _, scores in candidates[unit]]
        chosen[unit] = candidates[unit][_clearly_best(merits, int(truth.sum()))][0]
    return chosen


def fit_emotions(
    describe: Describer,
    labels: Ints,
    groups: Ints,
    settings: SvmSettings,
    prior: LinearSvm | None = None,
    unseen: Bools | None = None,
) -> LinearSvm | None:
    """One SVM per emotion against the rest. None, or the prior, if there are too few labels."""
    classes = np.flatnonzero(np.bincount(labels) >= FEWEST_EXAMPLES)
    if len(classes) < 2:
        return prior
    folds, known = grouped_folds(groups, 3), np.isin(labels, classes)
    unseen = np.ones(len(groups), bool) if unseen is None else unseen
    candidates: list[tuple[LinearSvm, Ints]] = []
    if prior:
        numbers = np.array([EMOTIONS.index(name) for name in prior.classes])
        candidates.append((prior, numbers[prior.scores(describe).argmax(1)]))
    # New SVMs would know only the labelled emotions, so if some are missing the prior is adjusted.
    partial = prior is not None and not {EMOTIONS[k] for k in classes} >= set(prior.classes)
    if prior and partial:
        candidates.append(_adjusted(prior, describe, labels, folds))
    for descriptor in () if partial else settings.descriptors:
        gram = Gram(describe([descriptor]), settings.c)
        scores = np.stack([gram.out_of_fold(labels == k, known, folds) for k in classes], axis=1)
        mixing, offsets = _calibration(scores[known & unseen], labels[known & unseen])
        weights, biases = zip(*(gram.hyperplane(labels == k, known) for k in classes), strict=True)
        names = [EMOTIONS[k] for k in classes]
        svm = _svm(names, descriptor, np.transpose(weights) @ mixing, biases @ mixing + offsets)
        candidates.append((svm, classes[(scores @ mixing + offsets).argmax(1)]))
    accuracies = [float(np.mean(guess[unseen] == labels[unseen])) for _, guess in candidates]
    return candidates[_clearly_best(accuracies, int(unseen.sum()))][0]


def _adjusted(
    prior: LinearSvm, describe: Describer, labels: Ints, folds: Folds
) -> tuple[LinearSvm, Ints]:
    """Move the labelled emotions' weights as little as fits the labels, and leave the others'."""
    numbers = np.array([EMOTIONS.index(name) for name in prior.classes])
    features = describe([prior.descriptor]).astype(float)
    log_odds = prior.scores(describe)
    truth = np.asarray(labels[:, None] == numbers, float)
    movable = truth.sum(0) >= FEWEST_EXAMPLES
    shape = features.shape[1], len(numbers)

    def fit(rows: Ints) -> Floats:
        def loss(flat: Floats) -> tuple[float, Floats]:
            change = flat.reshape(shape)
            logs = log_softmax(log_odds[rows] + features[rows] @ change, axis=1)
            value = -np.sum(truth[rows] * logs) + INERTIA * flat @ flat / 2
            gradient = features[rows].T @ (np.exp(logs) - truth[rows]) + INERTIA * change
            return value, (gradient * movable).ravel()

        found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B")
        return np.asarray(found.x.reshape(shape))

    guesses = np.empty(len(labels), int)
    for train, test in folds:
        guesses[test] = numbers[(log_odds[test] + features[test] @ fit(train)).argmax(1)]
    weights = prior.weights + fit(np.arange(len(labels)))
    return _svm(prior.classes, prior.descriptor, weights, prior.biases), guesses


def _svm(
    classes: Sequence[str], descriptor: Descriptor, weights: Floats, biases: Floats
) -> LinearSvm:
    weights, biases = weights.astype(np.float32), biases.astype(np.float32)
    return LinearSvm(classes=tuple(classes), descriptor=descriptor, weights=weights, biases=biases)


def _detection_merit(present: Bools, scores: Floats) -> float:
    """F1 judges the threshold; average precision steadies it when positives are few."""
    if not present.any():
        return 0
    f1 = 2 * (present & (scores >= 0)).sum() / (present.sum() + (scores >= 0).sum())
    return float(f1 + average_precision_score(present, scores)) / 2


def _clearly_best(merits: list[float], examples: int) -> int:
    """The first candidate, unless another beats it by more than chance would."""
    best = int(np.argmax(merits))
    return best if merits[best] - merits[0] > 0.5 / np.sqrt(max(examples, 1)) else 0


def _calibration(scores: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """A linear map from separately trained SVMs' scores to log odds that can be compared.

    Rare emotions count for more than their share, as otherwise they would never be chosen.
    """
    counts = np.bincount(labels)
    weights = (counts.max() / counts[labels]) ** 0.4
    logistic = LogisticRegression(max_iter=500).fit(scores, labels, weights)
    mixing, offsets = logistic.coef_.T, logistic.intercept_
    if len(logistic.classes_) == 2:  # scikit-learn then gives only the second class's odds
        return np.c_[np.zeros(2), mixing], np.r_[0, offsets]
    return mixing, offsets
