"""What `smilereel forget` erased, kept as hashes so that it cannot come back."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from smilereel.storage import files
from smilereel.wording import folded

HEADING = "# Hashes of what `smilereel forget` erased. Ingest and rescore pass over these.\n"

# A bar keeps out the labels of a subject, those of a video's frames, one row of a table, or one
# rater's labels of one picture. `asked` lets an interrupted erasure be finished, and `name` is
# format 1's bar on any subject or video of that name.
Kind = Literal["subject", "frames", "row", "rating", "asked", "name"]


def bar(kind: Kind, text: str) -> str:
    return files.short_hash(f"{kind}:{folded(text)}")


@dataclass(frozen=True)
class Forgotten:
    """The SHA-256 of each erased video and picture, and the bars."""

    hashes: frozenset[str] = frozenset()

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(frozenset(path.read_text().splitlines()[1:] if path.exists() else ()))

    def write(self, path: Path) -> None:
        files.write(path, HEADING + "".join(f"{line}\n" for line in sorted(self.hashes)))

    def __bool__(self) -> bool:
        return bool(self.hashes)

    def __contains__(self, content: object) -> bool:
        return content in self.hashes

    def bars(self, kind: Kind, text: str) -> bool:
        return bool(self and text) and bar(kind, text) in self.hashes

    def adding(self, hashes: Iterable[str]) -> Self:
        return type(self)(self.hashes.union(hashes) - {""})
