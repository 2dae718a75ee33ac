"""The outcome of paper 2's experiment, laid out as its Tables I and II."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from smilereel.config.train import FOUR_WAYS
from smilereel.expressions import ACTION_UNITS, EMOTIONS

type Metrics = dict[str, float]
FILE_NAME = "four_ways.json"


class Table(BaseModel):
    protocol: str
    faces: int


class ActionUnitTable(Table):
    metrics: dict[str, Metrics]  # by descriptor


class EmotionTable(Table):
    confusion: dict[str, list[list[int]]]  # by descriptor; rows are true emotions


class FourWays(BaseModel):
    action_units: ActionUnitTable | None = None  # the paper's Table I
    emotions: EmotionTable | None = None  # its Table II

    def headlines(self) -> dict[str, Metrics]:
        units, emotions = self.action_units, self.emotions
        figures: dict[str, Metrics] = {
            way: dict(units.metrics[way]) if units else {} for way in FOUR_WAYS
        }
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
