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
from smilereel.storage import files
from smilereel.threads import library_threads_off, mapped


class Aligned(NamedTuple):
    """One face, aligned by the default landmarks and by the plain CLM's; or why there is none."""

    file_digest: str
    problem: str | None = None
    picture: str = ""  # a hash of the pixels, the same whatever the file format
    face: str = ""
    locator_pixels: bytes = b""
    locator_shape: bytes = b""
    clm_pixels: bytes = b""
    clm_shape: bytes = b""


class LabelledFace(NamedTuple):
    label: Label
    face: Aligned


@dataclass(frozen=True)
class Alignment:
    faces: list[LabelledFace]
    rejections: list[Rejection]


class Aligner:
    def __init__(self, cache: Path, detector: str) -> None:
        self._cache, self._detector = cache, load_detector(detector)
        self._landmarker, self._plain = load_landmarker("locator"), load_landmarker("clm")
        self._tools = f"{self._detector.name} {files.sha256(files.WEIGHTS / 'landmarks.npz')}"
        self.processed = 0

    def align(self, labels: Sequence[Label]) -> Alignment:
        """Find each label's face, or reject its row."""
        label_of = {label.row: label for label in labels}
        found: dict[Row, Aligned] = {}
        rejections = []
        with closing(_connect(self._cache)) as cache, library_threads_off():
            known = {key: Aligned(*rest) for key, *rest in cache.execute("SELECT * FROM faces")}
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
        face = labelled_face(photo, self._detector, self._landmarker, region)
        if not len(face) or (region is not None and not face.fitted[0]):
            return Aligned(
                digest, f"no face was found in the {'picture' if box is None else 'box'}"
            )
        if not face.scorable(photo.size)[0]:
            return Aligned(digest, "the face is in profile, hidden or too small")

        plain = self._plain.fit(photo.grey, face.shapes)[0]
        picture = picture_hash(photo)
        x, y = boxes.centres(face.boxes)[0]
        chips = [Chips.cut(photo.grey, shapes) for shapes in (face.shapes, plain)]
        arrays = (part.tobytes() for chip in chips for part in (chip.pixels, chip.shapes))
        return Aligned(digest, None, picture, f"{picture}@{x:.0f},{y:.0f}", *arrays)


def picture_hash(photo: Photo) -> str:
    return hashlib.sha256(photo.colour().tobytes()).hexdigest()[:24]


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    cache = sqlite3.connect(path, timeout=60)
    cache.execute("PRAGMA secure_delete = ON")  # a forgotten face must not linger in free pages
    cache.execute(
        f"CREATE TABLE IF NOT EXISTS faces (key PRIMARY KEY, {', '.join(Aligned._fields)})"
    )
    return cache
