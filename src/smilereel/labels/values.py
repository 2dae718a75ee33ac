"""The values in a label's cells, as people type them. A bad one raises a ValueError saying why."""

import re
from collections.abc import Mapping

from smilereel.config.ingest import OUR_SCALE, Scale
from smilereel.expressions import EMOTIONS, STAGES
from smilereel.labels.rows import simplified

TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")
SET_ASIDE = "set aside"  # the side of a face that may neither train nor judge
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("validation", "val", "valid", "dev", "publictest"), VALIDATION),
    **dict.fromkeys(("test", "testing", "privatetest"), TEST),
}
EMOTION_NAMES = {emotion: emotion for emotion in EMOTIONS} | {
    "happy": "happiness",
    "joy": "happiness",
    "surprised": "surprise",
    "sad": "sadness",
    "angry": "anger",
    "disgusted": "disgust",
    "fearful": "fear",
}
YES_OR_NO = {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}
UNJUDGEABLE = {"hidden", "cannot_be_judged", "cannot_judge", "can_t_judge", "can_t_tell"}
_STAGES = {simplified(stage).replace("_", ""): grade for grade, stage in enumerate(STAGES)}


def as_number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    if re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d\d?)?", text, re.IGNORECASE):
        return float(text.replace(",", "."))
    return None


def stage_number(text: str) -> int | None:
    """Of "Small Laugh", or of "3 - small laugh"."""
    letters = simplified(text).replace("_", "")
    grade = _STAGES.get(letters.lstrip("012345"))
    return grade if letters.rstrip("abcdefghijklmnopqrstuvwxyz") in ("", str(grade)) else None


def is_unjudgeable(text: str) -> bool:
    return simplified(text) in UNJUDGEABLE


def is_grade(text: str) -> bool:
    """Tell whether this could be a grade on some scale."""
    return as_number(text) is not None or stage_number(text) is not None or is_unjudgeable(text)


def grade(column: str, text: str, scale: Scale = OUR_SCALE) -> float:
    """Read a number on `scale`, or a stage's name, as a grade of 0 to 5."""
    number = as_number(text)
    if number is None and (stage := stage_number(text)) is not None:
        return float(stage)
    if number is None or not min(scale) <= number <= max(scale):
        allowed = f"{min(scale):g} to {max(scale):g}"
        raise ValueError(f"{column} is {text!r}; it should be {allowed}, or a stage's name")
    return scale.to_ours(number)


def share(column: str, text: str) -> float:
    """Read yes or no, or the share of several raters who said yes."""
    value = YES_OR_NO.get(text.casefold(), as_number(text))
    if value is None or not 0 <= value <= 1:
        raise ValueError(f"{column} is {text!r}; it should be 0 to 1")
    return float(value)


def presence(column: str, text: str) -> float:
    value = YES_OR_NO.get(text.casefold(), as_number(text))
    if value not in (0, 1):
        raise ValueError(f"{column} is {text!r}; it should be 0 or 1")
    return float(value)


def named(column: str, text: str, names: dict[str, str]) -> str:
    if simplified(text) not in names:
        allowed = ", ".join(dict.fromkeys(names.values()))
        raise ValueError(f"{column} is {text!r}; it should be one of {allowed}")
    return names[simplified(text)]


def seconds(text: str) -> float:
    """62.5, 1:02.5 or 0:01:02.5."""
    if not text:
        raise ValueError("a row about a video needs a `time`: seconds, as in 62.5 or 1:02.5")
    match = re.fullmatch(r"(?:(?:(\d+):)?(\d+):)?([\d.,]+(?:e-\d+)?)\s*s?", text)
    last = as_number(match[3]) if match else None
    if match is None or last is None or (match[2] and last >= 60):
        raise ValueError(f"time is {text!r}; it should be seconds, as in 62.5 or 1:02.5")
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + last


def box(cells: Mapping[str, str]) -> tuple[float, ...] | None:
    """Pixels: `x`, `y`, `width` and `height`, the four in one `box` cell, or two corners."""
    if {"bbox", "x1"} & cells.keys() and not {"x", "x3"} & cells.keys():
        raise ValueError("the box could be read two ways; use columns x, y, width and height")
    corners = "right" in cells
    names = ("x", "y", "right", "bottom") if corners else ("x", "y", "width", "height")
    texts = [cells.get(name, "") for name in names]
    if "box" in cells:
        texts = re.split(r"[\s,;]+", cells["box"].strip("[]() "))
    elif not any(texts[:2]):  # width and height alone are the picture's
        return None
    numbers = [number for number in map(as_number, texts) if number is not None]
    thousands = any(re.fullmatch(r"\d\d?,\d{3}", text) for text in texts)  # or a decimal comma
    if len(numbers) == len(texts) == 4 and not thousands:
        x, y, width, height = numbers
        width, height = (width - x, height - y) if corners else (width, height)
        if min(width, height) >= 2:
            return x, y, width, height
    raise ValueError(f"the box is {texts}; it should be x, y, width and height in pixels")
