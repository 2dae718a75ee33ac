"""Take an uploaded video into the workspace."""

import re
import shutil
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from filelock import FileLock

from smilereel.errors import MediaError
from smilereel.media.kinds import is_video
from smilereel.media.video import Video
from smilereel.storage import files
from smilereel.workspace.layout import Workspace


def save_upload(workspace: Workspace, name: str, content: BinaryIO) -> Path:
    """Into data/videos whatever its name says, and never over another file."""
    given = Path(re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(name).name).lstrip(". "))
    if not is_video(given):
        raise MediaError(f"{given}: not a kind of video that smilereel reads")
    with FileLock(workspace.state / "upload.lock"):
        names = (f"{given.stem[:60]}{f'-{n}' if n > 1 else ''}{given.suffix}" for n in count(1))
        path = next(
            p for p in map(workspace.videos.joinpath, names) if not (p.exists() or p.is_symlink())
        )
        with files.replacing(path) as aside:
            with aside.open("wb") as file:
                shutil.copyfileobj(content, file)
            try:
                Video(aside).container.close()
            except MediaError as error:
                raise MediaError(str(error).replace(str(aside), given.name)) from None
    return path
