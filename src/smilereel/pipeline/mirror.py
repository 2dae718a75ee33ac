"""Mirror the registry, but only if that could change anything: MLflow takes seconds to load."""

from contextlib import suppress

from smilereel.registry.mlflow_basics import TEAM_URI
from smilereel.storage import files
from smilereel.workspace import release
from smilereel.workspace.layout import Workspace


def mirror_if_changed(workspace: Workspace) -> str | None:
    """Mirror, unless the models and the workspace's own MLflow are as they were last time."""
    last = workspace.state / "mirrored"
    with suppress(FileNotFoundError):
        if not TEAM_URI and last.read_text() == _stamp(workspace):
            return None
    from smilereel.registry.mirror import mirror

    note = mirror(workspace)
    files.write(last, "" if note else _stamp(workspace))  # a note is repeated until it is heeded
    return note


def _stamp(workspace: Workspace) -> str:
    paths = sorted([*workspace.models.rglob("*"), *workspace.home.glob("mlflow.db*")])
    changes = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return files.short_hash(repr((changes, workspace.params.tracking, release.fingerprint())))
