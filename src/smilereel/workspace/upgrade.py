"""Bring a workspace that an earlier release made up to date."""

from smilereel.storage import files
from smilereel.workspace.layout import Workspace

# DVC takes the first pattern to hide models/ itself, and so never pushed or pulled a model.
HIDES_MODELS, HIDES_VERSIONS = b"/models/*/", b"/models/[0-9]*/"
EXPORTS = (b"/selects/", b"stills/", b"apex.jpg", b"summary.jpg", b"reel.mp4", b"annotated.mp4")


def upgrade(workspace: Workspace) -> None:
    """Mend the workspace's .gitignore. It is safe to repeat, and keeps people's own lines."""
    path = workspace.root / ".gitignore"
    before = path.read_bytes() if path.exists() else b""
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    lines = [
        HIDES_VERSIONS if line.strip() == HIDES_MODELS else line for line in before.splitlines()
    ]
    # A line that is negated or commented out is somebody's decision.
    decided = {line.strip().lstrip(b"!# ") for line in lines}
    missing = [pattern for pattern in EXPORTS if pattern not in decided]
    if missing:  # first, because later lines win, and those are people's own
        lines = [b"# Exported pictures and videos show faces.", *missing, b"", *lines]
    if lines != before.splitlines():
        files.write(path.resolve(), newline.join([*lines, b""]))
