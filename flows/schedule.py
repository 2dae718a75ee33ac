"""Put the retrain flow on its schedule: served by this process, or on a team's work pool."""

from contextlib import suppress
from typing import Any, cast

from prefect import get_client, serve
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from smilereel.errors import SmilereelError
from smilereel.servers.timetable import next_retrain, timezone
from smilereel.workspace import sync
from smilereel.workspace.layout import Workspace

from .retrain import retrain


def serve_here(workspace: Workspace) -> None:
    """Run the schedule until stopped. The last deployment goes first, with its missed runs."""
    name = f"{workspace.params.schedule.name}-local"
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        old = client.read_deployment_by_name(f"{retrain.name}/{name}")
        for run in client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"id": {"any_": [old.id]}}),
            flow_run_filter=FlowRunFilter.model_validate(
                {"state": {"type": {"any_": ["RUNNING", "PENDING"]}}}
            ),
        ):
            client.set_flow_run_state(run.id, Crashed(message="Its server stopped."), force=True)
        client.delete_deployment(old.id)
    serve(_deployment(workspace, name, {"root": str(workspace.root)}), print_starting_message=False)


def deploy(workspace: Workspace, work_pool: str) -> str:
    """Put the schedule on a work pool, and give the deployment's name."""
    with get_client(sync_client=True) as client:
        try:
            client.read_work_pool(work_pool)
        except ObjectNotFound:
            raise SmilereelError(
                f"No work pool is called {work_pool}. Make it: prefect work-pool create --type "
                "process NAME"
            ) from None
    parameters = {"root": str(workspace.root)}
    if workspace.params.schedule.sync:
        repository, branch = sync.origin_of(workspace)
        parameters = {"repository": repository, "branch": branch}
    name = workspace.params.schedule.name
    _deployment(workspace, name, parameters, work_pool_name=work_pool).apply()
    return f"{retrain.name}/{name}"


def _deployment(
    workspace: Workspace, name: str, parameters: dict[str, str], **where: Any
) -> RunnerDeployment:
    next_retrain(workspace)  # refuses a schedule that Prefect cannot run
    # Runs missed while nothing was listening all arrive together: one runs, the rest are cancelled.
    one_at_a_time = ConcurrencyLimitConfig(
        limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
    )
    deployment = retrain.to_deployment(
        name,
        schedule=Cron(workspace.params.schedule.cron, timezone=timezone(workspace)),
        parameters=parameters,
        concurrency_limit=one_at_a_time,
        entrypoint_type=EntrypointType.MODULE_PATH,
        **where,
    )
    return cast(RunnerDeployment, deployment)
