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
    schedule: tuple[str, str] | None = None  # the cron and the time zone that it started with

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


def prefect_page(workspace: Workspace) -> str | None:
    running = Addresses.read(workspace)
    api = os.environ.get("PREFECT_API_URL") or (running and running.prefect_api)
    return _shown((api or "").rstrip("/").removesuffix("/api"))


def mlflow_page(workspace: Workspace) -> str | None:
    running = Addresses.read(workspace)
    return _shown(os.environ.get("MLFLOW_TRACKING_URI") or (running and running.mlflow) or "")


def mlflow_link(workspace: Workspace, training: Training) -> str | None:
    """Give the page of a training run, if any MLflow server is there to show it."""
    base = mlflow_page(workspace)
    return base and f"{base}/#/experiments/{training.mlflow_experiment}/runs/{training.mlflow_run}"


def _shown(address: str) -> str | None:
    """Give a server's address without its password, or None if no browser can open it."""
    server = urlsplit(address)
    if server.scheme not in ("http", "https"):
        return None
    return server._replace(netloc=server.netloc.rpartition("@")[2]).geturl().rstrip("/")
