"""What a command needs around a flow."""

from collections.abc import Iterator
from contextlib import contextmanager

from smilereel.servers.prefect_server import connected
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import operation


@contextmanager
def orchestrated(workspace: Workspace, kind: str, exclusive: bool = True) -> Iterator[str]:
    """Lock and record a run, and have Prefect ready. Yields the workspace's root, for the flow."""
    with operation(workspace, kind, exclusive):
        workspace.params  # noqa: B018 (a mistake in it is better found before a server starts)
        with connected(workspace):
            try:
                yield str(workspace.root)
            finally:
                _flush()


def _flush() -> None:
    """Send Prefect's queued logs and events now. At exit its server may already be gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
