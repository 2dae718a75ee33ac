"""Find and align each label's face, remembering the work so that only new pictures cost any."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smilereel.errors import MediaError
from smilereel.faces import boxes
from smilereel.faces.detectors import load_detector
from smilereel.faces.landmarks import load_landmarker
from smilereel.faces.still import PHOTO_SIDE, labelled_face
from smilereel.features.chips import Chips
from smilereel.labels.pictures import Picture, load_pictures
from smilereel.labels.rows import Rejection, Row
from smilereel.labels.validation import Label
from smilereel.media.photo import Photo
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.storage import files
from smilereel.threads import library_threads_off, mapped


class Aligned(NamedTuple):
    """One face, placed by the reader and by two kinds of landmarks; or why there is none."""

    file_digest: str
    problem: str | None = None
    picture: str = ""  # a hash of the pixels, the same whatever the file format
    face: str = ""
    locator_pixels: bytes = b""
    locator_shape: bytes = b""
    clm_pixels: bytes = b""
    clm_shape: bytes = b""
    crop: bytes = b""
    fitted: bool = False  # whether the landmarks are good; if not, the crop stands in for both


class LabelledFace(NamedTuple):
    label: Label
    face: Aligned


@dataclass(frozen=True)
class Alignment:
    faces: list[LabelledFace]
    rejections: list[Rejection]


class Aligner:
    def __init__(self, cache: Path, detector: str, model: Bundle | None = None) -> None:
        """`model`, by default the starter, is the one whose reader places the crops."""
        model = model or Bundle.load(STARTERS["starter"])
        self._cache = cache
        self._detector = load_detector(detector)
        self._fitter = model.fitter(landmarks=True)
        self._plain = load_landmarker("clm")
        weights = hashlib.sha256((files.WEIGHTS / "landmarks.npz").read_bytes())
        weights.update(b"" if model.reader is None else model.reader.tobytes())
        self._tools = f"{self._detector.name} {weights.hexdigest()}"
        self.processed = 0

    def align(self, labels: Sequence[Label]) -> Alignment:
        """Find each label's face, or reject its row."""
        label_of = {label.row: label for label in labels}
        found: dict[Row, Aligned] = {}
        rejections = []
        with closing(_connect(self._cache)) as cache, library_threads_off():
            stored = cache.execute("SELECT * FROM faces")
            known = {key: Aligned._make([*rest, bool(fitted)]) for key, *rest, fitted in stored}
            keys: dict[Row, str] = {}

            def new_pictures() -> Iterator[Picture]:
                seen = set(known)
                for loaded in load_pictures(label_of):
                    if isinstance(loaded, Rejection):
                        rejections.append(loaded)
                        continue
                    key = f"{loaded.sha256} {label_of[loaded.row].box} {self._tools}"
                    keys[loaded.row] = key
                    if key not in seen:
                        seen.add(key)
                        yield loaded

            def work(picture: Picture) -> tuple[str, Aligned]:
                return keys[picture.row], self._one(picture, label_of[picture.row].box)

            for key, face in mapped(work, new_pictures(), min(os.cpu_count() or 1, 8), 32):
                known[key] = face
                cache.execute(f"REPLACE INTO faces VALUES (?{', ?' * len(face)})", (key, *face))
                self.processed += 1
                if self.processed % 200 == 0:
                    cache.commit()
            unused = [(key,) for key in set(known) - set(keys.values())]
            cache.executemany("DELETE FROM faces WHERE key = ?", unused)
            cache.commit()
        for row, key in keys.items():
            if problem := known[key].problem:
                rejections.append(Rejection(row, problem))
            else:
                found[row] = known[key]
        faces = [LabelledFace(label, found[label.row]) for label in labels if label.row in found]
        return Alignment(faces, rejections)

    def _one(self, loaded: Picture, box: tuple[float, ...] | None) -> Aligned:
        digest = loaded.sha256
        try:
            photo = Photo.decode(loaded.content, "the picture", PHOTO_SIDE)
        except MediaError as error:
            return Aligned(digest, str(error))
        region = None if box is None else np.array(box, np.float32) / photo.zoom
        if region is not None and not (boxes.iou(region[None], np.array([[0, 0, *photo.size]]))):
            return Aligned(digest, "the box lies outside the picture")
        face = labelled_face(photo, self._detector, self._fitter, region)
        if not len(face):
            return Aligned(digest, "no face was found in the picture")

        landmarks = self._fitter.landmarks(photo.grey, face)
        default = plain = Chips.of(photo.grey, face, landmarks)
        if default.fitted[0]:
            plain = Chips.cut(photo.grey, self._plain.fit(photo.grey, landmarks.shapes)[0])
        picture = picture_hash(photo)
        x, y = boxes.centres(face.boxes)[0]
        return Aligned(
            file_digest=digest,
            picture=picture,
            face=f"{picture}@{x:.0f},{y:.0f}",
            locator_pixels=default.pixels.tobytes(),
            locator_shape=default.shapes.tobytes(),
            clm_pixels=plain.pixels.tobytes(),
            clm_shape=plain.shapes.tobytes(),
            crop=default.crops.tobytes(),
            fitted=bool(default.fitted[0]),
        )


def picture_hash(photo: Photo) -> str:
    return hashlib.sha256(photo.colour().tobytes()).hexdigest()[:24]


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    cache = sqlite3.connect(path, timeout=60)
    cache.execute("PRAGMA secure_delete = ON")  # a forgotten face must not linger in free pages
    columns = ["key", *Aligned._fields]
    if [name for _, name, *_ in cache.execute("PRAGMA table_info(faces)")] != columns:
        cache.execute("DROP TABLE IF EXISTS faces")  # another release's
        cache.execute(f"CREATE TABLE faces ({', '.join(columns)}, PRIMARY KEY (key))")
    return cache
