"""What `smilereel forget` erased, kept as hashes so that it cannot come back."""

from collections.abc import Iterable
from pathlib import Path

from smilereel.labels.rows import Row
from smilereel.storage import files

HEADING = "# Hashes of what `smilereel forget` erased. Ingest and rescore pass over these.\n"


class Forgotten:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._hashes = set(path.read_text().splitlines()[1:]) if path.exists() else set()

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def has_name(self, name: str) -> bool:
        return bool(self) and _hashed(name) in self._hashes

    def has_picture(self, digest: str) -> bool:
        return digest in self._hashes

    def has_row(self, row: Row) -> bool:
        # The dashboard's labels are of footage that its content let in, whatever it is called.
        is_named = bool(self) and any(map(self.has_name, names_in(row)))
        return is_named and "import_entry" not in row.cells

    def add(self, names: Iterable[str], digests: Iterable[str]) -> None:
        self._hashes |= {*map(_hashed, names), *digests}
        files.write(self._path, HEADING + "".join(f"{line}\n" for line in sorted(self._hashes)))


def names_in(row: Row) -> set[str]:
    """The names by which a row's subject or video can be asked for."""
    return {
        row.cells.get("subject", ""),
        row.cells.get("video", ""),
        row.video,
        Path(row.video).stem,
    } - {""}


def _hashed(name: str) -> str:
    return files.short_hash(f"name:{name.casefold()}")
