"""Build the two starter bundles from the corpus, aligned just as scoring would align it."""

import numpy as np
import pandas as pd

from smilereel.config.train import PAPER_GRADER, GraderSettings, TrainSettings
from smilereel.expressions import ACTION_UNITS, SMILE
from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import Landmarker, LandmarkModel
from smilereel.faces.still import labelled_face
from smilereel.features.chips import Chips
from smilereel.features.describe import Describer
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.models.grader import Grader
from smilereel.pretraining.corpus import VOTES
from smilereel.training.grader import fit_grader
from smilereel.training.svm import MOST_FACES, fit_action_units, fit_emotions

STARTER_GRADER = GraderSettings(inducing_points=256)
# The published recipe, projected and in inducing-point form so that it is small.
SMALL_PAPER_GRADER = PAPER_GRADER.changed(components=192, exact_up_to=0, inducing_points=500)


class Builder:
    """With an encoder it builds the default model; without, the papers'."""

    def __init__(
        self, corpus: pd.DataFrame, landmarks: LandmarkModel, encoder: bytes | None
    ) -> None:
        self._corpus, self._encoder = corpus, encoder
        self._landmarker = Landmarker(landmarks, "locator" if encoder else "clm")

    def bundle(self) -> Bundle:
        settings = TrainSettings(preset="default" if self._encoder else "paper").resolved().svm

        faces, describe = self._align(self._corpus.dropna(subset=ACTION_UNITS[0]))
        agreed = faces[list(ACTION_UNITS)].where(lambda labels: labels.isin([0, 1]))
        labels = {unit: agreed[unit].to_numpy() for unit in ACTION_UNITS}
        units = fit_action_units(
            describe, labels, faces.index, settings, unseen=faces["unseen"].to_numpy()
        )

        # The faces that the encoder never saw, and then the rest, evenly by emotion.
        tagged = self._corpus.dropna(subset=VOTES[0])
        place = tagged.groupby(tagged[VOTES].to_numpy().argmax(1)).cumcount()
        tagged = tagged.loc[place.mask(tagged["held_out"], -1).sort_values(kind="stable").index]
        faces, describe = self._align(tagged.head(MOST_FACES))
        classes = faces[VOTES].to_numpy().argmax(1)
        emotions = fit_emotions(
            describe, classes, faces.index, settings, unseen=faces["unseen"].to_numpy()
        )
        assert emotions
        return Bundle(
            landmarks=self._landmarker.method,
            encoder=np.frombuffer(self._encoder, np.uint8) if self._encoder else None,
            graders={SMILE: self.smile()},
            action_units=units,
            emotions=emotions,
        )

    def smile(self) -> Grader:
        faces, describe = self._align(self._corpus.dropna(subset=SMILE))
        settings = STARTER_GRADER if self._encoder else SMALL_PAPER_GRADER
        grades, unseen = faces[SMILE].to_numpy(), faces["unseen"].to_numpy()
        return fit_grader(describe, grades, faces.index, settings, unseen=unseen)

    def _align(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Describer]:
        """The rows whose face could be scored, and those faces' descriptors."""
        detector, chips = load_detector(), []
        for image in rows["image"]:
            photo = Photo.decode(image, "a training picture")
            face = labelled_face(photo, detector, self._landmarker)
            chips.append(Chips.cut(photo.grey, face.shapes[face.scorable(photo.size)]))
        faces = rows[[len(chip) > 0 for chip in chips]].copy()
        faces["unseen"] = faces["held_out"] | (self._encoder is None)
        return faces, Describer(Chips.join(chips), self._encoder)
