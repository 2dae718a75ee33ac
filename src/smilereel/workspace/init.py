"""Make a workspace."""

from pathlib import Path

from smilereel.config.params import Params
from smilereel.errors import SmilereelError
from smilereel.storage import files
from smilereel.storage.forgotten import HEADING
from smilereel.workspace.layout import Workspace
from smilereel.workspace.version_control import commit, dvc, git, track

TEMPLATES = Path(__file__).with_name("templates")


def params_file(params: Params) -> str:
    lines = ["# Every setting. A key that is left out keeps its default."]
    return "\n".join([*lines, *params.yaml_lines(), ""])


def init_workspace(root: Path, params: Params | None = None) -> Workspace:
    """Safe to repeat: nothing that is already there is replaced."""
    workspace = Workspace(root.resolve())
    root = workspace.root
    if (root / "dvc.yaml").exists() and Workspace.around(root) != workspace:
        raise SmilereelError(f"{root} already has another project's dvc.yaml")
    if (root / "params.yaml").exists():
        Params.read(root / "params.yaml")
    workspace.videos.mkdir(parents=True, exist_ok=True)
    if not workspace.labels.with_suffix(".dvc").exists():
        workspace.labels.mkdir(exist_ok=True)

    starting = {
        "params.yaml": params_file(params or Params()),
        "dvc.yaml": (TEMPLATES / "dvc.yaml").read_text(),
        "data/forgotten.txt": HEADING,
    }
    for name, content in starting.items():
        if not (root / name).exists():
            files.write(root / name, content)
    ignore, ours = root / ".gitignore", (TEMPLATES / "ignored.txt").read_bytes()
    theirs = ignore.read_bytes() if ignore.exists() else b""
    if b"/.smilereel/" not in theirs:
        files.write(ignore, (theirs + b"\n" + ours).lstrip())

    if not (root / ".git").exists():
        git(root, "init", "--quiet", "--initial-branch=main")
    if not (root / ".dvc").exists():
        dvc(root, "init", "--quiet")
        files.write(
            root / ".dvc/config", "[core]\n    analytics = false\n    check_update = false\n"
        )
    if not workspace.labels.with_suffix(".dvc").exists():  # so a bare `dvc repro` versions them
        track(workspace, workspace.labels)
    if not git(root, "rev-parse", "--verify", "HEAD", check=False):  # `dvc exp` needs a commit
        commit(
            root,
            "Start a smilereel workspace",
            *starting,
            ".gitignore",
            ".dvc",
            ".dvcignore",
            "data/labels.dvc",
        )
    return workspace
