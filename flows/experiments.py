"""The flows that try something out, and leave the champion as it is."""

from pathlib import Path
from tempfile import TemporaryDirectory

from prefect import flow

from smilereel.errors import SmilereelError
from smilereel.pipeline.gate import why_untrained
from smilereel.workspace.runs import say

from .common import FLOW, named_task, reported
from .gate import gate
from .ingest import ingest
from .train import train


@flow(name="smilereel-challenge", **FLOW)
def challenge(root: str, preset: str | None = None) -> None:
    """Train a challenger and judge it. Another preset than params.yaml's is trained aside."""
    with reported(root) as workspace, TemporaryDirectory() as scratch:
        settings = workspace.params.train
        aside = scratch if settings.changed(preset=preset) != settings else None
        trained = Path(aside or workspace.trained)
        ingest(root)
        train(root, preset, aside)
        if reason := why_untrained(trained):
            raise SmilereelError(reason)
        gate(root, str(trained), may_promote=False)


@flow(name="smilereel-compare", **FLOW)
def compare(root: str, sources: list[str] | None = None) -> None:
    """Make paper 2's Tables I and II, from `sources` or else the workspace's labels."""
    from smilereel.pipeline import compare as steps  # it is slow to import

    faces_of = named_task(steps.faces_of, "find and align faces")
    compare_features = named_task(steps.compare_features, "compare the features")
    log_tables = named_task(steps.log_tables, "log the tables", retried=True)
    with reported(root) as workspace:
        faces = faces_of(workspace, [Path(source) for source in sources or ()])
        tables = compare_features(workspace, faces)
        for title, table in tables.titled().items():
            say(workspace, f"\n{title}\n{table.to_string(na_rep='-')}")
        log_tables(workspace, faces, tables)
