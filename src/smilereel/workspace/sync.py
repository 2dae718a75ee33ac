"""A disposable worker's workspace: cloned and pulled before a run, committed and pushed after."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from smilereel.errors import SmilereelError
from smilereel.workspace.layout import Workspace
from smilereel.workspace.version_control import commit, dvc, git, identity, track


def origin_of(workspace: Workspace) -> tuple[str, str]:
    """The repository and branch that workers clone."""
    url = git(workspace.root, "remote", "get-url", "origin", check=False)
    if not url:
        raise SmilereelError(
            "schedule.sync needs a git remote called origin, for workers to clone."
        )
    parts = urlsplit(url)
    if parts.password or (parts.username and parts.scheme.startswith("http")):
        raise SmilereelError(
            "origin's address holds credentials, which Prefect would show to everyone."
        )
    if "remote =" not in (workspace.root / ".dvc/config").read_text():
        raise SmilereelError(
            "schedule.sync needs a default DVC remote: `dvc remote add -d NAME URL`."
        )
    local = workspace.root / url
    return str(local.resolve()) if local.exists() else url, git(
        workspace.root, "branch", "--show-current"
    )


@contextmanager
def borrowed(repository: str, branch: str) -> Iterator[Workspace]:
    """What was finished is pushed even if a later step failed."""
    if not os.environ.get("MLFLOW_TRACKING_URI"):
        raise SmilereelError(
            "Set MLFLOW_TRACKING_URI on this worker, or its runs vanish with its clone."
        )
    with TemporaryDirectory(prefix="smilereel-", ignore_cleanup_errors=True) as scratch:
        workspace = Workspace(Path(scratch).resolve() / "workspace")
        git(Path(scratch), "clone", "--quiet", "--branch", branch, "--", repository, "workspace")
        pointers = git(workspace.root, "ls-files", "*.dvc").splitlines()
        if (workspace.root / "dvc.lock").exists():
            dvc(workspace.root, "pull")
        elif pointers:
            dvc(workspace.root, "pull", *pointers)
        try:
            yield workspace
        finally:
            _hand_back(workspace, branch)


def _hand_back(workspace: Workspace, branch: str) -> None:
    root = workspace.root
    if workspace.results.exists():
        track(workspace, workspace.results)
    dvc(root, "push")  # before git, so that no commit names data that is not there
    commit(root, "Retrain on schedule", ".")
    git(root, *identity(root), "pull", "--quiet", "--rebase", "origin", branch)
    git(root, "push", "--quiet", "origin", branch)
