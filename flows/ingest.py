"""The ingest flow: data/labels to data/faces."""

from pathlib import Path

from prefect import flow

from smilereel.pipeline import ingest as stage
from smilereel.pipeline.stages import pending_inputs
from smilereel.workspace import dvc, labelling

from .common import FLOW, named_task, reported

gather_labels = named_task(labelling.gather_labels, "gather labels")
check_stage = named_task(pending_inputs, "check the stage", run_name="check {stage}")
build_faces = named_task(stage.build_faces, "find and align faces")
commit_stage = named_task(dvc.commit_stage, "commit to DVC", run_name="commit {stage}")


@flow(name="smilereel-ingest", **FLOW)
def ingest(root: str, sources: list[str] | None = None, must_take: bool = False) -> None:
    """Copy in `sources`, and find the faces of all labels. With `must_take`, none is a failure."""
    with reported(root) as workspace:
        names = gather_labels(workspace, [Path(source) for source in sources or ()])
        inputs = check_stage(workspace, "ingest")
        if inputs is not None:
            build_faces(workspace)
            commit_stage(workspace, "ingest", inputs)
        stage.describe(workspace, inputs is not None)
        if must_take:
            labelling.check_taken(workspace, names)
