"""Simulated teams, each with a scale of its own, put through the real training and gate."""

import numpy as np
import pandas as pd

from benchmarks.loop_draws import draw, ingested, test_rows
from smilereel.config.train import GateSettings, TrainSettings
from smilereel.labels.dataset import Dataset
from smilereel.training.challenger import fit_challenger, starter_for
from smilereel.training.evaluate import describer, rank_among_smiles
from smilereel.training.gate import judge

SIZES = (60, 150, 400)
DRAWS = 20
TEAMS = {
    "Stricter": lambda grades, rng: np.maximum(grades - 1, 0),
    "Looser": lambda grades, rng: np.minimum(grades + 1, 5),
    "Noisy": lambda grades, rng: (grades + rng.normal(0, 0.7, len(grades))).round().clip(0, 5),
    "OMI": lambda grades, rng: grades,
    "Shuffled": lambda grades, rng: rng.permutation(grades),
}


def pools():
    """The faces for each team. The starter has seen none of them."""
    graded = pd.concat([test_rows("genki/smiles.csv"), test_rows("candid/events.parquet")])
    rated = test_rows("omi/ratings.csv")
    photos = ingested(graded.dropna(subset="smile").drop(columns="hidden"))
    omi = ingested(rated.assign(smile=rated["happy"] / 20), "ingest: {scales: {team: 0-5}}")
    return {team: omi if team == "OMI" else photos for team in TEAMS}


def trial(pool, describe, starter, team, size, seed):
    """Train and judge on one draw, and then measure on all the faces that it left out."""
    rng = np.random.default_rng([size, seed])
    truth = TEAMS[team](pool.labels("smile")[:, 0], rng)
    labelled, rest = draw(Dataset(pool.table.assign(smile=truth)), size, rng)
    challenger = fit_challenger(labelled, TrainSettings(), (), starter).bundle
    verdict = judge(challenger, starter, labelled.split("validation"), GateSettings(), 0.2)
    old, new = (model.graders["smile"].predict(describe) for model in (starter, challenger))
    truth = truth[rest]
    return {
        "starter": np.abs(old[0][rest] - truth).mean(),
        "less one": np.abs(np.maximum(old[0][rest] - 1, 0) - truth).mean(),
        "challenger": np.abs(new[0][rest] - truth).mean(),
        "coverage": np.mean(np.abs(new[0][rest] - truth) <= 1.645 * new[1][rest]),
        "ranking": rank_among_smiles(truth, new[0][rest]) - rank_among_smiles(truth, old[0][rest]),
        "promoted": verdict.won,
        "reason": verdict.reason,
    }


def trials(teams=TEAMS, sizes=SIZES, seeds=range(DRAWS)):
    starter = starter_for(TrainSettings())
    faces = pools()
    described = {pool: describer(starter, pool) for pool in faces.values()}
    return pd.DataFrame(
        {"team": team, "size": size}
        | trial(faces[team], described[faces[team]], starter, team, size, seed)
        for team in teams
        for size in sizes
        for seed in seeds
    )


def tables(results=None):
    results = trials() if results is None else results
    results = results.assign(change=results["challenger"] - results["starter"])
    rows = [(
        "Team", "Labels", "Starter's MAE", "Challenger's", "In its 90% interval", "Promoted",
        "Worst promoted: change in MAE", "in rank correlation",
    )]  # fmt: skip
    for (team, size), draws in results.groupby(["team", "size"], sort=False):
        promoted = draws[draws["promoted"]]
        worst = (promoted["change"].max(), promoted["ranking"].min())
        rows.append((
            team,
            size,
            f"{draws['starter'].mean():.2f}",
            f"{draws['challenger'].mean():.2f}",
            f"{draws['coverage'].mean():.0%}",
            f"{len(promoted)} of {len(draws)}",
            *(f"{value:+.3f}" if len(promoted) else "" for value in worst),
        ))  # fmt: skip
    few = results.query("team == 'Stricter' and size == 60")
    excess = few["challenger"] - few["less one"]
    return rows, [
        ("The stricter team at 60 labels", "MAE"),
        ("The starter's grade less 1", f"{few['less one'].mean():.3f}"),
        ("The challenger's excess over that: mean", f"{excess.mean():+.3f}"),
        ("Its worst draw", f"{excess.max():+.3f}"),
    ]
