"""Paper 2's four-way table, and its claim that LBP adds little once registration is good."""

import numpy as np
import pandas as pd

from benchmarks.common import DATA, labelled
from benchmarks.expressions import agreed_units
from smilereel.config.train import FOUR_WAYS
from smilereel.expressions import ACTION_UNITS
from smilereel.faces.detections import Detections
from smilereel.faces.detectors import load_detector
from smilereel.faces.fitters import LandmarkFitter
from smilereel.faces.found import largest_first
from smilereel.faces.landmarks import load_landmarker
from smilereel.faces.still import labelled_face
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.geometry import Similarity
from smilereel.media.photo import Photo
from smilereel.media.video import Video
from smilereel.training.evaluate import action_unit_metrics
from smilereel.training.folds import grouped_folds
from smilereel.training.four_ways import detect_out_of_fold
from smilereel.training.svm import Gram, best_threshold

NOISE = (0.02, 0.05, 0.1)  # eye spans
HEADINGS = [way.upper().replace("_", "-") for way in FOUR_WAYS]


class Faces:
    """Pictures with their landmarks, their detector's box and their action units."""

    def __init__(self, photos, truth):
        detector, landmarker = load_detector(), load_landmarker("locator")
        self.greys, self.truth, self.shapes, self.boxed = (
            [p.grey for p in photos],
            truth.to_numpy(),
            [],
            [],
        )
        for photo in photos:
            whole = np.array([0, 0, *photo.size], np.float32)
            found = largest_first(detector(photo))
            box = found.boxes[0] if len(found) else whole
            self.shapes.append(
                labelled_face(photo, detector, LandmarkFitter(landmarker), box).shapes[0]
            )
            self.boxed.append(landmarker.first_shapes(Detections.of_boxes(box))[0])

    def noisy(self, amount):
        """The face is shifted, turned and scaled by this much, and so is each point on its own."""
        rng, shapes = np.random.default_rng(0), []
        for shape in self.shapes:
            span, centre = np.linalg.norm(shape[45] - shape[36]), complex(*shape.mean(0))
            a, shift = (
                np.exp(complex(*rng.normal(0, amount, 2))),
                complex(*rng.normal(0, amount * span, 2)),
            )
            moved = Similarity(complex(a), complex(centre - a * centre + shift))(shape)
            shapes.append(np.float32(moved + rng.normal(0, amount * span / 2, shape.shape)))
        return shapes

    def four_ways(self, shapes, detect):
        describe = Describer(
            Chips.join([Chips.cut(g, s[None]) for g, s in zip(self.greys, shapes, strict=True)]),
            None,
        )
        return [
            action_unit_metrics(*detect(Gram(describe([way]), 1), self.truth)) for way in FOUR_WAYS
        ]


def ferplus():
    """Fitted and thresholded on `train`, scored on `test`."""
    train, test = (
        agreed_units(labelled("ferplus/action_units.parquet", s), "image")
        for s in ("train", "test")
    )
    truth = pd.concat([train, test])
    fitted, judged = np.split(np.arange(len(truth)), [len(train)])

    def detect(gram, truth):
        found = {}
        for unit, labels in zip(ACTION_UNITS, truth.T, strict=True):
            scores = gram.out_of_fold(
                labels == 1, ~np.isnan(labels), [*grouped_folds(fitted), (fitted, judged)]
            )
            rows = fitted[~np.isnan(labels[fitted])]
            found[unit] = scores[judged] >= best_threshold(labels[rows] == 1, scores[rows])
        return truth[judged], found

    return Faces([Photo.decode(image, "") for image in truth.index], truth), detect


def video_frames():
    truth = agreed_units(
        pd.read_csv(DATA / "media/frames.csv"), ["subject", "video", "time"]
    ).sort_index()
    photos = []
    for (_, name), rows in truth.groupby(["subject", "video"]):
        with Video(DATA / "media" / name) as video:
            photos += [
                Photo(f.colour())
                for f in video.frames_at(rows.index.get_level_values("time"), 0.008)
            ]
    subjects = truth.index.get_level_values("subject").factorize()[0]
    folds = grouped_folds(subjects, subjects.max() + 1)
    return Faces(photos, truth), lambda gram, truth: (truth, detect_out_of_fold(gram, truth, folds))


def tables():
    by_unit, by_noise = [], []
    for name, (faces, detect) in {
        "FER+, train to test": ferplus(),
        "Video frames, one subject out": video_frames(),
    }.items():
        clean = faces.four_ways(faces.shapes, detect)
        rows = [(name, "N", *HEADINGS)]
        for unit in ACTION_UNITS:
            scores = (f"{way[f'{unit}_f1']:.2f}" if f"{unit}_f1" in way else "" for way in clean)
            rows.append((unit, int(clean[0][f"{unit}_positives"]), *scores))
        by_unit.append([*rows, ("Weighted mean", "", *(f"{way['au_f1']:.2f}" for way in clean))])

        registrations = {f"Noise {amount:.0%}": faces.noisy(amount) for amount in NOISE} | {
            "Box only": faces.boxed
        }
        results = {"Landmarks": clean} | {
            k: faces.four_ways(s, detect) for k, s in registrations.items()
        }
        rows = [(name, *HEADINGS, "LBP less pixels")]
        for registration, ways in results.items():
            f1 = np.array([way["au_f1"] for way in ways])
            rows.append(
                (registration, *(f"{v:.2f}" for v in f1), f"{f1[2:].mean() - f1[:2].mean():+.2f}")
            )
        by_noise.append(rows)
    return by_unit + by_noise
