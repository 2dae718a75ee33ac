"""Merge several raters' labels of a face, and measure how well they agree."""

from itertools import combinations

import numpy as np
import pandas as pd
from pydantic import BaseModel

from smilereel.expressions import ACTION_UNITS, EMOTION, HIDDEN, SMILE

MOST_PAIRS = 200
CLASSES = (EMOTION, *ACTION_UNITS)


class Agreement(BaseModel):
    target: str
    raters: tuple[str, str]
    faces: int
    exact: float
    kappa: float | None  # Cohen's, with quadratic weights for grades


def with_implied(ratings: pd.DataFrame) -> pd.DataFrame:
    """If anyone says which faces cannot be judged, add that each graded face could be."""
    if not (ratings["target"] == HIDDEN).any():
        return ratings
    is_stated = (ratings["target"] == HIDDEN).groupby([ratings["face"], ratings["place"]])
    graded = ratings[(ratings["target"] == SMILE) & ~is_stated.transform("any")]
    return (
        pd.concat([ratings, graded.assign(target=HIDDEN, value=0.0)])
        .sort_index(kind="stable")
        .reset_index(drop=True)
    )


def merge(ratings: pd.DataFrame) -> pd.DataFrame:
    """A row per face and a column per target: the mean grade, or the majority's class."""
    each = _one_per_rater(ratings)
    grades = each[~each["target"].isin(CLASSES)]
    undisputed = _leading(each).drop_duplicates(["face", "target"], keep=False)  # a tie is no label
    merged = pd.concat([grades, undisputed]).groupby(["face", "target"])["value"].mean()
    return merged.unstack("target")


def tied(ratings: pd.DataFrame) -> pd.DataFrame:
    """Select the ratings of classes for which no answer has most votes."""
    each = _one_per_rater(ratings)
    leading = _leading(each)
    ties = leading.loc[leading.duplicated(["face", "target"]), ["face", "target"]]
    return each.merge(ties.drop_duplicates())


def _leading(ratings: pd.DataFrame) -> pd.DataFrame:
    classes = ratings[ratings["target"].isin(CLASSES)]
    votes = classes.groupby(["face", "target", "value"]).size().rename("n").reset_index()
    return votes[votes["n"] == votes.groupby(["face", "target"])["n"].transform("max")]


def agreement(ratings: pd.DataFrame) -> list[Agreement]:
    found = []
    for target, rows in _one_per_rater(ratings).groupby("target"):
        shared = rows[rows.duplicated("face", keep=False)]
        table = shared.pivot(index="face", columns="rater", values="value")
        pairs = [(pair, table[list(pair)].dropna()) for pair in combinations(table, 2)]
        for pair, both in sorted(pairs, key=lambda pair: -len(pair[1]))[:MOST_PAIRS]:
            if len(both):
                first, second = both.to_numpy().T
                kappa = _kappa(first, second, graded=target != EMOTION)
                exact = float(np.mean(first == second))
                found.append(
                    Agreement(target=target, raters=pair, faces=len(both), exact=exact, kappa=kappa)
                )
    return sorted(found, key=lambda pair: pair.target in ACTION_UNITS)


def _kappa(first: np.ndarray, second: np.ndarray, graded: bool) -> float | None:
    """1 - disagreement / disagreement by chance. Grades need not be whole numbers."""
    if graded:
        observed = np.mean((first - second) ** 2)
        chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    else:
        observed = np.mean(first != second)
        chance = 1 - sum(np.mean(first == c) * np.mean(second == c) for c in np.unique(first))
    return float(1 - observed / chance) if chance else None


def _one_per_rater(ratings: pd.DataFrame) -> pd.DataFrame:
    """A repeated row counts once; of a rater's two opinions, the later holds."""
    return ratings.drop_duplicates(["face", "target", "rater"], keep="last")
