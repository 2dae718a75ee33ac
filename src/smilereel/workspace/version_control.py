"""The git and DVC commands that the flows need."""

import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from smilereel.errors import SmilereelError
from smilereel.processes import tethered
from smilereel.workspace.layout import Workspace

# For a machine on which nobody has told git who they are.
ROBOT = ("-c", "user.name=smilereel", "-c", "user.email=smilereel@localhost")


def dvc(root: Path, *arguments: str) -> str:
    with tethered(["dvc", *arguments], root, subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        if process.wait():
            raise SmilereelError(_cause(f"dvc {arguments[0]}", output))
    return output.strip()


def git(root: Path, *arguments: str, check: bool = True) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    except FileNotFoundError:
        raise SmilereelError("A workspace needs git, which is not installed.") from None
    if check and done.returncode:
        raise SmilereelError(_cause("git", done.stderr))
    return "" if done.returncode else done.stdout.strip()


def commit(root: Path, message: str, *paths: str) -> None:
    git(root, "add", "--all", "--", *paths)
    if git(root, "diff", "--cached", "--name-only", "--", *paths):
        git(root, *identity(root), "commit", "--quiet", "--message", message, "--", *paths)


def identity(root: Path) -> tuple[str, ...]:
    return () if git(root, "config", "user.email", check=False) else ROBOT


def git_commit(workspace: Workspace) -> str:
    return git(workspace.home, "rev-parse", "HEAD", check=False) or "none"


def track(workspace: Workspace, path: Path) -> None:
    """Relinking would rewrite the folder, and could lose a file dropped in meanwhile."""
    dvc(workspace.root, "add", "--no-relink", str(path.relative_to(workspace.root)))


def content_hash(workspace: Workspace, folder: Path) -> str:
    """The folder's DVC hash, as dvc.lock and the remote know it."""
    from dvc_data.hashfile.build import build
    from dvc_data.hashfile.db import HashFileDB
    from dvc_objects.fs.local import LocalFileSystem

    disk = LocalFileSystem()
    store = HashFileDB(disk, str(workspace.state / "cache"))
    return str(build(store, str(folder), disk, "md5", dry_run=True)[2].hash_info.value)


def cache_objects(workspace: Workspace) -> Path:
    return workspace.root / dvc(workspace.root, "cache", "dir") / "files/md5"


def check_pulled(workspace: Workspace) -> None:
    """Tracking a folder that was never pulled would record the team's labels as deleted."""
    pointer = workspace.labels.with_suffix(".dvc")
    if not pointer.exists():
        return
    [tracked] = YAML(typ="safe").load(pointer)["outs"]
    if not tracked.get("nfiles"):
        return
    listing = cache_objects(workspace) / tracked["md5"][:2] / tracked["md5"][2:]
    if not listing.exists() or not workspace.labels.exists():
        raise SmilereelError("The labels that git names are not on this machine. Run `dvc pull`.")


def _cause(program: str, output: str) -> str:
    """A stage's own error if there is one, and otherwise the program's."""
    lines = output.strip().splitlines() or ["no reason given"]
    if ours := [line for line in lines if line.startswith("error: ")]:
        return ours[0].removeprefix("error: ")
    start = next(
        (i for i, line in enumerate(lines) if line.startswith(("ERROR", "fatal"))), len(lines) - 1
    )
    crashed = any(line.startswith("Traceback") for line in lines[:start])
    return f"{program} failed: {' '.join(lines[start - crashed : start + 4])}"
