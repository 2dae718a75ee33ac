"""Find and align each label's face, remembering the work so that only new pictures cost any."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from smilereel.labels.aligned import Aligned, FaceFinder, Wanted
from smilereel.labels.pictures import load_pictures
from smilereel.labels.rows import Rejection, Row
from smilereel.labels.validation import Label
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.storage import files
from smilereel.threads import mapped
from smilereel.workers import processes_for, unwatched

FACE_SECONDS = 0.012  # of one core, roughly
FACES_A_TASK = 32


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
        self._finder = FaceFinder(model, detector)
        weights = hashlib.sha256((files.WEIGHTS / "landmarks.npz").read_bytes())
        weights.update(b"" if model.reader is None else model.reader.tobytes())
        self._tools = f"{self._finder.detector.name} {weights.hexdigest()}"
        self.processed = 0

    def align(self, labels: Sequence[Label]) -> Alignment:
        """Find each label's face, or reject its row."""
        label_of = {label.row: label for label in labels}
        keys: dict[Row, str] = {}
        rejections = []
        with closing(_connect(self._cache)) as cache:
            stored = cache.execute("SELECT * FROM faces")
            known = {key: Aligned._make([*rest, bool(fitted)]) for key, *rest, fitted in stored}

            def new_faces() -> Iterator[tuple[str, Wanted]]:
                seen = set(known)
                for loaded in load_pictures(label_of):
                    if isinstance(loaded, Rejection):
                        rejections.append(loaded)
                        continue
                    box = label_of[loaded.row].box
                    key = keys[loaded.row] = f"{loaded.sha256} {box} {self._tools}"
                    if key not in seen:
                        seen.add(key)
                        yield key, Wanted(loaded.content, loaded.sha256, box)

            marks = ", ".join("?" * (1 + len(Aligned._fields)))
            for found in self._find(new_faces(), most=len(labels)):
                known |= found
                self.processed += len(found)
                rows = [(key, *face) for key, face in found.items()]
                cache.executemany(f"REPLACE INTO faces VALUES ({marks})", rows)
                cache.commit()
            unused = [(key,) for key in set(known) - set(keys.values())]
            cache.executemany("DELETE FROM faces WHERE key = ?", unused)
            cache.commit()
        faces = {row: known[key] for row, key in keys.items()}
        rejections += [Rejection(row, face.problem) for row, face in faces.items() if face.problem]
        good = (label for label in labels if label.row in faces and not faces[label.row].problem)
        return Alignment([LabelledFace(label, faces[label.row]) for label in good], rejections)

    def _find(
        self, wanted: Iterator[tuple[str, Wanted]], most: int
    ) -> Iterator[dict[str, Aligned]]:
        """Find up to `most` faces a batch at a time, on every core if there may be many."""
        batches = iter(lambda: dict(islice(wanted, FACES_A_TASK)), {})
        first = list(islice(batches, 2))
        expected = most if len(first) > 1 else 0
        with processes_for(FACE_SECONDS * expected, preload=FaceFinder.__module__) as workers:

            def find(batch: dict[str, Wanted]) -> dict[str, Aligned]:
                faces = workers.run(self._finder, list(batch.values()), unwatched)
                return dict(zip(batch, faces, strict=True))

            yield from mapped(find, chain(first, batches), workers.count, ahead=2 * workers.count)


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    cache = sqlite3.connect(path, timeout=60)
    cache.execute("PRAGMA secure_delete = ON")  # a forgotten face must not linger in free pages
    columns = ["key", *Aligned._fields]
    if [name for _, name, *_ in cache.execute("PRAGMA table_info(faces)")] != columns:
        cache.execute("DROP TABLE IF EXISTS faces")  # another release's
        cache.execute(f"CREATE TABLE faces ({', '.join(columns)}, PRIMARY KEY (key))")
    return cache
