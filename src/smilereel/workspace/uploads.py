"""Take uploaded videos and photos into the workspace, and queue them to be scored."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from filelock import FileLock

from smilereel.errors import MediaError
from smilereel.media.identity import content_of
from smilereel.media.kinds import is_photo, is_video
from smilereel.media.photo import Photo
from smilereel.media.video import Video
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.workspace import backlog
from smilereel.workspace.layout import Workspace

LONGEST_NAME = 60  # characters, of which some take four bytes


class Upload(NamedTuple):
    path: Path
    content: str
    is_new: bool


@contextmanager
def receiving(workspace: Workspace, name: str) -> Iterator[Path]:
    """Give a hidden path to write an upload to. It is gone once the block ends."""
    given = Path(_safe(name))
    if not (is_video(given) or is_photo(given)):
        raise MediaError(f"{given}: not a kind of video or photo that smilereel reads")
    with files.staging(workspace.videos) as aside:
        yield aside / f"{given.stem[:LONGEST_NAME]}{given.suffix}"


def accept_upload(workspace: Workspace, received: Path, album: str = "") -> Upload:
    """Move a video into data/videos, or a photo into an album there, and never over a file."""
    try:
        _check_opens(received)
    except MediaError as error:
        raise MediaError(str(error).replace(str(received), received.name)) from None
    content = files.sha256(received)
    if content in Forgotten.read(workspace.forgotten):
        raise MediaError(f"{received.name}: erased by `smilereel forget`, so it is not taken back")

    folder = workspace.videos
    if is_photo(received):
        folder /= _safe(album)[:LONGEST_NAME] or f"Photos {date.today()}"
    with FileLock(workspace.state / "upload.lock"):
        folder.mkdir(exist_ok=True)
        if twin := _twin_in(folder, received, content):
            return Upload(twin, content, is_new=False)
        path = _free_path(folder, received)
        shutil.move(received, path)
        backlog.enqueue(workspace, path, content, uploaded=True)
    return Upload(path, content, is_new=True)


def _safe(name: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(name).name).strip(". ")


def _check_opens(path: Path) -> None:
    if is_photo(path):
        Photo.read(path, enough=64)
    else:
        with Video(path) as video:
            next(video.frames())


def _twin_in(folder: Path, received: Path, content: str) -> Path | None:
    size = received.stat().st_size
    alike = (path for path in folder.iterdir() if path.is_file() and path.stat().st_size == size)
    return next((path for path in alike if content_of(path) == content), None)


def _free_path(folder: Path, given: Path) -> Path:
    names = (f"{given.stem}{f'-{n}' if n > 1 else ''}{given.suffix}" for n in count(1))
    return next(p for p in map(folder.joinpath, names) if not (p.exists() or p.is_symlink()))
