"""How far damage moves a score, and whether groups of people are treated alike."""

import cv2
import numpy as np
import pandas as pd
from scipy.stats import binomtest, bootstrap

from benchmarks.accuracy import graded, grades
from benchmarks.common import labelled, largest_faces
from smilereel.media.picture import jpeg
from smilereel.starter.corpus import decode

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
    return f"{values.mean():.2f} ({low:.2f}-{high:.2f})"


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
    london["smile"] = largest_faces(list(london["image"]), model="starter")["smile"]
    london["age"] = pd.cut(
        london["age"], [0, 24, 34, 99], labels=["under 25", "25-34", "35 and over"]
    )
    groups = [("London set (95% intervals)", "People", "Scored", "Neutral", "Smiling")]
    for column in ("gender", "ethnicity", "age"):
        for name, rows in london.groupby(column, observed=True):
            if rows["subject"].nunique() >= 5:
                scored = rows["smile"].notna()
                low = binomtest(int(scored.sum()), len(rows)).proportion_ci().low
                poses = (
                    rows.loc[scored & (rows["pose"] == pose), "smile"].to_numpy()
                    for pose in ("neutral", "smiling")
                )
                groups.append(
                    (
                        name.replace("_", " "),
                        rows["subject"].nunique(),
                        f"{scored.mean():.0%} (from {low:.0%})",
                        *map(with_interval, poses),
                    )
                )
    return moved, groups
