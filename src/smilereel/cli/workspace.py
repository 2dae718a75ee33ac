"""The commands that fill a workspace and learn from it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from smilereel.cli.output import complain
from smilereel.errors import SmilereelError

if TYPE_CHECKING:
    from smilereel.workspace.layout import Workspace

Sources = Annotated[
    list[Path] | None, Argument(metavar="[SOURCE...]", help="Label files or folders.")
]
Stage = Annotated[bool, Option("--stage", hidden=True, help="Run as a stage of dvc.yaml.")]


@contextmanager
def orchestrated(kind: str | None, exclusive: bool = True) -> Iterator[Workspace]:
    """The current workspace, with Prefect ready. A `kind` of run is locked and recorded."""
    from smilereel.servers.prefect_server import connected
    from smilereel.workspace.layout import Workspace
    from smilereel.workspace.runs import operation

    workspace = Workspace.current()
    with operation(workspace, kind, exclusive) if kind else nullcontext():
        workspace.params  # noqa: B018 (a mistake in it is better found before a server starts)
        with connected(workspace):
            try:
                yield workspace
            finally:
                if steps := sys.modules.get("smilereel.flows.steps"):
                    steps.flush()


def init(folder: Annotated[Path, Argument(metavar="DIR")] = Path()) -> None:
    """Make a workspace: settings, a DVC pipeline, and folders for labels and footage."""
    from smilereel.workspace.init import init_workspace

    print(f"{init_workspace(folder).root} is a workspace.")
    print(
        "Put footage in data/videos and labels in data/labels, then run `smilereel retrain` there."
    )


def ingest(sources: Sources = None, stage: Stage = False) -> None:
    """Copy labels into the workspace, and find and align their faces."""
    from smilereel.registry.challenge import ingest_labels

    with orchestrated(None if stage else "ingest") as workspace:
        if stage:
            from smilereel.flows.ingest import ingest as ingest_flow

            ingest_flow(str(workspace.root))
        else:
            ingest_labels(workspace, sources or ())


def train(
    preset: Annotated[str | None, Option(metavar="paper", help="The recipe as published.")] = None,
    stage: Stage = False,
) -> None:
    """Train a challenger and judge it. The champion does not change."""
    from smilereel.registry import challenge

    with orchestrated(None if stage else "train") as workspace, TemporaryDirectory() as aside:
        if stage:
            return _train_flow(workspace)
        settings, trained = workspace.params.train, workspace.trained
        off_pipeline = settings.changed(preset=preset) != settings
        challenge.ingest_labels(workspace)
        if off_pipeline:
            _train_flow(workspace, preset, aside)
            trained = Path(aside)
        else:
            challenge.train_model(workspace)
        if reason := challenge.why_untrained(trained):
            raise SmilereelError(reason)
        challenge.register_and_gate(workspace, trained, may_promote=False)
        return challenge.mirror_registry(workspace)


def retrain() -> None:
    """Ingest, train, promote a better model, and score new footage."""
    with orchestrated("retrain") as workspace:
        from smilereel.flows.retrain import retrain as retrain_flow

        for problem in retrain_flow(str(workspace.root)):
            complain(problem)


def rescore(
    videos: Annotated[list[Path] | None, Argument(metavar="[VIDEO...]", help="Only these.")] = None,
    everything: Annotated[bool, Option("--all", help="Also redo older models' results.")] = False,
) -> None:
    """Score the workspace's new and changed footage with the champion."""
    with orchestrated("rescore", exclusive=False) as workspace:
        from smilereel.flows.score import rescore as rescore_flow

        problems = rescore_flow(
            str(workspace.root), everything, [str(v.resolve()) for v in videos or ()]
        )
    for problem in problems:
        complain(problem)
    raise Exit(bool(problems))


def compare(sources: Sources = None) -> None:
    """Compare pixels and LBP, of the SAPP and the CAPP, as paper 2's Tables I and II do."""
    from smilereel.registry.challenge import ingest_labels

    with orchestrated("compare") as workspace:
        from smilereel.flows.train import compare_features

        ingest_labels(workspace, sources or ())
        for title, table in compare_features(str(workspace.root)).titled().items():
            print(f"\n{title}\n{table.to_string(na_rep='-')}")


def _train_flow(workspace: Workspace, preset: str | None = None, aside: str | None = None) -> None:
    from smilereel.flows.train import train as train_flow

    train_flow(str(workspace.root), preset, aside)
