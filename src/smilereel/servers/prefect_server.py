"""A Prefect server for the flows: the team's, that of `smilereel up`, or one for this run."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock

from smilereel import processes
from smilereel.errors import SmilereelError
from smilereel.processes import LOOPBACK, Server
from smilereel.servers.addresses import Addresses
from smilereel.workspace.layout import Workspace

API_URL = "PREFECT_API_URL"
_UPKEEP = (
    "CANCELLATION_CLEANUP", "CLEANUP_RECONCILER", "FOREMAN", "LATE_RUNS", "PAUSE_EXPIRATIONS",
    "REPOSSESSOR", "SCHEDULER", "TRIGGERS",
)  # fmt: skip
# A server that only records runs needs no services that poll for schedules, workers or automations.
ONLY_RECORDING = {f"PREFECT_SERVER_SERVICES_{service}_ENABLED": "false" for service in _UPKEEP}


def is_running(workspace: Workspace) -> bool:
    """Tell whether there is a server to report to, without starting one."""
    return bool(os.environ.get(API_URL) or Addresses.read(workspace))


@contextmanager
def connected(workspace: Workspace) -> Iterator[None]:
    """Point this process and its children at a server."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if not os.environ.get(API_URL):
        os.environ["PREFECT_HOME"] = str(workspace.state / "prefect")
        if running := Addresses.read(workspace):
            os.environ[API_URL] = running.prefect_api
    if url := os.environ.get(API_URL):
        if not processes.answers(f"{url.rstrip('/')}/health"):
            raise SmilereelError(f"The Prefect server that {API_URL} names is not answering.")
        _follow_the_environment()
        yield
        return

    # Prefect's own temporary server has no password, and would survive a SIGKILL.
    password = f"smilereel:{secrets.token_hex()}"
    os.environ |= {"PREFECT_API_AUTH_STRING": password, "PREFECT_SERVER_API_AUTH_STRING": password}
    with started(workspace, processes.free_port(), schedules=False):
        yield


@contextmanager
def started(workspace: Workspace, port: int, schedules: bool) -> Iterator[Server]:
    """Run a server: with `schedules` a whole one, and otherwise only enough to record runs."""
    origin = f"http://{LOOPBACK}:{port}"
    os.environ |= {API_URL: f"{origin}/api", "PREFECT_HOME": str(workspace.state / "prefect")}
    settings = {
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origin,  # by default any web page may call it
        "PREFECT_SERVER_UI_ENABLED": str(schedules),
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(workspace.state / "prefect/ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
    }
    module = ["prefect", "server", "start", "--host", LOOPBACK, "--port", str(port)]
    if not schedules:  # the same app, without the command's second Python
        module = ["uvicorn", "--factory", "prefect.server.api.server:create_app", *module[3:]]
        settings |= ONLY_RECORDING
    name = "Prefect" if schedules else "Temporary Prefect"
    with ExitStack() as stack:
        with FileLock(workspace.state / "prefect.lock"):  # two would migrate the database at once
            server = stack.enter_context(
                processes.server(name, module, workspace.state, workspace.state / "logs", settings)
            )
            _follow_the_environment()
            server.wait_for(f"{origin}/api/health")
        yield server


def _follow_the_environment() -> None:
    """Load Prefect, and have it read its settings again in case it was loaded before."""
    import prefect.flow_engine

    prefect.context.refresh_global_settings_context()
