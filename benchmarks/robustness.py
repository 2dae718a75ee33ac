"""How far damage moves a score, and whether groups of people are treated alike."""

import cv2
import numpy as np
import pandas as pd
from scipy.stats import binomtest, bootstrap
from sklearn.linear_model import LinearRegression

from benchmarks.accuracy import graded, grades, mediapipe
from benchmarks.common import labelled, largest_faces
from smilereel.geometry import eye_distance
from smilereel.media.picture import jpeg
from smilereel.pretraining.corpus import decode, labelled_points

DAMAGE = {
    "Face shrunk to 40 px": lambda image, width: jpeg(
        cv2.resize(image, None, fx=40 / width, fy=40 / width, interpolation=cv2.INTER_AREA), 95
    ),
    "Mirrored": lambda image, width: jpeg(cv2.flip(image, 1), 100),
    "JPEG at quality 10": lambda image, width: jpeg(image, 10),
    "A quarter of the light": lambda image, width: jpeg(image // 4, 90),
}


def with_interval(values):
    low, high = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    return f"{values.mean():.2f} ({low:.2f} to {high:.2f})"


def tables():
    images = list(graded("genki/smiles.csv", "test")["image"])
    before, widths = (
        grades(images, model="starter")[0],
        largest_faces(images, model="starter")["width"],
    )
    moved = [("GENKI test", "Mean change in the score", "Still scored")]
    for name, damage in DAMAGE.items():
        pairs = zip(images, widths.fillna(100), strict=True)
        after, _, scored = grades(
            [damage(decode(i, cv2.IMREAD_COLOR), w) for i, w in pairs], model="starter"
        )
        moved.append((name, f"{(after - before).abs().mean():.3f}", f"{scored.mean():.1%}"))

    london = labelled("london/faces.csv")
    faces = largest_faces(list(london["image"]), model="starter", landmarks=True)
    shapes = labelled_points(faces)
    mouth = np.linalg.norm(shapes[:, 54] - shapes[:, 48], axis=1) / eye_distance(shapes)
    london = london.assign(
        smile=faces["smile"], mouth=mouth, peer=mediapipe(london["image"])["smile"]
    )
    neutral, people = (
        london[london["pose"] == pose].set_index("subject") for pose in ("neutral", "smiling")
    )
    people["neutral"], people["widening"] = (
        neutral["smile"],
        100 * (people["mouth"] / neutral["mouth"] - 1),
    )
    people["age"] = pd.cut(
        people["age"], [0, 24, 34, 99], labels=["under 25", "25-34", "35 and over"]
    )
    # What is left of a score once two other measures of that person's smile have explained it.
    measures = people[["widening", "peer"]].fillna(0)
    measures["square"] = measures["peer"] ** 2
    known = people["smile"].fillna(0)
    people["excess"] = known - LinearRegression().fit(measures, known).predict(measures)

    columns = {
        "neutral": "Neutral",
        "smile": "Smiling",
        "widening": "Mouth widens, %",
        "peer": "MediaPipe's `mouthSmile`",
        "excess": "Smiling, less what those two predict",
    }
    groups = [("London set (95% intervals)", "People", "Scored", *columns.values())]
    for grouping in ("gender", "ethnicity", "age"):
        for name, rows in people.groupby(grouping, observed=True):
            if len(rows) >= 5:
                scored = rows[["neutral", "smile"]].notna().to_numpy()
                low = binomtest(int(scored.sum()), scored.size).proportion_ci().low
                figures = (with_interval(rows[column].dropna().to_numpy()) for column in columns)
                groups.append(
                    (
                        name.replace("_", " "),
                        len(rows),
                        f"{scored.mean():.0%} (from {low:.0%})",
                        *figures,
                    )
                )
    return moved, groups
