"""The Prefect server that the tests share, and what it has recorded."""

import json
import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from helpers.workspaces import background
from smilereel.processes import free_port
from smilereel.servers.prefect_server import ONLY_RECORDING

SHARED_SERVER = "SHARED_PREFECT_SERVER"  # the variable that tells pytest's workers where it is


@contextmanager
def shared_server():
    """Start a server, without waiting for it to answer.

    Its database is in memory, where it has one connection. On disk, SQLite refuses a request
    that reads and then writes whenever one of the server's own services writes in between.
    """
    port = free_port()
    app = ("--factory", "prefect.server.api.server:create_app", "--port", port, "--no-access-log")
    with TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        home.mkdir()
        for_clients = {
            "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
            "PREFECT_HOME": str(home),
            "PREFECT_LOGGING_TO_API_ENABLED": "false",  # the tests with servers of their own log
        }
        os.environ[SHARED_SERVER] = json.dumps(for_clients)
        with background(
            "uvicorn",
            *app,
            cwd=home,
            PREFECT_HOME=home,
            PREFECT_SERVER_DATABASE_CONNECTION_URL="sqlite+aiosqlite:///:memory:",
            PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
            PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED="false",
            PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE=100,
            PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL=2,
            PREFECT_SERVER_UI_ENABLED="false",
            **ONLY_RECORDING,
        ):
            yield


def ask(what, **filters):
    url = f"{os.environ['PREFECT_API_URL']}/{what}/filter"
    return httpx.post(url, json=filters, timeout=60).raise_for_status().json()


def flow_runs(root):
    """The runs in one workspace, oldest first."""
    runs = ask("flow_runs", sort="START_TIME_DESC")
    return [run for run in reversed(runs) if run["parameters"].get("root") == str(root)]


def of_run(what, run):
    return ask(what, flow_runs={"id": {"any_": [run["id"]]}})
