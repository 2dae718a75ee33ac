"""What a workspace asks of DVC. It runs in this process, as its command takes a second to start."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from smilereel.errors import SmilereelError
from smilereel.storage import dvc_cache, files
from smilereel.workspace.layout import Workspace

Stage = Literal["ingest", "train"]


class DvcError(SmilereelError):
    """DVC refused or failed."""


@contextmanager
def repository(workspace: Workspace, create: bool = False) -> Iterator[Any]:
    """Open the workspace's DVC repository, and turn its errors into ours."""
    from dvc.dependency.param import MissingParamsError
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.ERROR)  # its advice is for its own command line
    root = str(workspace.root)
    try:
        with Repo.init(root) if create else Repo(root) as repo:
            yield repo
    except MissingParamsError as error:
        raise SmilereelError(
            f"{error} DVC needs the keys that dvc.yaml names, even at their defaults: at least "
            "`ingest: {expressions: []}` and `train: {}`."
        ) from None
    except DvcException as error:
        cause = f": {error.__cause__}" if error.__cause__ else ""
        raise DvcError(" ".join(f"DVC failed: {error}{cause}".split())) from error


def initialise(workspace: Workspace) -> None:
    """Make the workspace a DVC repository that reports nothing to anyone."""
    with repository(workspace, create=True):
        quiet = "[core]\n    analytics = false\n    check_update = false\n"
        files.write(workspace.root / ".dvc/config", quiet)


def track(workspace: Workspace, path: Path) -> None:
    """Version a folder, as `dvc add` does."""
    pointer = path.with_name(f"{path.name}.dvc")
    with repository(workspace) as repo:
        if not pointer.exists() or repo.status([str(pointer)]):
            # Relinking would rewrite the folder, and could lose a file dropped in meanwhile.
            repo.add(str(path), relink=False)


def is_current(workspace: Workspace, stage: Stage) -> bool:
    """Tell whether `dvc repro` would skip the stage."""
    with repository(workspace) as repo:
        return not repo.status([_address(workspace, stage)])


def input_hashes(workspace: Workspace, stage: Stage) -> list[str]:
    """Give the hash of each file and the value of each setting that the stage reads."""
    with repository(workspace) as repo:
        [found] = repo.stage.collect(_address(workspace, stage))
        return [str(dependency.get_hash().value) for dependency in found.deps]


def commit_stage(workspace: Workspace, stage: Stage, inputs: list[str]) -> None:
    """Record in dvc.lock that the stage has run on `inputs`, as `dvc commit` does.

    If they changed while it ran, it stays out of date, so that the next run reads the change.
    """
    if input_hashes(workspace, stage) == inputs:
        with repository(workspace) as repo:
            repo.commit(_address(workspace, stage), force=True, relink=False)


def content_hash(workspace: Workspace, folder: Path) -> str:
    """Give a versioned folder's hash, as dvc.lock and the remote know it."""
    with repository(workspace) as repo:
        [output] = repo.find_outs_by_path(str(folder))
        return str(output.get_hash().value)


def cache_objects(workspace: Workspace) -> Path:
    """Give the folder in which DVC's cache keeps files by their MD5."""
    with repository(workspace) as repo:
        return Path(repo.cache.local.path)


def remote_names(workspace: Workspace) -> list[str]:
    with repository(workspace) as repo:
        return list(repo.config["remote"])


def check_pulled(workspace: Workspace) -> None:
    """Refuse labels that were never pulled, as tracking them would record them as deleted."""
    pointer = workspace.labels.with_suffix(".dvc")
    if not pointer.exists():
        return
    tracked = dvc_cache.Pointer.read(pointer)
    if not tracked.nfiles:
        return
    listing = dvc_cache.object_path(cache_objects(workspace), tracked.md5)
    if not listing.exists() or not workspace.labels.exists():
        raise SmilereelError("The labels that git names are not on this machine. Run `dvc pull`.")


def _address(workspace: Workspace, stage: Stage) -> str:
    return f"{workspace.root / 'dvc.yaml'}:{stage}"
