"""Delete from DVC's cache every old version of what an erasure took."""

import csv
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import pyarrow.parquet as pq

from smilereel.forget.dvc_history import Snapshot, snapshots
from smilereel.forget.label_files import hashes_of
from smilereel.forget.plan import Erasure
from smilereel.labels import dataset
from smilereel.labels.forgotten import is_forgotten
from smilereel.labels.importing import TABLE
from smilereel.labels.linked import INDEX, LINKED, Links
from smilereel.labels.rows import Row
from smilereel.media.kinds import is_photo
from smilereel.models.bundle import FILE_NAME
from smilereel.registry.versions import PICTURES
from smilereel.storage.files import from_cell
from smilereel.storage.outputs import REPORT, RESULT_FILES

_HASH = re.compile("[0-9a-f]{64}")


def purge(erasure: Erasure) -> None:
    """Call this after ingesting again, as whatever the workspace still holds is spared."""
    workspace = erasure.inventory.workspace
    places = (workspace.labels, workspace.faces, workspace.results, workspace.models)
    present = (path for place in (*places, workspace.trained) for path in place.rglob("*"))
    spared = {_md5(path) for path in present if path.is_file()}

    history = list(snapshots(workspace))
    old = {
        cached
        for snapshot in history
        for cached in snapshot.values()
        if cached.parent.name + cached.name not in spared and cached.exists()
    }
    search = _Search(erasure, old)
    tainted = {
        snapshot[name]
        for snapshot in history
        for name in search.tainted(snapshot)
        if name in snapshot
    }
    for cached in tainted & old:
        cached.chmod(0o600)  # DVC keeps them read-only
        cached.unlink()


def was_trained_on(pictures: Path, erasure: Erasure) -> bool:
    """Whether a model's list of training pictures has one that the erasure took labels from."""
    taken = erasure.forgotten.hashes | erasure.labels.pictures
    return not taken.isdisjoint(pictures.read_text().split())


class _Search:
    def __init__(self, erasure: Erasure, old: set[Path]) -> None:
        self._erasure = erasure
        self._old = old
        self._labels = erasure.inventory.workspace.labels
        self._hashes = erasure.forgotten.hashes | erasure.labels.pictures
        self._hashes_of = cache(hashes_of)
        changed = (*erasure.labels.files, *erasure.labels.rewritten, *erasure.labels.untouched)
        self._changed = {PurePosixPath(path.relative_to(self._labels)) for path in changed}

    def tainted(self, snapshot: Snapshot) -> Iterator[PurePosixPath]:
        """The files of one old version that hold something forgotten."""
        for name, cached in snapshot.items():
            if cached not in self._old:
                continue
            if is_photo(Path(name)):
                yield from [name] if self._hashes.intersection(self._hashes_of(cached)) else []
            elif name in self._changed:
                yield name
            if name.name == TABLE:
                yield from self._in_table(name, cached)
            elif name == PurePosixPath(LINKED, INDEX):
                yield from self._in_links(cached)
            elif name.name == dataset.FACES and self._has_faces(cached):
                yield from snapshot
            elif name.name == PICTURES and was_trained_on(cached, self._erasure):
                yield name.with_name(FILE_NAME)
            elif name.name in (REPORT, "merit.csv") and self._names_footage(cached):
                yield from map(name.with_name, RESULT_FILES)

    def _in_table(self, name: PurePosixPath, cached: Path) -> Iterator[PurePosixPath]:
        """An old version of one of our tables may have rows that were deleted since."""
        with cached.open(encoding="utf-8", errors="replace", newline="") as file:
            for record in csv.DictReader(file, restkey="", restval=""):
                cells = {
                    column: from_cell(cell) for column, cell in record.items() if column and cell
                }
                row = Row(self._labels / name, 1, cells)
                if is_forgotten(row, self._labels, self._erasure.forgotten):
                    yield from (name, name.parent / cells.get("image", ""))

    def _in_links(self, cached: Path) -> Iterator[PurePosixPath]:
        for link in Links.load(cached).links:
            if self._erasure.forgotten.bars("frames", link.footage):
                yield PurePosixPath(LINKED, link.picture)

    def _has_faces(self, cached: Path) -> bool:
        return not self._hashes.isdisjoint(
            pq.read_table(cached, columns=["picture"])[0].to_pylist()
        )

    def _names_footage(self, cached: Path) -> bool:
        return not self._erasure.forgotten.hashes.isdisjoint(_HASH.findall(cached.read_text()))


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()
