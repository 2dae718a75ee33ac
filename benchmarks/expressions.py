"""Action units, emotions and head pose: the shipped models, and paper 2's experiments."""

import numpy as np
import pandas as pd

import smilereel
from benchmarks.common import CLIPS, DATA, PRESETS, labelled, largest_faces
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.training.evaluate import action_unit_metrics


def agreed_units(rows, by):
    """A row for each face; a unit is empty where the two passes disagree."""
    means = rows.groupby(by, sort=False)[list(ACTION_UNITS)].mean()
    return means.where(means.isin([0, 1]))


def unit_figures(truth, faces):
    """An unscored face counts as showing no unit."""
    return action_unit_metrics(
        truth.to_numpy(), {u: faces[u].fillna(0).to_numpy() for u in ACTION_UNITS}
    )


def pose_row():
    names = pd.read_csv(DATA / "genki/smiles.csv").query("split == 'test'")["image"].unique()
    truth = np.degrees(
        np.loadtxt(DATA / "genki/labels.txt")[[int(n[-8:-4]) - 1 for n in names], 1:]
    )
    faces = largest_faces(
        [(DATA / "genki" / name).read_bytes() for name in names], action_units=True, model="starter"
    )
    errors = np.nanmean(np.abs(faces[["yaw", "pitch", "roll"]].to_numpy() - truth), axis=0)
    return "Head pose against GENKI's labels: yaw, pitch, roll", ", ".join(
        f"{e:.1f}°" for e in errors
    )


def tables():
    units = agreed_units(labelled("ferplus/action_units.parquet", "test"), "image")
    tagged = labelled("ferplus/emotions.parquet", "test")
    shipped = [("", "Weighted AU F1", "FER+ accuracy, 8 classes")]
    by_unit = [("F1", *ACTION_UNITS)]
    for name, preset in PRESETS.items():
        figures = unit_figures(units, largest_faces(list(units.index), action_units=True, **preset))
        chosen = largest_faces(list(tagged["image"]), emotions=True, **preset)["emotion"]
        shipped.append(
            (name, f"{figures['au_f1']:.3f}", f"{(chosen == tagged['emotion']).mean():.1%}")
        )
        by_unit.append((name, *(f"{figures[f'{unit}_f1']:.2f}" for unit in ACTION_UNITS)))
        if name == "Default":
            counts = pd.crosstab(tagged["emotion"], chosen.fillna("unscored"), normalize="index")
            shares = counts.reindex(index=EMOTIONS, columns=EMOTIONS, fill_value=0)
    by_unit.append(("Positives", *(int(figures[f"{unit}_positives"]) for unit in ACTION_UNITS)))
    confusion = [("% of each true row", *EMOTIONS)]
    confusion += [
        (name, *(f"{100 * share:.0f}" for share in row)) for name, row in shares.iterrows()
    ]

    clip = CLIPS / "single_brows_surprise_no_smile.mp4"
    apex = smilereel.score(clip, expression="surprise", model="starter").apex
    other = [
        ("Check", "Measured"),
        ("Apex of `--expression surprise` (10-11.8 s)", f"{apex.time:.1f} s"),
        pose_row(),
    ]
    return shipped, by_unit, confusion, other
