"""Train a model on a team's faces. Whatever they have too few labels for stays the starter's."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.config.train import TrainSettings
from smilereel.expressions import ACTION_UNITS, EMOTION, HIDDEN, SMILE, SMILING, TOP_GRADE
from smilereel.features.describe import READER_DESCRIPTORS
from smilereel.labels.dataset import Dataset
from smilereel.labels.values import TRAIN
from smilereel.models.adaptation import AdaptedGrader
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.models.grader import Grader
from smilereel.training import mistakes
from smilereel.training.adapting import Examples, adapt, learn_expression
from smilereel.training.candidates import Candidate
from smilereel.training.evaluate import describer, labelled, predict_part
from smilereel.training.grader import fit_grader
from smilereel.training.svm import MOST_FACES, fit_action_units, fit_emotions
from smilereel.training.targets import PRESENT

FEWEST_FACES = 10
FEWEST_POSITIVES, FEWEST_SHOWING_GROUPS = 8, 3


@dataclass(frozen=True)
class Challenger:
    """A trained model, with what was tried on the way and what a person should know."""

    bundle: Bundle
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mistakes: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=mistakes.COLUMNS))


def starter_for(settings: TrainSettings) -> Bundle:
    return Bundle.load(STARTERS["paper" if settings.preset == "paper" else "starter"])


def why_untrainable(dataset: Dataset, expressions: tuple[str, ...]) -> str | None:
    train = dataset.split(TRAIN)
    kinds = [(SMILE, SMILING), (EMOTION,), ACTION_UNITS, *((name,) for name in expressions)]
    most = max(len(train.having(*kind)) for kind in kinds)
    if most >= FEWEST_FACES:
        return None
    return (
        f"Training needs {FEWEST_FACES} labelled faces on the training side, and there are {most}."
    )


def fit_challenger(
    dataset: Dataset,
    settings: TrainSettings,
    expressions: tuple[str, ...],
    starter: Bundle | None = None,
) -> Challenger:
    """Learn each part from the training side, over `starter` or else the one that is installed."""
    starter = starter or starter_for(settings)
    train = dataset.split(TRAIN)
    challenger = fit_smile(train, settings, starter)
    for name in expressions:
        challenger = _with_expression(challenger, name, train, settings)
    challenger = _with_hidden(challenger, train, settings)
    return replace(challenger, bundle=_with_svms(challenger.bundle, train, settings))


def fit_smile(train: Dataset, settings: TrainSettings, starter: Bundle) -> Challenger:
    """Learn the smile alone, from these faces."""
    faces, labels = smile_labels(train, starter)
    if len(faces) < FEWEST_FACES:
        return Challenger(starter)
    if not _builds_on(starter, settings):
        return Challenger(_from_nothing(starter, SMILE, faces, labels, settings))
    examples = Examples(SMILE, describer(starter, faces), labels, faces.groups)
    frozen = starter.graders[SMILE]
    lesson = adapt(examples, *frozen.predict(examples.describe), settings)
    grader = AdaptedGrader.of(frozen, lesson.adaptation) if lesson.adaptation else frozen
    bundle = _with_grader(starter, SMILE, grader)
    if not lesson.related:
        note = "Smile: the labels follow nothing in the faces, so they were not learnt. Check them."
        return Challenger(bundle, lesson.candidates, [note])
    doubted = mistakes.doubted_labels(faces, lesson.grades, lesson.stds)
    return Challenger(bundle, lesson.candidates, mistakes=doubted)


def smile_labels(faces: Dataset, starter: Bundle) -> tuple[Dataset, Floats]:
    """Select the faces with a grade. One known only to smile takes the starter's, floored at 1."""
    faces = faces.having(SMILE, SMILING)
    grades = faces.labels(SMILE)[:, 0].copy()
    if (ungraded := np.isnan(grades)).any():
        grades[ungraded] = np.maximum(predict_part(starter, faces[ungraded], SMILE)[SMILE], 1)
    return faces, grades


def _with_expression(
    challenger: Challenger, name: str, train: Dataset, settings: TrainSettings
) -> Challenger:
    bundle = challenger.bundle
    faces = labelled(train, name)
    labels = faces.labels(name)[:, 0]
    if too_few := _too_few(name, faces):
        return replace(challenger, notes=[*challenger.notes, too_few])
    if not _builds_on(bundle, settings):
        return replace(challenger, bundle=_from_nothing(bundle, name, faces, labels, settings))
    examples = Examples(name, describer(bundle, faces), labels, faces.groups)
    grader, lesson = learn_expression(examples, settings)
    doubt = f"{name}: on people that it had not seen, its grades did not follow the labels."
    return replace(
        challenger,
        bundle=_with_grader(bundle, name, grader),
        candidates=challenger.candidates + lesson.candidates,
        notes=challenger.notes + ([] if lesson.related else [doubt]),
    )


def _with_hidden(challenger: Challenger, train: Dataset, settings: TrainSettings) -> Challenger:
    """Learn which faces cannot be judged, as a grade that runs from surely not to surely."""
    bundle = challenger.bundle
    faces = labelled(train, HIDDEN)
    labels = faces.labels(HIDDEN)[:, 0]
    if not (labels >= PRESENT).any() or not _builds_on(bundle, settings):
        return challenger
    if too_few := _too_few(HIDDEN, faces):
        return replace(challenger, notes=[*challenger.notes, too_few])
    examples = Examples(HIDDEN, describer(bundle, faces), TOP_GRADE * labels, faces.groups)
    frozen = TOP_GRADE * examples.describe.readings.hidden
    lesson = adapt(examples, frozen, np.zeros(len(faces)), settings)
    return replace(
        challenger,
        bundle=bundle.model_copy(update={"hidden": lesson.adaptation}),
        candidates=challenger.candidates + lesson.candidates,
    )


def _with_svms(bundle: Bundle, train: Dataset, settings: TrainSettings) -> Bundle:
    builds_on = settings.prior == "starter"
    train = train.fitted()
    parts: dict[str, object] = {}
    if len(faces := train.having(*ACTION_UNITS).head(MOST_FACES)) >= FEWEST_FACES:
        labels = dict(zip(ACTION_UNITS, faces.labels(*ACTION_UNITS).T, strict=True))
        priors = bundle.action_units if builds_on else None
        fitted = fit_action_units(
            describer(bundle, faces), labels, faces.groups, settings.svm, priors
        )
        parts["action_units"] = bundle.action_units | fitted
    if len(faces := train.having(EMOTION).head(MOST_FACES)) >= FEWEST_FACES:
        classes = faces.labels(EMOTION)[:, 0].astype(int)
        prior = bundle.emotions if builds_on else None
        svm = fit_emotions(describer(bundle, faces), classes, faces.groups, settings.svm, prior)
        parts["emotions"] = svm or bundle.emotions
    return bundle.model_copy(update=parts)


def _too_few(name: str, faces: Dataset) -> str | None:
    labels = faces.labels(name)[:, 0]
    showing = faces.groups[labels >= PRESENT]
    people = len(np.unique(showing))
    if len(showing) < FEWEST_POSITIVES or people < FEWEST_SHOWING_GROUPS:
        return (
            f"{name}: too few labels to train it. {len(showing)} training faces show it, of "
            f"{people} subjects, events or videos, and it takes {FEWEST_POSITIVES} of "
            f"{FEWEST_SHOWING_GROUPS}."
        )
    if len(faces) < FEWEST_FACES or not np.ptp(labels):
        return f"{name}: too few labels to train it. Label some faces that do not show it, as 0."
    return None


def _builds_on(starter: Bundle, settings: TrainSettings) -> bool:
    return settings.prior == "starter" and starter.has_reader


def _from_nothing(
    bundle: Bundle, name: str, faces: Dataset, labels: Floats, settings: TrainSettings
) -> Bundle:
    if not READER_DESCRIPTORS.issuperset(settings.grader.descriptors):
        if faces.is_fitted.sum() < FEWEST_FACES:
            return bundle
        labels = labels[faces.is_fitted]
        faces = faces.fitted()
    grader = fit_grader(describer(bundle, faces), labels, faces.groups, settings.grader)
    return _with_grader(bundle, name, grader)


def _with_grader(bundle: Bundle, name: str, grader: Grader) -> Bundle:
    return bundle.model_copy(update={"graders": bundle.graders | {name: grader}})
