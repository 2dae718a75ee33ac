"""Where the servers of a running `smilereel up` are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from smilereel.registry.versions import Training
from smilereel.storage import files
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import Owner

FILE_NAME = "up.json"


class Addresses(BaseModel):
    owner: Owner
    root: str  # a copied workspace must not use the original's servers
    prefect_api: str
    mlflow: str | None

    @classmethod
    def read(cls, workspace: Workspace) -> Self | None:
        path = workspace.state / FILE_NAME
        if not path.exists():
            return None
        found = cls.model_validate_json(path.read_bytes())
        return found if found.owner.is_alive() and found.root == str(workspace.home) else None

    @contextmanager
    def published(self, workspace: Workspace) -> Iterator[None]:
        files.write(workspace.state / FILE_NAME, self.model_dump_json())
        try:
            yield
        finally:
            (workspace.state / FILE_NAME).unlink(missing_ok=True)


def mlflow_link(workspace: Workspace, training: Training) -> str | None:
    """Give the page of a training run, if any MLflow server is there to show it."""
    running = Addresses.read(workspace)
    server = urlsplit(os.environ.get("MLFLOW_TRACKING_URI") or (running and running.mlflow) or "")
    if server.scheme not in ("http", "https"):
        return None
    without_password = server._replace(netloc=server.netloc.rpartition("@")[2])
    base = without_password.geturl().rstrip("/")
    return f"{base}/#/experiments/{training.mlflow_experiment}/runs/{training.mlflow_run}"
