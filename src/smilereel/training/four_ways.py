"""Paper 2's experiment: pixels or LBP, of the SAPP or the CAPP, for action units and emotions."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from smilereel.arrays import Floats, Ints
from smilereel.errors import SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTION, EMOTIONS
from smilereel.features.describe import Describer
from smilereel.labels.dataset import Dataset
from smilereel.params import FOUR_WAYS
from smilereel.training.evaluate import Metrics, action_unit_metrics, emotion_confusion
from smilereel.training.folds import FOLDS, Folds, grouped_folds
from smilereel.training.svm import MOST_FACES, Gram, best_threshold
from smilereel.training.targets import Predictions

FILE_NAME = "four_ways.json"


class Table(BaseModel):
    protocol: str
    faces: int

    @classmethod
    def protocol_of(cls, faces: Dataset) -> tuple[Self, Folds]:
        """Leave one subject out where every face has a subject; otherwise grouped folds."""
        subjects = faces.table["subject"]
        if subjects.notna().all() and subjects.nunique() > 1:
            numbers = subjects.factorize()[0]
            protocol, folds = "leave-one-subject-out", grouped_folds(numbers, subjects.nunique())
        else:
            protocol, folds = f"{FOLDS} grouped folds", grouped_folds(faces.groups)
        return cls(protocol=protocol, faces=len(faces)), folds


class ActionUnitTable(Table):
    metrics: dict[str, Metrics] = {}  # by descriptor


class EmotionTable(Table):
    confusion: dict[str, list[list[int]]] = {}  # by descriptor; rows are true emotions


class FourWays(BaseModel):
    action_units: ActionUnitTable | None = None  # the paper's Table I
    emotions: EmotionTable | None = None  # its Table II

    def headlines(self) -> dict[str, Metrics]:
        units, emotions = self.action_units, self.emotions
        figures = {way: dict(units.metrics[way]) if units else {} for way in FOUR_WAYS}
        for way, counts in emotions.confusion.items() if emotions else ():
            figures[way]["emotion_accuracy"] = float(np.trace(counts) / np.sum(counts))
        return figures

    def titled(self) -> dict[str, pd.DataFrame]:
        """The tables laid out as in the paper."""
        tables, figures = {}, pd.DataFrame(self.headlines()).rename(columns=_printed)
        if units := self.action_units:
            table = figures.reindex([*(f"{unit}_f1" for unit in ACTION_UNITS), "au_f1"]).round(2)
            positives = [int(figures.iloc[:, 0][f"{unit}_positives"]) for unit in ACTION_UNITS]
            table.insert(0, "N", [*positives, sum(positives)])
            title = f"Table I: F1 by action unit, {units.faces} faces, {units.protocol}"
            tables[title] = table.set_axis([*ACTION_UNITS, "weighted mean"])
        if emotions := self.emotions:
            counts = pd.DataFrame(emotions.confusion[FOUR_WAYS[0]], EMOTIONS, EMOTIONS)
            present = counts.index[counts.sum(axis=1) > 0]
            percent = 100 * counts.div(counts.sum(axis=1), axis=0).loc[present, present]
            title = f"Table II: emotions by PIX-CAPP, % of each true row, {emotions.faces} faces"
            tables[f"{title}, {emotions.protocol}"] = percent.round(1)
            tables["Emotion accuracy"] = (
                figures.loc[["emotion_accuracy"]].round(3).set_axis(["accuracy"])
            )
        return tables


def _printed(way: str) -> str:
    return way.upper().replace("_", "-")


def four_ways(dataset: Dataset, c: float) -> FourWays:
    """Every face is predicted by SVMs that never saw its subject. No model is kept."""
    tables = FourWays()
    if len(faces := dataset.having(*ACTION_UNITS).head(MOST_FACES)) >= 2 * FOLDS:
        tables.action_units, folds = ActionUnitTable.protocol_of(faces)
        describe, truth = Describer(faces.chips("locator"), None), faces.labels(*ACTION_UNITS)
        for way in FOUR_WAYS:
            found = detect_out_of_fold(Gram(describe([way]), c), truth, folds)
            tables.action_units.metrics[way] = action_unit_metrics(truth, found)
    if len(faces := dataset.having(EMOTION).head(MOST_FACES)) >= 2 * FOLDS:
        tables.emotions, folds = EmotionTable.protocol_of(faces)
        describe, truth = Describer(faces.chips("locator"), None), faces.labels(EMOTION)[:, 0]
        for way in FOUR_WAYS:
            found = _choose_out_of_fold(Gram(describe([way]), c), truth, folds)
            tables.emotions.confusion[way] = emotion_confusion(truth, found).tolist()
    if not (tables.action_units or tables.emotions):
        raise SmilereelError(f"This needs {2 * FOLDS} faces with action unit or emotion labels.")
    return tables


def detect_out_of_fold(gram: Gram, truth: Floats, folds: Folds) -> Predictions:
    """A fold's threshold comes from the other folds' scores."""
    found = {}
    for unit, labels in zip(ACTION_UNITS, truth.T, strict=True):
        present, known = labels == 1, ~np.isnan(labels)
        scores = gram.out_of_fold(present, known, folds)
        found[unit] = np.zeros(len(labels))
        for train, test in folds:
            rows = train[known[train]]
            found[unit][test] = scores[test] >= best_threshold(present[rows], scores[rows])
    return found


def _choose_out_of_fold(gram: Gram, truth: Ints, folds: Folds) -> Predictions:
    everyone, never = np.ones(len(truth), bool), np.full(len(truth), -np.inf)
    return {
        name: gram.out_of_fold(truth == k, everyone, folds) if k in truth else never
        for k, name in enumerate(EMOTIONS)
    }
