"""`smilereel models`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

if TYPE_CHECKING:
    from smilereel.workspace.layout import Workspace

app = Typer(help="List, promote and roll back the workspace's models.", no_args_is_help=True)


@app.command("list")
def list_models(as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    """List every version, with its error on the same held-out faces."""
    from smilereel.pipeline.evaluate import held_out_figures
    from smilereel.registry.versions import versions
    from smilereel.scoring.choice import STARTER, Champion
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    champion = Champion.of(workspace)
    measured = held_out_figures(workspace)
    records = {STARTER: None} | {version.version: version for version in versions(workspace)}
    if as_json:
        listed = [
            (record.model_dump(mode="json", exclude={"format"}) if record else {"version": name})
            | {"champion": name == champion.version}
            | {"held_out": measured.model_dump()["by_version"].get(name)}
            for name, record in records.items()
        ]
        print(json.dumps(listed, indent=2))
        return
    print(f"  {'version':9}{'trained':12}{'MAE':7}gate")
    for name, record in records.items():
        mark = "*" if name == champion.version else " "
        day = f"{record.training.finished:%Y-%m-%d}" if record else ""
        figures = measured.by_version.get(name)
        error = "" if figures is None or figures.mae is None else f"{figures.mae:.3f}"
        decision = record.decision if record else None
        verdict = f"{decision.outcome}. {decision.reason}" if decision else ""
        print(f"{mark} {name:9}{day:12}{error:7}{verdict}".rstrip())
    if any(figures.mae is not None for figures in measured.by_version.values()):
        print(f"Each MAE is on the same {measured.description}. `smilereel evaluate` says more.")
    if champion.paused:
        print("Automatic promotion is paused until the next `smilereel models promote`.")


@app.command()
def promote(version: str) -> None:
    """Put a version in use, and let the gate promote again."""
    from smilereel.registry import versions
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    print(f"The champion is now {versions.promote(workspace, version)}.")
    _mirror(workspace)


@app.command()
def rollback() -> None:
    """Go back to the champion before, and pause automatic promotion."""
    from smilereel.registry import versions
    from smilereel.workspace.layout import Workspace

    workspace = Workspace.current()
    print(f"The champion is {versions.rollback(workspace)} again.")
    print("Automatic promotion is paused until the next `smilereel models promote`.")
    _mirror(workspace)


@app.command(hidden=True)
def mirror() -> None:
    """Bring MLflow's registry in step, after the dashboard has changed the champion."""
    from smilereel.workspace.layout import Workspace

    _mirror(Workspace.current())


def _mirror(workspace: Workspace) -> None:
    from smilereel.registry.mirror import mirror
    from smilereel.registry.mlflow_basics import TrackingError

    try:
        note = mirror(workspace, by_a_person=True)
    except TrackingError as error:
        note = f"{error}. The next retrain will move its `champion` alias."
    if note:
        print(f"note: {note}", file=sys.stderr)
