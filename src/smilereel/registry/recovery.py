"""Get back versions that git records but the DVC remote was never sent."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from smilereel.models.bundle import FILE_NAME
from smilereel.registry.versions import Version, copy_version_files, versions
from smilereel.storage import files
from smilereel.workspace import dvc
from smilereel.workspace.git import git
from smilereel.workspace.layout import Workspace


def recover_versions(workspace: Workspace) -> None:
    """Fetch each missing version as data/trained, from the commit that added its record.

    Release 0.1.0 pushed that folder and not models/, and a disposable worker kept neither.
    """
    for version in versions(workspace):
        if not (workspace.models / version.version / FILE_NAME).exists():
            with suppress(dvc.DvcError, OSError):  # whatever needs it will say that it is missing
                _recover(workspace, version)


def _recover(workspace: Workspace, version: Version) -> None:
    from dvc.api import DVCFileSystem

    folder = workspace.models / version.version
    added = git(workspace.root, "log", "-1", "--format=%H", "--diff-filter=A", f"{folder}.json")
    with TemporaryDirectory() as scratch:
        trained = Path(scratch) / "trained"
        with dvc.repository(workspace):  # for its errors
            then = DVCFileSystem(str(workspace.root), rev=added)
            then.get("data/trained", str(trained), recursive=True)
        if files.sha256(trained / FILE_NAME) == version.training.digest:
            copy_version_files(trained, folder)
            dvc.track(workspace, folder)
