"""The gate flow: a trained model becomes a version, and the champion if it is better."""

from pathlib import Path

from prefect import flow

from smilereel.pipeline import gate as steps
from smilereel.pipeline.mirror import mirror_if_changed
from smilereel.workspace.runs import say

from .common import FLOW, named_task, reported

register = named_task(steps.register, "register the version")
judge = named_task(steps.judge, "judge it against the champion")
mirror = named_task(mirror_if_changed, "mirror to MLflow", retried=True)


@flow(name="smilereel-gate", **FLOW)
def gate(root: str, trained: str, may_promote: bool) -> None:
    """Judge the model in the folder `trained`, and bring MLflow's registry in step."""
    with reported(root) as workspace:
        if reason := steps.why_untrained(Path(trained)):
            say(workspace, reason)
        else:
            judge(workspace, register(workspace, Path(trained)), may_promote)
        if note := mirror(workspace):
            say(workspace, note)
