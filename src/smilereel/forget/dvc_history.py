"""The old versions of a workspace's folders that DVC's cache keeps."""

import json
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from smilereel.workspace.dvc import cache_objects
from smilereel.workspace.layout import Workspace

type Snapshot = dict[PurePosixPath, Path]  # where the cache has each file of a folder at one time


def snapshots(workspace: Workspace) -> Iterator[Snapshot]:
    if not (workspace.root / ".dvc").is_dir():
        return
    objects = cache_objects(workspace)
    for listing in objects.glob("*/*.dir"):
        yield {
            PurePosixPath(entry["relpath"]): objects / entry["md5"][:2] / entry["md5"][2:]
            for entry in json.loads(listing.read_bytes())
        }


def versions_of(workspace: Workspace, name: str) -> set[Path]:
    """Every cached version of a file at the top of a versioned folder."""
    found = (snapshot.get(PurePosixPath(name)) for snapshot in snapshots(workspace))
    return {path for path in found if path and path.exists()}
