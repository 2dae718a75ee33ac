"""Make a workspace."""

from pathlib import Path

from smilereel.config.params import Params
from smilereel.errors import SmilereelError
from smilereel.storage import files
from smilereel.storage.forgotten import HEADING
from smilereel.workspace import dvc
from smilereel.workspace.git import commit, git, head
from smilereel.workspace.layout import Workspace
from smilereel.workspace.upgrade import upgrade

TEMPLATES = Path(__file__).with_name("templates")
KEPT_BY_DVC = ("data/labels", "data/faces", "data/trained")
KEPT_BY_GIT = ("data/labels.dvc", "dvc.lock", "models/2.dvc")


def params_file(params: Params) -> str:
    lines = ["# Every setting. A key that is left out keeps its default."]
    return "\n".join([*lines, *params.yaml_lines(), ""])


def init_workspace(root: Path, params: Params | None = None) -> Workspace:
    """Make `root` a workspace. It is safe to repeat, as nothing already there is replaced."""
    workspace = Workspace(root.resolve())
    root = workspace.root
    if (root / "dvc.yaml").exists() and Workspace.around(root) != workspace:
        raise SmilereelError(f"{root} already has another project's dvc.yaml")
    if (root / "params.yaml").exists():
        Params.read(root / "params.yaml")
    root.mkdir(parents=True, exist_ok=True)
    if not (root / ".git").exists():
        git(root, "init", "--quiet", "--initial-branch=main")
    _check_repository(root)

    is_tracked = workspace.labels.with_suffix(".dvc").exists()
    workspace.videos.mkdir(parents=True, exist_ok=True)
    if not is_tracked:
        workspace.labels.mkdir(exist_ok=True)
    starting = {
        "params.yaml": params_file(params or Params()),
        "dvc.yaml": (TEMPLATES / "dvc.yaml").read_text(),
        "data/forgotten.txt": HEADING,
    }
    for name, content in starting.items():
        if not (root / name).exists():
            files.write(root / name, content)
    ignore = root / ".gitignore"
    theirs = ignore.read_bytes() if ignore.exists() else b""
    if b"/.smilereel/" not in theirs:
        files.write(ignore, (theirs + b"\n" + (TEMPLATES / "ignored.txt").read_bytes()).lstrip())
    upgrade(workspace)

    if not (root / ".dvc").exists():
        dvc.initialise(workspace)
    if not is_tracked:  # so that a bare `dvc repro` versions them
        dvc.track(workspace, workspace.labels)
    if not head(root):  # `dvc exp` needs a commit
        ours = (*starting, ".gitignore", ".dvc", ".dvcignore", "data/labels.dvc")
        commit(root, "Start a smilereel workspace", *ours)
    return workspace


def _check_repository(root: Path) -> None:
    """Refuse a repository in which DVC could not work, before anything is changed."""
    if tracked := [folder for folder in KEPT_BY_DVC if git(root, "ls-files", "--", folder)]:
        raise SmilereelError(
            f"git tracks {' and '.join(tracked)}, which a workspace keeps in DVC so that no face "
            f"is committed. Nothing was changed. Run `git rm -r --cached {' '.join(tracked)}`, "
            "which leaves the files in place, then commit and try again."
        )
    if ignored := git(root, "check-ignore", "--", *KEPT_BY_GIT, check=False).splitlines():
        raise SmilereelError(
            f"git ignores {ignored[0]}, which a workspace must commit. Narrow the rule that "
            f"`git check-ignore -v {ignored[0]}` shows, and try again."
        )
