"""The commands that keep running, and the one that hands the schedule to a team's workers."""

import os
import sys
import webbrowser
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from smilereel.errors import SmilereelError

if TYPE_CHECKING:
    from smilereel.workspace.layout import Workspace


def up() -> None:
    """Run Prefect, MLflow, the retraining schedule and the dashboard, until Ctrl-C."""
    from smilereel.servers import services
    from smilereel.servers.timetable import next_retrain
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    services.stop_on_sigterm()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        servers, urls = services.start_all(stack, workspace)
        for name, url in urls.items():
            print(f"{name:10} {url}")
        print(
            f"Next retrain {next_retrain(workspace):%a %d %b %H:%M %Z}. Ctrl-C stops everything.",
            flush=True,
        )
        services.watch(servers)


def dashboard(port: Annotated[int | None, Option(metavar="N", min=1, max=65535)] = None) -> None:
    """Open the review dashboard."""
    from smilereel.workspace.layout import Workspace

    show_dashboard(Workspace.current(), port)


def show_dashboard(workspace: Workspace, port: int | None = None) -> None:
    from smilereel.servers import services

    services.stop_on_sigterm()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        server, url = services.start_dashboard(stack, workspace, port)
        print(f"Dashboard  {url}  (Ctrl-C stops it)", flush=True)
        if sys.stdout.isatty() and (
            sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        ):
            webbrowser.open(url)
        services.watch([server])


def deploy(
    work_pool: Annotated[
        str, Option(metavar="NAME", help="A work pool on your Prefect server.")
    ] = "",
    serve: Annotated[
        bool, Option("--serve", hidden=True, help="Run the schedule here, for `up`.")
    ] = False,
) -> None:
    """Put the retraining schedule on your team's Prefect workers."""
    from smilereel.servers.prefect_server import connected
    from smilereel.workspace.layout import Workspace

    if not (work_pool or serve):
        raise SmilereelError("Say which work pool: smilereel deploy --work-pool NAME")
    if not os.environ.get("PREFECT_API_URL"):
        raise SmilereelError(
            "Set PREFECT_API_URL to your team's Prefect server, or use `smilereel up`."
        )
    workspace = Workspace.current()
    with connected(workspace):
        from smilereel.flows.schedule import deploy, serve_here

        if serve:
            serve_here(workspace)
        else:
            name = deploy(workspace, work_pool)
            print(
                f"Deployed {name} to {work_pool}, on the schedule {workspace.params.schedule.cron}."
            )
