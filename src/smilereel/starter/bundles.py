"""Build the two starter bundles from the corpus, aligned just as scoring would align it."""

import numpy as np
import pandas as pd

from smilereel.expressions import SMILE
from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import Landmarker, LandmarkModel
from smilereel.faces.still import labelled_face
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.params import PAPER_GRADER, GraderSettings
from smilereel.training.grader import fit_grader


def build_starter(corpus: pd.DataFrame, landmarks: LandmarkModel, encoder: bytes) -> Bundle:
    faces, chips = align(corpus[corpus[SMILE].notna()], Landmarker(landmarks, "locator"))
    smile = fit_grader(
        Describer(chips, encoder),
        faces[SMILE].to_numpy(),
        np.arange(len(faces)),
        GraderSettings(inducing_points=256),
        unseen=faces["held_out"].to_numpy(),
    )
    network = np.frombuffer(encoder, np.uint8)
    return Bundle(landmarks="locator", encoder=network, graders={SMILE: smile})


def build_paper(corpus: pd.DataFrame, landmarks: LandmarkModel) -> Bundle:
    """The published recipe, projected and in inducing-point form so that it is small."""
    faces, chips = align(corpus[corpus[SMILE].notna()], Landmarker(landmarks, "clm"))
    settings = PAPER_GRADER.changed(components=192, exact_up_to=0, inducing_points=500)
    smile = fit_grader(
        Describer(chips, None), faces[SMILE].to_numpy(), np.arange(len(faces)), settings
    )
    return Bundle(landmarks="clm", encoder=None, graders={SMILE: smile})


def align(corpus: pd.DataFrame, landmarker: Landmarker) -> tuple[pd.DataFrame, Chips]:
    """The rows whose face could be scored, and those faces."""
    detector, chips = load_detector(), []
    for image in corpus["image"]:
        photo = Photo.decode(image, "a training picture")
        face = labelled_face(photo, detector, landmarker)
        chips.append(Chips.cut(photo.grey, face.shapes[face.scorable(photo.size)]))
    return corpus[[len(chip) > 0 for chip in chips]], Chips.join(chips)
