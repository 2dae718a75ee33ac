"""Paper 2's experiment: pixels or LBP, of the SAPP or the CAPP, for action units and emotions."""

from collections.abc import Iterator

import numpy as np

from smilereel.arrays import Floats
from smilereel.config.train import FOUR_WAYS
from smilereel.errors import SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS
from smilereel.features.describe import Describer
from smilereel.labels.dataset import Dataset
from smilereel.training.evaluate import action_unit_metrics, emotion_confusion
from smilereel.training.folds import FOLDS, Folds, grouped_folds
from smilereel.training.paper_tables import ActionUnitTable, EmotionTable, FourWays
from smilereel.training.svm import MOST_FACES, Gram, best_threshold
from smilereel.training.targets import Predictions


def four_ways(dataset: Dataset, c: float) -> FourWays:
    """Every face is predicted by SVMs that never saw its subject. No model is kept."""
    tables = FourWays()
    dataset = dataset.fitted()
    if len(faces := dataset.having(*ACTION_UNITS).head(MOST_FACES)) >= 2 * FOLDS:
        (protocol, folds), truth = _protocol(faces), faces.labels(*ACTION_UNITS)
        metrics = {
            way: action_unit_metrics(truth, detect_out_of_fold(gram, truth, folds))
            for way, gram in _grams(faces, c)
        }
        tables.action_units = ActionUnitTable(protocol=protocol, faces=len(faces), metrics=metrics)
    if len(faces := dataset.having(EMOTION).head(MOST_FACES)) >= 2 * FOLDS:
        (protocol, folds), truth = _protocol(faces), faces.labels(EMOTION)[:, 0]
        confusion = {
            way: emotion_confusion(truth, _choose_out_of_fold(gram, truth, folds)).tolist()
            for way, gram in _grams(faces, c)
        }
        tables.emotions = EmotionTable(protocol=protocol, faces=len(faces), confusion=confusion)
    if not (tables.action_units or tables.emotions):
        raise SmilereelError(f"This needs {2 * FOLDS} faces with action unit or emotion labels.")
    return tables


def _protocol(faces: Dataset) -> tuple[str, Folds]:
    subjects = faces.table["subject"]
    if subjects.notna().all() and subjects.nunique() > 1:
        return "leave-one-subject-out", grouped_folds(subjects.factorize()[0], subjects.nunique())
    return f"{FOLDS} grouped folds", grouped_folds(faces.groups)


def _grams(faces: Dataset, c: float) -> Iterator[tuple[str, Gram]]:
    describe = Describer(faces.chips("locator"), None)
    return ((way, Gram(describe([way]), c)) for way in FOUR_WAYS)


def detect_out_of_fold(gram: Gram, truth: Floats, folds: Folds) -> Predictions:
    """A fold's threshold comes from the other folds' scores."""
    found: Predictions = {}
    for unit, labels in zip(ACTION_UNITS, truth.T, strict=True):
        present, known = labels == 1, ~np.isnan(labels)
        scores = gram.out_of_fold(present, known, folds)
        found[unit] = np.zeros(len(labels))
        for train, test in folds:
            rows = train[known[train]]
            found[unit][test] = scores[test] >= best_threshold(present[rows], scores[rows])
    return found


def _choose_out_of_fold(gram: Gram, truth: Floats, folds: Folds) -> Predictions:
    everyone, never = np.ones(len(truth), bool), np.full(len(truth), -np.inf)
    return {
        name: gram.out_of_fold(truth == k, everyone, folds) if k in truth else never
        for k, name in enumerate(EMOTIONS)
    }
