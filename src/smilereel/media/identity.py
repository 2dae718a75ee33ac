"""Footage is its content: a video, or one photo, is known by the SHA-256 of its file."""

import hashlib
from collections.abc import Container, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from smilereel.errors import MediaError
from smilereel.media.sources import Source, real
from smilereel.storage import files


class Item(NamedTuple):
    """One video or photo, as it was when it was hashed."""

    path: Path
    stamp: str
    sha256: str  # empty if the file could not be read

    def is_in_place(self) -> bool:
        """Whether the file at this path still has this content."""
        if not self.path.is_file():
            return False
        return stamp([self.path]) == self.stamp or content_of(self.path) == self.sha256


@dataclass(frozen=True)
class Footage:
    """What a source holds at this moment. An album is only a view of its photos."""

    source: Source
    stamp: str
    items: tuple[Item, ...]

    @classmethod
    def identify(cls, source: Source, known: Mapping[str, str] | None = None) -> Self:
        """Hash a source's files, except those whose stamp is `known` with its hash."""
        whole = stamp(source.files)
        items = []
        for path in source.files:
            own = stamp([path])
            try:
                items.append(Item(path, own, (known or {}).get(own) or files.sha256(path)))
            except OSError as error:
                if not source.photos:
                    raise MediaError(f"{path}: {str(error.strerror).lower()}") from None
                items.append(Item(path, own, ""))
        return cls(source, whole, tuple(items))

    @cached_property
    def path(self) -> Path:
        return real(self.source.path)

    @property
    def kind(self) -> str:
        return "album" if self.source.photos else "video"

    @cached_property
    def contents(self) -> frozenset[str]:
        return frozenset(item.sha256 for item in self.items if item.sha256)

    @cached_property
    def digest(self) -> str:
        """A video's SHA-256, or a hash of an album's listing."""
        if not self.source.photos:
            return self.items[0].sha256
        return album_digest((item.path.name, item.sha256) for item in self.items if item.sha256)

    def without(self, barred: Container[str]) -> Self:
        return replace(self, items=tuple(item for item in self.items if item.sha256 not in barred))


def stamp(paths: Iterable[Path]) -> str:
    """A hash that changes whenever the files' content might have, and costs no reading."""
    stats = ((path.name, path.stat()) for path in paths)
    return _digest((name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats)


def album_digest(photos: Iterable[tuple[str, str]]) -> str:
    """Hash the photos' names and contents, in order."""
    return _digest(photos)


def content_of(path: Path) -> str:
    """Hash a file, once for as long as its stamp stays the same."""
    return _content_of(path, stamp([path]))


def mostly_within(part: Set[str], whole: Set[str]) -> bool:
    """Whether at least half of the photos of `part` are among those of `whole`."""
    return 2 * len(part & whole) >= len(part) > 0


@lru_cache(maxsize=4096)
def _content_of(path: Path, _stamp: str) -> str:
    return files.sha256(path)


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
