"""The names of everything that smilereel measures in a face."""

from collections.abc import Mapping

import numpy as np

from smilereel.arrays import Floats, Ints

SMILE, EMOTION = "smile", "emotion"
SMILING = "smiling"  # GENKI-4K's label: smiling or not, with no grade
HIDDEN = "hidden"  # the smile cannot be judged
EYES_SHUT = "eyes_shut"
STAGES = ("Neutral", "Small Smile", "Large Smile", "Small Laugh", "Large Laugh", "Thrilled")
TOP_GRADE = len(STAGES) - 1

ACTION_UNITS = tuple(f"AU{number:02d}" for number in (1, 2, 4, 6, 7, 10, 12, 15, 17, 18, 25, 26))
EMOTIONS = ("neutral", "happiness", "surprise", "sadness", "anger", "disgust", "fear", "contempt")

# A team's own expression may not take the name of a column in a label table or a result.
TAKEN_COLUMNS = frozenset({
    SMILE, EMOTION, *EMOTIONS, SMILING, "action_units", "image", "video", "time", "rater",
    "subject", "event", "split", "box", "face", "picture", "source", "group", "frame", "face_id",
    "x", "y", "width", "height", "confidence", "stage", "weight", "photo", "pitch", "yaw", "roll",
    "sharpness", "eyes_open", "eye_distance", "off_centre", "unscored", HIDDEN, EYES_SHUT,
})  # fmt: skip


def stage_of(grades: Floats | float) -> Ints:
    """The number of the nearest of paper 1's six stages."""
    return np.asarray(np.clip(np.floor(np.add(grades, 0.5)), 0, TOP_GRADE), int)


def scale_names(expression: str) -> tuple[str, ...]:
    """Words for the grades 0 to 5. Only the smile's are all named."""
    return STAGES if expression == SMILE else ("None", "", "", "", "", expression)


def stage_name(grade: float) -> str:
    return STAGES[int(stage_of(grade))]


def intensity(columns: Mapping[str, Floats], expression: str) -> tuple[Floats, Floats]:
    """Give an expression from 0 to 5, and its deviation. A probability is stretched to fit."""
    if f"{expression}_std" in columns:
        return columns[expression], columns[f"{expression}_std"]
    chance = columns[expression]
    return TOP_GRADE * chance, TOP_GRADE / 2 * np.sqrt(chance * (1 - chance))
