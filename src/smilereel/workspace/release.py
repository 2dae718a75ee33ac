"""Which release and weights made a stage's output. DVC cannot see them, as they are installed."""

from functools import cache
from pathlib import Path

from smilereel import __version__
from smilereel.storage import files

FILE_NAME = "release.txt"


@cache
def fingerprint() -> dict[str, str]:
    """Give this release's version, and the SHA-256 of each of its weights."""
    weights = sorted(path for path in files.WEIGHTS.iterdir() if path.is_file())
    return {"version": __version__} | {path.stem: files.sha256(path) for path in weights}


def stamp(folder: Path) -> None:
    """Note in an output folder that this release made it."""
    files.write(folder / FILE_NAME, _text())


def made(folder: Path) -> bool:
    """Tell whether this release, with these weights, made the folder."""
    path = folder / FILE_NAME
    return path.exists() and path.read_bytes() == _text().encode()


def _text() -> str:
    return "".join(f"{name} {value}\n" for name, value in fingerprint().items())
