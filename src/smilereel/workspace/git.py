"""The git commands that a workspace needs."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from smilereel.errors import SmilereelError

# For a machine on which nobody has told git who they are.
ROBOT = ("-c", "user.name=smilereel", "-c", "user.email=smilereel@localhost")


class GitError(SmilereelError):
    """A git command failed."""


def git(
    root: Path, *arguments: str, check: bool = True, env: Mapping[str, str] | None = None
) -> str:
    """Run git and return its output. Without `check`, a failure returns nothing."""
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
        )
    except FileNotFoundError:
        raise SmilereelError("A workspace needs git, which is not installed.") from None
    if check and done.returncode:
        raise GitError(f"git failed: {' '.join(done.stderr.splitlines()[:4])}")
    return "" if done.returncode else done.stdout.strip()


def identity(root: Path) -> tuple[str, ...]:
    """Give the options that let git commit on this machine."""
    return () if git(root, "config", "user.email", check=False) else ROBOT


def head(root: Path) -> str:
    """Give the current commit, or nothing before the first."""
    return git(root, "rev-parse", "--verify", "HEAD", check=False)


def commit(root: Path, message: str, *paths: str) -> None:
    """Commit `paths` to the current branch, if they have changed."""
    git(root, "add", "--all", "--", *paths)
    if git(root, "diff", "--cached", "--name-only", "--", *paths):
        git(root, *identity(root), "commit", "--quiet", "--message", message, "--", *paths)


def snapshot(home: Path, work_tree: Path, message: str, paths: Sequence[str]) -> str:
    """Give a commit that is HEAD with `paths` as they are in `work_tree`.

    The branch and the index stay as they are, so nobody's unfinished work is committed for them.
    """
    parent = head(home)
    if not parent:
        return ""
    repository = git(home, "rev-parse", "--absolute-git-dir")
    with TemporaryDirectory() as scratch:
        aside = {
            "GIT_DIR": repository,
            "GIT_WORK_TREE": str(work_tree),
            "GIT_INDEX_FILE": str(Path(scratch) / "index"),
        }
        present = [path for path in paths if (work_tree / path).exists()]
        git(work_tree, "read-tree", parent, env=aside)
        git(work_tree, "add", "--force", "--", *present, env=aside)
        tree = git(work_tree, "write-tree", env=aside)
    if tree == git(home, "rev-parse", "HEAD^{tree}"):
        return parent
    commit_tree = ("commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)
    return git(home, *identity(home), *commit_tree)
