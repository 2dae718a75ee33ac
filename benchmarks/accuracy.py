"""Smile grades and landmarks on the test splits, beside MediaPipe."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import PRESETS, ROOT, SHARED, labelled, largest_faces, peer, scratch
from smilereel.geometry import landmark_error
from smilereel.models.grader import Z90
from smilereel.pretraining.corpus import labelled_points

MISSED = 20


@cache
def graded(table, split):
    return labelled(table, split).groupby("image", sort=False)["smile"].mean().reset_index()


def grades(images, **settings):
    """An unscored face counts as the training mean, and its interval as a miss."""
    faces = largest_faces(list(images), **settings)
    usual = graded("genki/smiles.csv", "train")["smile"].mean()
    return faces["smile"].fillna(usual), faces["smile_std"], faces["smile"].notna()


def mediapipe(images):
    with scratch() as folder:
        for index, image in enumerate(images):
            (folder / f"{index}.jpg").write_bytes(image)
        script, model = (
            ROOT / "benchmarks/mediapipe_photos.py",
            SHARED / "peers/face_landmarker.task",
        )
        return pd.DataFrame(peer(script, model, folder))


def summary(name, guess, ranking, omi_guess, shapes):
    truth = graded("genki/smiles.csv", "test")["smile"]
    errors = landmark_error(shapes, labelled_points(labelled("lfpw/landmarks.csv", "test")))
    return (
        name,
        f"{(guess - truth).abs().mean():.3f}",
        f"{roc_auc_score(truth > 0, ranking):.3f}",
        f"{spearmanr(omi_guess, labelled('omi/ratings.csv')['happy'])[0]:.3f}",
        f"{np.nan_to_num(errors, nan=MISSED).mean():.2f}",
    )


def peer_summary(genki, omi, lfpw):
    train = graded("genki/smiles.csv", "train")
    raw = mediapipe(train["image"])["smile"]
    link = IsotonicRegression(out_of_bounds="clip").fit(raw.dropna(), train["smile"][raw.notna()])
    test = mediapipe(genki)["smile"]
    guess = test.where(test.isna(), link.predict(test.fillna(0))).fillna(train["smile"].mean())

    point, vertex, weight = pd.read_csv(SHARED / "peers/mesh_to_68.csv").to_numpy().T
    to_68 = np.zeros((68, 478))
    to_68[point.astype(int), vertex.astype(int)] = weight
    meshes = [
        m if isinstance(m, list) else np.full((478, 2), np.nan) for m in mediapipe(lfpw)["mesh"]
    ]
    happy = mediapipe(omi)["smile"].fillna(raw.mean())
    return summary("MediaPipe", guess, test.fillna(raw.mean()), happy, to_68 @ np.array(meshes))


def tables():
    genki, omi = graded("genki/smiles.csv", "test"), labelled("omi/ratings.csv")["image"]
    lfpw = labelled("lfpw/landmarks.csv", "test")["image"]
    ferplus = graded("ferplus/smiles.parquet", "test")
    main = [("", "GENKI MAE", "GENKI AUC", "OMI Spearman", "LFPW landmark error")]
    intervals = [("90% interval: coverage (mean width)", "All", "Grade 0", "Grades 1-5")]
    extremes = [("FER+ smiles", "Scored", "MAE", "Mean where graded 0", "Mean where graded 5")]
    for name, preset in PRESETS.items():
        guess, std, _ = grades(genki["image"], **preset)
        shapes = labelled_points(largest_faces(lfpw, landmarks=True, **preset))
        main.append(summary(name, guess, guess, grades(omi, **preset)[0], shapes))

        covered, smiling = (guess - genki["smile"]).abs() <= Z90 * std, genki["smile"] > 0
        parts = (smiling | ~smiling, ~smiling, smiling)
        cells = (f"{covered[p].mean():.1%} ({2 * Z90 * std[p].mean():.2f})" for p in parts)
        intervals.append((name, *cells))

        guess, _, scored = grades(ferplus["image"], **preset)
        figures = [
            (guess - ferplus["smile"]).abs(),
            *(guess[ferplus["smile"] == g] for g in (0, 5)),
        ]
        extremes.append((name, f"{scored.mean():.1%}", *(f"{f.mean():.2f}" for f in figures)))
    return [*main, peer_summary(genki["image"], omi, lfpw)], intervals, extremes
