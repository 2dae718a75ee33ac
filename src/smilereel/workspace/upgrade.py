"""Bring a workspace that an earlier release made up to date."""

from contextlib import suppress
from pathlib import Path

from smilereel.storage import files
from smilereel.workspace.layout import Workspace

# DVC takes the first pattern to hide models/ itself, and so never pushed or pulled a model.
HIDES_MODELS, HIDES_VERSIONS = b"/models/*/", b"/models/[0-9]*/"
EXPORTS = (b"/selects/", b"stills/", b"apex.jpg", b"summary.jpg", b"reel.mp4", b"annotated.mp4")


def upgrade(workspace: Workspace) -> None:
    """Mend what release 0.1.0 wrote. It is safe to repeat, and keeps people's own lines."""
    ignore = (workspace.root / ".gitignore").resolve()
    content = ignore.read_bytes() if ignore.exists() else b""
    # That line marks an old workspace, so it goes last, and a later choice of `encoder` stays.
    if HIDES_MODELS in map(bytes.strip, content.splitlines()):
        _use_the_reader(workspace.root / "params.yaml")
    _mend_ignore_rules(ignore, content)


def _use_the_reader(params: Path) -> None:
    """Replace the grader's old default descriptor, which sees only faces that landmarks fit."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    with suppress(FileNotFoundError, YAMLError, LookupError, TypeError):  # no such setting
        descriptors = YAML().load(params.read_bytes())["train"]["grader"]["descriptors"]
        if descriptors == ["encoder"]:
            lines = params.read_bytes().splitlines(keepends=True)
            line, _ = descriptors.lc.item(0)
            lines[line] = lines[line].replace(b"encoder", b"reader", 1)
            files.write(params.resolve(), b"".join(lines))


def _mend_ignore_rules(path: Path, content: bytes) -> None:
    before = content.splitlines()
    lines = [HIDES_VERSIONS if line.strip() == HIDES_MODELS else line for line in before]
    # A line that is negated or commented out is somebody's decision.
    decided = {line.strip().lstrip(b"!# ") for line in lines}
    missing = [pattern for pattern in EXPORTS if pattern not in decided]
    if missing:  # first, because later lines win, and those are people's own
        lines = [b"# Exported pictures and videos show faces.", *missing, b"", *lines]
    if lines != before:
        newline = b"\r\n" if b"\r\n" in content else b"\n"
        files.write(path, newline.join([*lines, b""]))
