"""The commands that fill a workspace and learn from it."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

Sources = Annotated[
    list[Path] | None, Argument(metavar="[SOURCE...]", help="Label files or folders.")
]
Stage = Annotated[bool, Option("--stage", hidden=True, help="Run as a stage of dvc.yaml.")]


def init(folder: Annotated[Path, Argument(metavar="DIR")] = Path()) -> None:
    """Make a workspace: settings, a DVC pipeline, and folders for labels and footage."""
    from smilereel.workspace.init import init_workspace

    print(f"{init_workspace(folder).root} is a workspace.")
    print(
        "Put footage in data/videos and labels in data/labels, then run `smilereel retrain` there."
    )


def ingest(sources: Sources = None, stage: Stage = False) -> None:
    """Copy labels into the workspace, and find and align their faces."""
    from smilereel.pipeline.ingest import build_faces, ingest_labels
    from smilereel.pipeline.stages import run_by_dvc
    from smilereel.servers import prefect_server
    from smilereel.servers.orchestration import orchestrated
    from smilereel.workspace.layout import Workspace
    from smilereel.workspace.runs import operation

    workspace = Workspace.current()
    if stage:
        with run_by_dvc(workspace):
            build_faces(workspace)
    elif prefect_server.is_running(workspace):
        with orchestrated(workspace, "ingest") as root:
            from smilereel.flows.ingest import ingest as ingest_flow

            ingest_flow(root, [str(source) for source in sources or ()], must_take=True)
    else:  # a server of its own would take longer to start than most ingests take
        with operation(workspace, "ingest"):
            ingest_labels(workspace, sources or (), report=True)


def train(
    preset: Annotated[str | None, Option(metavar="paper", help="The recipe as published.")] = None,
    stage: Stage = False,
) -> None:
    """Train a challenger and judge it. The champion does not change."""
    from smilereel.pipeline.stages import run_by_dvc
    from smilereel.servers.orchestration import orchestrated
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    if stage:
        from smilereel.pipeline.train import train as train_stage

        with run_by_dvc(workspace):
            train_stage(workspace)
    else:
        with orchestrated(workspace, "train") as root:
            from smilereel.flows.experiments import challenge

            challenge(root, preset)


def retrain() -> None:
    """Ingest, train, promote a better model, and score new footage."""
    from smilereel.servers.orchestration import orchestrated
    from smilereel.workspace.layout import Workspace

    with orchestrated(Workspace.current(), "retrain") as root:
        from smilereel.flows.retrain import retrain as retrain_flow

        retrain_flow(root)


def rescore(
    videos: Annotated[list[Path] | None, Argument(metavar="[VIDEO...]", help="Only these.")] = None,
    everything: Annotated[bool, Option("--all", help="Also redo older models' results.")] = False,
) -> None:
    """Score the workspace's new and changed footage with the champion."""
    from smilereel.servers.orchestration import orchestrated
    from smilereel.workspace.layout import Workspace

    with (
        orchestrated(Workspace.current(), "rescore", exclusive=False) as root,
        TemporaryDirectory() as scratch,
    ):
        from smilereel.flows.rescore import rescore as rescore_flow

        listed = Path(scratch) / "footage.json"
        listed.write_text(json.dumps([str(video.absolute()) for video in videos or ()]))
        rescore_flow(root, everything, str(listed) if videos else None)


def compare(sources: Sources = None) -> None:
    """Compare pixels and LBP, of the SAPP and the CAPP, as paper 2's Tables I and II do."""
    from smilereel.servers.orchestration import orchestrated
    from smilereel.workspace.layout import Workspace

    with orchestrated(Workspace.current(), "compare") as root:
        from smilereel.flows.experiments import compare as compare_flow

        compare_flow(root, [str(source) for source in sources or ()])
