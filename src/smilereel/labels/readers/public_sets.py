"""The published layouts of GENKI-4K, FER+ and CK+."""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from smilereel.errors import SmilereelError
from smilereel.expressions import ACTION_UNITS, EMOTIONS
from smilereel.labels.rows import Found, Omission, Rejection, Row

FER_VOTES, FER_PIXELS = "fer2013new.csv", "fer2013.csv"
CK_IMAGES = "cohn-kanade-images"
CK_EMOTIONS = (
    "neutral",
    "anger",
    "contempt",
    "disgust",
    "fear",
    "happiness",
    "sadness",
    "surprise",
)


def is_genki(path: Path) -> bool:
    return path.name == "labels.txt" and path.with_name("files").is_dir()


def is_read_with_another(path: Path) -> bool:
    """Tell whether this is FER2013's pixels or one of CK+'s notes, which other readers take in."""
    if path.name == FER_PIXELS:
        return path.with_name(FER_VOTES).exists()
    return (
        path.name.startswith("S")
        and path.name.endswith(("_facs.txt", "_emotion.txt"))
        and any((above / CK_IMAGES).is_dir() for above in path.parents[3:4])
    )


def read_genki(path: Path) -> Iterator[Row]:
    """Line N is about files/fileN.jpg, and says only whether its face is smiling."""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if line.strip():
            image = f"files/file{number:04d}.jpg"
            cells = {"image": image, "smiling": line.split()[0], "rater": "mplab"}
            yield Row(path, number, cells, path.parent / image)


def read_ferplus(path: Path) -> Iterator[Found]:
    """FER+'s votes, row for row with the pixels in FER2013's own table."""
    if not path.with_name(FER_PIXELS).exists():
        raise SmilereelError(f"its pictures are in {FER_PIXELS}, which should be beside it")
    with (
        path.open(encoding="utf-8-sig") as tags,
        path.with_name(FER_PIXELS).open(encoding="utf-8-sig") as pictures,
    ):
        pixel_rows = csv.DictReader(pictures, skipinitialspace=True)
        for number, votes in enumerate(csv.DictReader(tags, skipinitialspace=True), 2):
            try:
                pixels = np.array(next(pixel_rows)["pixels"].split(), np.uint8).reshape(48, 48)
                winner = max((*EMOTIONS, "unknown", "NF"), key=lambda tag: int(votes[tag]))
                cells = {"image": votes["Image name"], "emotion": winner, "split": votes["Usage"]}
            except StopIteration, ValueError, KeyError, TypeError, AttributeError, OverflowError:
                yield Rejection(
                    Row(path, number), f"this row, or its twin in {FER_PIXELS}, is damaged"
                )
                continue
            row = Row(path, number, cells, cv2.imencode(".png", pixels)[1].tobytes())
            if winner in EMOTIONS:
                yield row
            else:
                yield Rejection(row, "most taggers saw no face or no known emotion")


def read_ck_plus(images: Path) -> Iterator[Found]:
    """A sequence's last frame has its labels; its first is neutral, so has no action unit."""
    for sequence in sorted(images.glob("S*/*/")):
        frames, relative = sorted(sequence.glob("S*.png")), sequence.relative_to(images)
        facs = next((images.with_name("FACS") / relative).glob("S*_facs.txt"), None)
        emotion = next((images.with_name("Emotion") / relative).glob("S*_emotion.txt"), None)
        if not frames or not (facs or emotion):
            yield Omission(sequence, "a sequence needs frames, and a file in FACS or Emotion")
            continue
        first = {"subject": sequence.parent.name, "rater": "ck-plus"}
        peak = dict(first)
        try:
            if facs:
                present = {f"AU{float(code):02.0f}" for code in facs.read_text().split()[::2]}
                first |= dict.fromkeys(ACTION_UNITS, "0")
                peak |= {unit: str(int(unit in present)) for unit in ACTION_UNITS}
            if emotion:
                peak["emotion"] = CK_EMOTIONS[int(float(emotion.read_text()))]
        except ValueError, IndexError:
            yield Rejection(
                Row(sequence, 0), "its FACS or emotion file does not hold CK+'s numbers"
            )
            continue
        if facs and len(frames) > 1:
            yield Row(facs, 0, first | {"image": frames[0].name}, frames[0])
        yield Row(facs or emotion or sequence, 1, peak | {"image": frames[-1].name}, frames[-1])
