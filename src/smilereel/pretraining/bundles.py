"""Build the models that read landmark-aligned faces: the SVMs, and the whole `paper` preset."""

import numpy as np
import pandas as pd

from smilereel.config.train import FOUR_WAYS, PAPER_GRADER, SvmSettings
from smilereel.expressions import ACTION_UNITS, SMILE
from smilereel.faces import unscored
from smilereel.faces.detectors import load_detector
from smilereel.faces.fitters import LandmarkFitter
from smilereel.faces.landmarks import Landmarker, LandmarkModel
from smilereel.faces.still import labelled_face
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.models.grader import Grader
from smilereel.models.svm import LinearSvm
from smilereel.pretraining.corpus import VOTES
from smilereel.training.grader import fit_grader
from smilereel.training.svm import MOST_FACES, fit_action_units, fit_emotions

# The published recipe, projected and in inducing-point form so that it is small.
SMALL_PAPER_GRADER = PAPER_GRADER.changed(components=192, exact_up_to=0, inducing_points=500)


class Builder:
    """With an encoder it builds the default model's SVMs; without, the papers' models."""

    def __init__(
        self, corpus: pd.DataFrame, landmarks: LandmarkModel, encoder: bytes | None
    ) -> None:
        self._corpus = corpus
        self._encoder = encoder
        self._landmarker = Landmarker(landmarks, "locator" if encoder else "clm")
        self._svm = SvmSettings() if encoder else SvmSettings(descriptors=FOUR_WAYS)

    def bundle(self, smile: Grader, reader: bytes | None = None) -> Bundle:
        return Bundle(
            landmarks=self._landmarker.method,
            encoder=np.frombuffer(self._encoder, np.uint8) if self._encoder else None,
            reader=np.frombuffer(reader, np.uint8) if reader else None,
            graders={SMILE: smile},
            action_units=self._action_units(),
            emotions=self._emotions(),
        )

    def paper_smile(self) -> Grader:
        faces, describe = self._align(self._corpus.dropna(subset=SMILE))
        return fit_grader(describe, faces[SMILE].to_numpy(), faces.index, SMALL_PAPER_GRADER)

    def _action_units(self) -> dict[str, LinearSvm]:
        faces, describe = self._align(self._corpus.dropna(subset=ACTION_UNITS[0]))
        agreed = faces[list(ACTION_UNITS)].where(lambda labels: labels.isin([0, 1]))
        labels = {unit: agreed[unit].to_numpy() for unit in ACTION_UNITS}
        unseen = faces["unseen"].to_numpy()
        return fit_action_units(describe, labels, faces.index, self._svm, unseen=unseen)

    def _emotions(self) -> LinearSvm:
        # The faces that the encoder never saw, and then the rest, evenly by emotion.
        tagged = self._corpus.dropna(subset=VOTES[0])
        place = tagged.groupby(tagged[VOTES].to_numpy().argmax(1)).cumcount()
        tagged = tagged.loc[place.mask(tagged["held_out"], -1).sort_values(kind="stable").index]
        faces, describe = self._align(tagged.head(MOST_FACES))
        classes = faces[VOTES].to_numpy().argmax(1)
        unseen = faces["unseen"].to_numpy()
        emotions = fit_emotions(describe, classes, faces.index, self._svm, unseen=unseen)
        assert emotions
        return emotions

    def _align(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Describer]:
        """Give the rows whose face could be scored, and those faces' descriptors."""
        detector = load_detector()
        fitter = LandmarkFitter(self._landmarker)
        chips = []
        for image in rows["image"]:
            photo = Photo.decode(image, "a training picture")
            face = labelled_face(photo, detector, fitter)
            chip = Chips.of(photo.grey, face, fitter.landmarks(photo.grey, face))
            problem = unscored.problems(face, chip.fitted, np.array(photo.size))
            chips.append(chip[~problem.astype(bool)])
        faces = rows[[len(chip) > 0 for chip in chips]].copy()
        faces["unseen"] = faces["held_out"] | (self._encoder is None)
        return faces, Describer(Chips.join(chips), self._encoder)
