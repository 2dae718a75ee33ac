"""Writing so that a crash never leaves half a file, and naming content by its hash."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

WEIGHTS = Path(__file__).parents[1] / "weights"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        yield aside
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden folder to build files in. Any that a killed process left there is removed first."""
    folder.mkdir(parents=True, exist_ok=True)
    sweep_staging(folder)
    aside = folder / f".partial-{uuid.uuid4().hex[:16]}"
    try:
        with FileLock(aside.with_suffix(".lock")):
            aside.mkdir()
            yield aside
    finally:
        shutil.rmtree(aside, ignore_errors=True)
        aside.with_suffix(".lock").unlink(missing_ok=True)


def sweep_staging(folder: Path) -> None:
    """Remove the staging folders whose locks nobody holds."""
    for aside in filter(Path.is_dir, folder.glob(".partial-*")):
        lock = aside.with_suffix(".lock")
        with suppress(Timeout):
            with FileLock(lock, timeout=0):
                shutil.rmtree(aside, ignore_errors=True)
            lock.unlink(missing_ok=True)


def sweep(folder: Path, deep: bool = True) -> None:
    """Remove what `replacing` left when its process was killed."""
    for path in folder.glob("**/.*.partial*" if deep else ".*.partial*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > 5:  # else someone may be writing it now
                path.unlink()


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as aside:
        aside.write_bytes(content.encode() if isinstance(content, str) else content)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


def cache_folder() -> Path:
    return Path(os.environ.get("SMILEREEL_CACHE_DIR") or user_cache_path("smilereel"))


def as_cell(text: str) -> str:
    """Text that a spreadsheet will show and not run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r", "'")) else text


def from_cell(cell: str) -> str:
    return cell.removeprefix("'")
