"""Name footage by where it is in the library, and never by where it is on the server."""

import os
import re
from functools import lru_cache
from pathlib import Path, PurePath

from smilereel.errors import SmilereelError
from smilereel.workspace.layout import Workspace

FOLDERS = re.compile(r"(?<![\w:/.~])(?:[A-Za-z]:)?[/\\](?:[^/\\:\n]*[^/\\:\s][/\\])+")


def shown_path(workspace: Workspace, path: Path) -> str:
    """Give a path below data/videos or from its footage folder on, or else its last two parts."""
    text = os.fspath(path)
    for prefix in _prefixes(workspace):
        if text.startswith(prefix):
            return PurePath(text.removeprefix(prefix)).as_posix()
    return PurePath(*path.parts[-2:]).as_posix()


def without_paths(workspace: Workspace, message: object) -> str:
    """Shorten the paths in a message that a browser will be shown."""
    text = str(message)
    for prefix in _prefixes(workspace):
        text = text.replace(prefix, "")
    return FOLDERS.sub("", text.replace(str(workspace.root), "the workspace"))


def _prefixes(workspace: Workspace) -> tuple[str, ...]:
    try:
        return _prefixes_of(workspace.root, workspace.videos, workspace.params.rescore.folders)
    except SmilereelError:  # the message may be about params.yaml itself
        return _prefixes_of(workspace.root, workspace.videos, ())


@lru_cache(maxsize=8)
def _prefixes_of(root: Path, videos: Path, folders: tuple[str, ...]) -> tuple[str, ...]:
    above = [(root / Path(folder).expanduser()).resolve().parent for folder in folders]
    places = {root, videos, videos.resolve(), *(p for p in above if p != p.parent)}
    return tuple(sorted((f"{place}{os.sep}" for place in places), key=len, reverse=True))
