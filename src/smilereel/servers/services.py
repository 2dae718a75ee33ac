"""The long-running servers: Prefect, MLflow's UI, the schedule and the dashboard."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from smilereel import processes
from smilereel.errors import SmilereelError
from smilereel.processes import LOOPBACK, Server
from smilereel.registry.mlflow_basics import TEAM_URI
from smilereel.servers import prefect_server
from smilereel.servers.addresses import Addresses
from smilereel.servers.sign_in import check_exposure
from smilereel.servers.timetable import next_retrain, timezone
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import Owner

STREAMLIT_OPTIONS = {
    "server.headless": "true",
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": "false",
    "client.showErrorDetails": "none",
    "client.toolbarMode": "viewer",
    "theme.light.primaryColor": "#d95f0e",
    "theme.dark.primaryColor": "#d95f0e",
    "theme.light.secondaryBackgroundColor": "#faf6f1",
    "theme.dark.backgroundColor": "#16181d",
    "theme.dark.secondaryBackgroundColor": "#24272e",
}


def start_all(stack: ExitStack, workspace: Workspace) -> tuple[list[Server], dict[str, str]]:
    """Start the servers that the team has none of, and give them with every address by name."""
    from smilereel.registry.mlflow_store import tracking, tracking_uri

    if Addresses.read(workspace):
        raise SmilereelError("`smilereel up` is already running in this workspace.")
    check_exposure(workspace)
    ports = workspace.params.servers
    logs = workspace.state / "logs"
    servers = []
    if os.environ.get(prefect_server.API_URL):
        stack.enter_context(prefect_server.connected(workspace))
    else:
        port = processes.free_port(ports.prefect_port)
        servers.append(stack.enter_context(prefect_server.started(workspace, port, schedules=True)))
    api = os.environ[prefect_server.API_URL]
    next_retrain(workspace)  # refuses a schedule that Prefect cannot run

    mlflow_url = TEAM_URI
    if not (mlflow_url or "").startswith("http"):
        with tracking(workspace):  # makes the database, before the server and a flow race to
            port = processes.free_port(ports.mlflow_port)
        mlflow_url = f"http://{LOOPBACK}:{port}"
        module = ["mlflow", "server", "--host", LOOPBACK, "--port", str(port), "--workers", "1"]
        module += ["--backend-store-uri", tracking_uri(workspace)]
        no_jobs = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        servers.append(
            stack.enter_context(processes.server("MLflow", module, workspace.root, logs, no_jobs))
        )
        servers[-1].wait_for(f"{mlflow_url}/health")

    addresses = Addresses(
        owner=Owner.this_process(),
        root=str(workspace.home),
        prefect_api=api,
        mlflow=mlflow_url,
        schedule=(workspace.params.schedule.cron, timezone(workspace)),
    )
    stack.enter_context(addresses.published(workspace))
    serve = ["smilereel", "deploy", "--serve"]
    servers.append(stack.enter_context(processes.server("Schedule", serve, workspace.root, logs)))
    dashboard, url = start_dashboard(stack, workspace, None)
    urls = {"Dashboard": url, "Prefect": api.removesuffix("/api"), "MLflow": str(mlflow_url)}
    return [*servers, dashboard], urls


def start_dashboard(stack: ExitStack, workspace: Workspace, port: int | None) -> tuple[Server, str]:
    settings = workspace.params.servers
    address = settings.dashboard_address
    check_exposure(workspace)
    port = processes.free_port(port or settings.dashboard_port, 1 if port else 100, address)
    options = STREAMLIT_OPTIONS | {
        "server.address": address,
        "server.port": str(port),
    }
    package = find_spec("smilereel.dashboards")
    assert package and package.origin
    module = ["streamlit", "run", str(Path(package.origin).with_name("server.py"))]
    module += [f"--{name}={value}" for name, value in options.items()]
    server = stack.enter_context(
        processes.server("Dashboard", module, workspace.root, workspace.state / "logs")
    )
    host = {"0.0.0.0": LOOPBACK, "::": "[::1]"}.get(
        address, f"[{address}]" if ":" in address else address
    )
    server.wait_for(f"http://{host}:{port}/_stcore/health")
    return server, f"http://{host}:{port}"


def stop_on_sigterm() -> None:
    """Make SIGTERM unwind as Ctrl-C does, even where a shell started us with SIGINT ignored."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


def watch(servers: Sequence[Server]) -> None:
    """Wait until interrupted, or until one of the servers stops."""
    while True:
        for server in servers:
            server.check()
        time.sleep(0.5)
