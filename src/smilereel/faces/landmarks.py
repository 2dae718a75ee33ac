"""Fit 68 landmarks to a face, and say how far the fit can be trusted."""

from functools import cache, cached_property
from typing import Literal

import cv2
import numpy as np

from smilereel import networks
from smilereel.arrays import Floats, Image
from smilereel.clm.fitter import COARSE_TO_FINE, POLISH, ConstrainedLocalModel
from smilereel.faces import boxes
from smilereel.faces.detections import USUAL_POINTS, Detections
from smilereel.geometry import CHIP, N_POINTS, SEARCH, Similarity
from smilereel.storage.files import WEIGHTS
from smilereel.storage.records import Array, Stored

# "clm" is the papers' method. With "locator" a network places the points and the CLM polishes them.
Method = Literal["locator", "clm"]

TRUSTED = 0.5
SURE = 0.9
SURE_DETECTION = 0.75  # a doubtful fit on a doubtful detection is seldom a face
ROLLS = (0, 50, -50, 100, -100)  # degrees; a detector's points stay upright when a head does not
STATIC = 0.45  # of a crop's contrast, left at 8 pixels across: faces keep over 0.55, static 0.35


class LandmarkModel(Stored):
    clm: ConstrainedLocalModel
    start: Array  # (11, 136): a linear map from a detector's five points to a first shape
    locator: Array  # an ONNX file's bytes
    trust: dict[Method, Array]  # logistic weights on a fit's evidence, then the intercept

    @cached_property
    def network(self) -> bytes:
        return self.locator.tobytes()


class Landmarker:
    def __init__(self, model: LandmarkModel, method: Method) -> None:
        self.model, self.method = model, method

    def fit(self, grey: Image, shapes: Floats) -> tuple[Floats, Floats]:
        """Better shapes from rough ones, and the probability that each is on its face."""
        shapes, evidence = self.fit_with_evidence(grey, shapes)
        weights = self.model.trust[self.method]
        log_odds = np.clip(evidence @ weights[:-1] + weights[-1], -30, 30)
        confidence = 1 / (1 + np.exp(-log_odds))
        if self.method == "clm":  # in static, each expert finds something that looks like its point
            confidence[[_is_static(grey, shape) for shape in shapes]] = 0
        return shapes, confidence

    def fit_with_evidence(self, grey: Image, shapes: Floats) -> tuple[Floats, Floats]:
        """The evidence is the patch experts' log odds, and the locator's."""
        clm, evidence = self.model.clm, np.zeros((len(shapes), 2), np.float32)
        if self.method == "clm":
            fitted, evidence[:, 0] = zip(
                *(clm.fit(grey, s, COARSE_TO_FINE) for s in shapes), strict=True
            )
            return np.array(fitted), evidence
        placings = [SEARCH.onto(shape) for shape in shapes]
        crops = np.array([SEARCH.cut(grey, to_picture) for to_picture in placings])
        outputs = networks.run(self.model.network, crops)
        located, evidence[:, 1] = outputs[:, :-1].reshape(-1, N_POINTS, 2).copy(), outputs[:, -1]
        polished, evidence[:, 0] = clm.search(crops, located, POLISH)
        return np.array([place(p) for place, p in zip(placings, polished, strict=True)]), evidence

    def first_shapes(self, found: Detections) -> Floats:
        placings, inputs = start_inputs(found)
        shapes = (inputs @ self.model.start).reshape(-1, N_POINTS, 2)
        return np.stack([place(shape) for place, shape in zip(placings, shapes, strict=True)])

    def acquire(
        self, grey: Image, found: Detections, any_roll: bool = True
    ) -> tuple[Floats, Floats]:
        """Fit newly detected faces, starting again at other angles where the fit is in doubt."""
        best = np.zeros((len(found), N_POINTS, 2), np.float32)
        confidence = np.full(len(found), -1, np.float32)
        for roll in ROLLS if any_roll and self.method == "locator" else ROLLS[:1]:
            doubtful = np.flatnonzero(confidence < SURE)
            if not len(doubtful):
                break
            shapes = np.stack([rolled(s, roll) for s in self.first_shapes(found[doubtful])])
            for _ in range(2 if self.method == "locator" else 0):
                shapes, _ = self.fit(grey, shapes)
            shapes, trust = self.fit(grey, shapes)
            trust *= boxes.iou(boxes.around(shapes), found.boxes[doubtful]).diagonal() > 0.3
            better = (trust > confidence[doubtful]) & (trust >= (SURE if roll else 0))
            best[doubtful[better]], confidence[doubtful[better]] = shapes[better], trust[better]
        both_in_doubt = (confidence < SURE) & (found.scores < SURE_DETECTION)
        return best, np.where(both_in_doubt, confidence / 2, confidence)


def _is_static(grey: Image, shape: Floats) -> bool:
    crop = CHIP.cut(grey, CHIP.onto(shape))
    return bool(cv2.resize(crop, (8, 8), interpolation=cv2.INTER_AREA).std() < STATIC * crop.std())


def start_inputs(found: Detections) -> tuple[list[Similarity], Floats]:
    """Each face's frame, from its box and the line of its eyes, and its points in that frame."""
    placings, inputs = [], np.ones((len(found), 11), np.float32)
    centres, sizes = boxes.centres(found.boxes), boxes.sizes(found.boxes)
    for face, points in enumerate(found.points):
        angle = np.angle(Similarity.between(USUAL_POINTS, points).a)
        placings.append(
            Similarity(complex(sizes[face] * np.exp(1j * angle)), complex(*centres[face]))
        )
        inputs[face, :10] = placings[-1].inverse(points).ravel()
    return placings, inputs


def rolled(shape: Floats, degrees: float) -> Floats:
    centre = complex(*shape.mean(0))
    turn = complex(np.exp(1j * np.radians(degrees)))
    return Similarity(turn, centre - turn * centre)(shape)


@cache
def load_landmarker(method: Method) -> Landmarker:
    return Landmarker(LandmarkModel.load(WEIGHTS / "landmarks.npz"), method)
