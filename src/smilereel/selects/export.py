"""Replace the export in a folder: all at once, and touching only the files that we wrote."""

import os
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.selects.highlight import Highlight
from smilereel.storage import files
from smilereel.storage.outputs import MANIFEST, STILLS, Exported, Manifest


class Export:
    """The files of a new export, written aside until all are complete."""

    def __init__(self, folder: Path, aside: Path) -> None:
        self._folder = folder
        self._aside = aside
        self._earlier = Manifest.of(folder).unchanged(folder)
        self._shown: dict[str, list[Highlight]] = {}

    def path_for(self, name: str, showing: Iterable[Highlight]) -> Path:
        """Where to write a file that shows these highlights. A still gives way to a user's file."""
        while self._is_taken(name) and name.startswith(f"{STILLS}/"):
            name = "-new.".join(name.rsplit(".", 1))
        if self._is_taken(name):
            raise SmilereelError(
                f"{self._folder / name} is in the way, and is not as smilereel wrote it. Move it, "
                "or give another --out."
            )
        self._shown[name] = list(showing)
        (self._aside / name).parent.mkdir(exist_ok=True)
        return self._aside / name

    def path_named(self, path: Path, showing: Iterable[Highlight]) -> Path:
        """Where to write a file that the user named. In this folder it is part of the export."""
        folder, place = self._folder.resolve(), path.parent.resolve() / path.name
        if not place.is_relative_to(folder):
            return path
        name = place.relative_to(folder).as_posix()
        self._shown[name] = list(showing)
        return self._aside / name

    def check_replaceable(self, away: Set[Highlight]) -> None:
        """Refuse to replace stills that cannot be made again, because their footage is away."""
        contents = {highlight.content for highlight in away}
        paths = {str(highlight.path) for highlight in away}
        for name, exported in self._earlier.items():
            needed = contents.intersection(exported.contents) or (
                not exported.contents and paths.intersection(exported.sources)
            )
            if needed and name.startswith(f"{STILLS}/"):
                raise SmilereelError(
                    f"{exported.sources[0]} has been moved, changed or unplugged, and the last "
                    f"export has stills of it, so {self._folder} is left as it was. Bring it back, "
                    "or give another --out."
                )

    def install(self) -> None:
        """Move the new files in, and then delete the last export's other stills."""
        new = {name: self._describe(name) for name in self._shown}
        stale = {name for name in self._earlier if name.startswith(f"{STILLS}/")} - set(new)
        # Until the end, a crash must leave both the old and the new files listed as ours.
        in_doubt = {name: each.model_copy(update={"sha256": ""}) for name, each in new.items()}
        Manifest(files=self._earlier | in_doubt).save(self._folder / MANIFEST)
        for name in new:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._aside / name).replace(self._folder / name)
        for name in stale:
            (self._folder / name).unlink()
        kept = {name: each for name, each in self._earlier.items() if name not in stale}
        Manifest(files=kept | new).save(self._folder / MANIFEST)

    def _is_taken(self, name: str) -> bool:
        return os.path.lexists(self._folder / name) and name not in self._earlier

    def _describe(self, name: str) -> Exported:
        footage = {highlight.content: str(highlight.path) for highlight in self._shown[name]}
        return Exported(
            sha256=files.sha256(self._aside / name),
            contents=tuple(footage),
            sources=tuple(footage.values()),
        )


@contextmanager
def exporting(folder: Path) -> Iterator[Export]:
    """An export that takes the last one's place only if the block succeeds."""
    with files.staging(folder) as aside:
        export = Export(folder, aside)
        yield export
        export.install()
    files.sweep(folder, deep=False)
    files.sweep(folder / STILLS, deep=False)
