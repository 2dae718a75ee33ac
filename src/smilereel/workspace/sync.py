"""A disposable worker's workspace: cloned and pulled before a run, committed and pushed after."""

import os
import shutil
from contextlib import suppress
from urllib.parse import urlsplit

from smilereel.errors import SmilereelError
from smilereel.workspace import dvc
from smilereel.workspace.git import commit, git, identity
from smilereel.workspace.layout import Workspace
from smilereel.workspace.upgrade import upgrade


def origin_of(workspace: Workspace) -> tuple[str, str]:
    """Give the repository and branch that workers clone."""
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
    repository = str(local.resolve()) if local.exists() else url
    return repository, git(workspace.root, "branch", "--show-current")


def clone(repository: str, branch: str, workspace: Workspace) -> None:
    """Clone into a workspace of the caller's own making, replacing any earlier attempt."""
    if not os.environ.get("MLFLOW_TRACKING_URI"):
        raise SmilereelError(
            "Set MLFLOW_TRACKING_URI on this worker, or its runs vanish with its clone."
        )
    root = workspace.root
    shutil.rmtree(root, ignore_errors=True)
    git(root.parent, "clone", "--quiet", "--branch", branch, "--", repository, root.name)
    upgrade(workspace)


def pull(workspace: Workspace) -> None:
    """Pull all that DVC versions. The remote may lack a model, which is then left out."""
    root = workspace.root
    pointers = [root / name for name in git(root, "ls-files", "-z", "*.dvc").split("\0") if name]
    models = [str(pointer) for pointer in pointers if pointer.parent == workspace.models]
    needed = [str(pointer) for pointer in pointers if pointer.parent != workspace.models]
    if (root / "dvc.lock").exists():
        needed.append(str(root / "dvc.yaml"))
    if needed:
        with dvc.repository(workspace) as repo:
            repo.pull(needed)
    if models:
        with suppress(dvc.DvcError), dvc.repository(workspace) as repo:
            repo.pull(models, allow_missing=True)


def push(workspace: Workspace, branch: str) -> None:
    """Commit what the run finished, and push it to both remotes."""
    root = workspace.root
    if workspace.results.exists():
        dvc.track(workspace, workspace.results)
    with dvc.repository(workspace) as repo:
        repo.push()  # before git, so that no commit names data that is not there
    commit(root, "Retrain on schedule", ".")
    git(root, *identity(root), "pull", "--quiet", "--rebase", "origin", branch)
    git(root, "push", "--quiet", "--tags", "origin", branch)
